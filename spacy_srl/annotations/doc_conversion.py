"""Convert between Docs and `LabeledSentence` objects whose words are the Docs' tokens."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from spacy_srl.annotations.frame_serialization import read_frames, write_frames
from spacy_srl.annotations.frames import Argument, Frame
from spacy_srl.core.propositions import LabeledSentence, LabeledSpan, Proposition
from spacy_srl.core.trees import Tree
from spacy_srl.storage.sentence_alignment import get_overlapping_sentences, get_sentence_spans
from spacy_srl.storage.trees import iter_span_trees, supply_trees
from spacy_srl.storage.user_data import is_whitespace


class Passage(NamedTuple):
    """A sentence and its frames. Sentences that a user's frame crosses form one passage."""

    span: Span
    frames: list[Frame]


def _strip_whitespace(doc: Doc, start: int, end: int) -> Span:
    """Return `doc[start:end]` without leading and trailing whitespace tokens."""
    while start < end and is_whitespace(doc[start]):
        start += 1
    while start < end and is_whitespace(doc[end - 1]):
        end -= 1
    return doc[start:end]


def _get_token_range(frame: Frame) -> tuple[int, int]:
    """Return the smallest token range that contains every part of `frame`."""
    indices = [token.i for token in (frame.predicate, *frame.particles)]
    for argument in frame.arguments:
        indices += argument.span.start, argument.span.end - 1
    return min(indices), max(indices) + 1


def get_passages(doclike: Doc | Span) -> list[Passage]:
    """Return the passages that overlap `doclike`. They contain all its non-whitespace tokens."""
    doc, frames = doclike.doc, read_frames(doclike)
    if isinstance(doclike, Doc):
        sentence_starts = {span.start for span in get_sentence_spans(doc)}
        min_start, max_end = 0, len(doc)
    else:
        sentences = get_overlapping_sentences(doclike)
        sentence_starts = {span.start for span in sentences}
        min_start = min([doclike.start, *sentence_starts])
        max_end = max([doclike.end, *(span.end for span in sentences)])
    sentence_starts.discard(min(sentence_starts, default=0))
    frame_ranges = sorted(map(_get_token_range, frames))
    min_start = min([min_start, *(start for start, _ in frame_ranges)])
    covered_end = 0
    for start, end in frame_ranges:
        sentence_starts.difference_update(range(max(start + 1, covered_end), end))
        covered_end = max(covered_end, end)
    boundaries = [min_start, *sorted(sentence_starts), max(max_end, covered_end)]
    passages = [
        Passage(_strip_whitespace(doc, start, end), []) for start, end in pairwise(boundaries)
    ]
    for frame in frames:
        passages[bisect_right(boundaries, frame.predicate.i) - 1].frames.append(frame)
    return [passage for passage in passages if len(passage.span)]


def build_labeled_sentence(tokens: Sequence[Token], frames: Sequence[Frame]) -> LabeledSentence:
    """Convert `frames` to a sentence whose words are the non-whitespace `tokens`."""
    tokens = [token for token in tokens if not is_whitespace(token)]
    word_indices = {token.i: word_index for word_index, token in enumerate(tokens)}
    propositions = [
        Proposition(
            word_indices[frame.predicate.i],
            frame.roleset,
            frame.kind,
            [
                LabeledSpan(
                    word_indices[argument.span.start],
                    word_indices[argument.span.end - 1] + 1,
                    argument.role,
                    argument.score,
                )
                for argument in frame.arguments
            ],
            [word_indices[token.i] for token in frame.particles],
            frame.score,
            frame.happened,
        )
        for frame in frames
    ]
    return LabeledSentence([token.text for token in tokens], propositions)


def get_sentence_tree(sentence: Span) -> Tree | None:
    """Return the tree of `sentence`, or None unless its leaves are the sentence's tokens."""
    words = [token.text for token in sentence if not is_whitespace(token)]
    return next((tree for _, _, tree, _ in iter_span_trees(sentence) if tree.words == words), None)


def convert_passage_to_sentence(passage: Passage) -> LabeledSentence:
    """Return the words, the frames and any tree of `passage`."""
    span, frames = passage
    return replace(build_labeled_sentence(list(span), frames), tree=get_sentence_tree(span))


def convert_doc_to_sentences(doclike: Doc | Span) -> list[LabeledSentence]:
    """Return a sentence for each passage of `doclike`."""
    return list(map(convert_passage_to_sentence, get_passages(doclike)))


def _convert_proposition(doc: Doc, token_indices: Sequence[int], proposition: Proposition) -> Frame:
    """Convert `proposition` to a frame. `token_indices` maps its words to the tokens of `doc`."""
    arguments = [
        Argument(role, doc[token_indices[start] : token_indices[end - 1] + 1], score)
        for start, end, role, score in proposition.arguments
    ]
    return Frame(
        doc[token_indices[proposition.predicate_index]],
        proposition.roleset,
        arguments,
        proposition.kind,
        proposition.score,
        [doc[token_indices[word_index]] for word_index in proposition.particles],
        proposition.happened,
    )


def convert_sentences_to_doc(
    vocab: Vocab, sentences: Sequence[LabeledSentence], separators: Sequence[str] = ()
) -> Doc:
    """Return a Doc in `vocab` with the words, frames and trees of `sentences`.

    `separators` has the whitespace that follows each word. The default is one space.
    """
    words: list[str] = []
    sentence_starts: list[bool | int | None] = []
    spaces, sentence_token_indices = [], []
    remaining_separators = iter(separators)
    for sentence in sentences:
        token_indices = []
        for word_index, word in enumerate(sentence.words):
            separator = next(remaining_separators, " ")
            token_indices.append(len(words))
            words.append(word)
            spaces.append(separator == " ")
            sentence_starts.append(word_index == 0)
            if separator.strip(" "):
                words.append(separator)
                spaces.append(False)
                sentence_starts.append(False)
        sentence_token_indices.append(token_indices)
    doc = Doc(vocab, words, spaces, sent_starts=sentence_starts)
    frames, trees = [], []
    for sentence, token_indices in zip(sentences, sentence_token_indices, strict=True):
        frames += [
            _convert_proposition(doc, token_indices, proposition)
            for proposition in sentence.propositions
        ]
        trees.append((doc[token_indices[0] : token_indices[-1] + 1], sentence.tree))
    write_frames(doc, frames)
    supply_trees(doc, trees)
    return doc
