"""Convert the propositions of the segments that the models label to those that a Doc stores."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

from spacy_srl.core.propositions import Proposition
from spacy_srl.storage.sentence_alignment import AlignedSentence
from spacy_srl.storage.windows import merge_window_sentences

type WordOffsets = tuple[Sequence[int], Sequence[int]]
"""The offsets in the Doc's text at which each word starts and ends."""


def _find_argument_end(last_item: AlignedSentence, predicate_offset: int, list_end: int) -> int:
    """Return the offset at which an argument that consists of a list's items ends.

    That is `list_end`, unless `last_item` goes on after the argument of the predicate at
    `predicate_offset`: *If he fails to (a) pay, or (b) leave, the owner may sue*.
    """
    item_start = last_item.inherited_word_count
    argument_ends = (
        last_item.ends[argument.end - 1]
        for proposition in last_item.propositions
        if last_item.starts[proposition.predicate_index] == predicate_offset
        for argument in proposition.arguments
        if argument.start <= item_start < argument.end
    )
    return min(next(argument_ends, list_end), list_end)


def _extend_over_items(
    sentences: Sequence[AlignedSentence], sentence: AlignedSentence, proposition: Proposition
) -> tuple[WordOffsets, Proposition]:
    """Extend an argument of a predicate in a list stem from the first item to all the items.

    `sentence` is the one of `sentences` that has `proposition`, the stem and the first item.
    """
    assert sentence.list_context
    for item_start, list_length in sentence.list_context[1].opened_lists:
        for index, (start, end, *_) in enumerate(proposition.arguments):
            list_end = sentence.start_char + list_length
            is_in_stem = max([proposition.predicate_index, *proposition.particles]) < item_start
            if is_in_stem and start <= item_start < end and list_end > sentence.end_char:
                last_item = sentences[
                    bisect_left(sentences, list_end, key=lambda item: item.end_char)
                ]
                predicate_offset = sentence.starts[proposition.predicate_index]
                ends = list(sentence.ends)
                ends[end - 1] = _find_argument_end(last_item, predicate_offset, list_end)
                arguments = proposition.arguments[: index + 1]
                return (sentence.starts, ends), replace(proposition, arguments=arguments)
    return (sentence.starts, sentence.ends), proposition


def iter_aligned_propositions(
    sentences: Sequence[AlignedSentence],
) -> Iterator[tuple[WordOffsets, Proposition]]:
    """Yield each proposition to store for `sentences`, with the offsets of its words.

    A predicate among inherited words is omitted, because an earlier sentence has it.
    """
    merged_sentences = list(merge_window_sentences(sentences))
    for sentence in merged_sentences:
        for proposition in sentence.propositions:
            if not sentence.list_context:
                yield (sentence.starts, sentence.ends), proposition
            elif proposition.predicate_index >= sentence.inherited_word_count:
                yield _extend_over_items(merged_sentences, sentence, proposition)
