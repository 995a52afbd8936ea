"""Alignment of two sets of annotations by their offsets in the text without whitespace."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, chain
from typing import NamedTuple

from spacy.tokens import Doc

from spacy_srl.annotations.accessors import iter_frame_contexts
from spacy_srl.annotations.frame_serialization import read_frames
from spacy_srl.core.errors import SrlError
from spacy_srl.core.propositions import LabeledSpan, Proposition
from spacy_srl.storage.sentence_alignment import get_sentence_spans

PARTIAL_KEY = "srl_partial"
"""The key in `Doc.user_data` whose value is true if only some predicates are annotated."""


class FlatCorpus(NamedTuple):
    """Docs concatenated into one text without whitespace. All offsets index `text`."""

    text: str
    propositions: list[Proposition]
    sentence_starts: list[int]
    partial_flags: list[bool]
    """Whether each sentence is partially annotated."""
    token_offsets: list[list[int]]
    """For each Doc, the offset of each token boundary."""


def flatten_docs(docs: Iterable[Doc], by_token: bool = False) -> FlatCorpus:
    """Concatenate `docs`. With `by_token`, each token becomes one placeholder character."""
    propositions, sentence_starts, partial_flags, texts, total_length = [], [], [], [], 0
    token_offsets = []
    for doc in docs:
        token_texts = ["".join(token.text.split()) for token in doc]
        if by_token:
            token_texts = ["_" if text else "" for text in token_texts]
        offsets = list(accumulate(map(len, token_texts), initial=total_length))
        token_offsets.append(offsets)
        starts = [offsets[span.start] for span in get_sentence_spans(doc)]
        sentence_starts += starts
        partial_flags += [bool(doc.user_data.get(PARTIAL_KEY))] * len(starts)
        for frame in read_frames(doc):
            arguments = [
                LabeledSpan(
                    offsets[argument.span.start],
                    offsets[argument.span.end],
                    argument.role,
                    argument.score,
                )
                for argument in frame.arguments
            ]
            propositions.append(
                Proposition(offsets[frame.predicate.i], frame.roleset, frame.kind, arguments)
            )
        texts += token_texts
        total_length = offsets[-1]
    return FlatCorpus("".join(texts), propositions, sentence_starts, partial_flags, token_offsets)


def _index_sentences(corpus: FlatCorpus, docs: Sequence[Doc]) -> dict[str, deque[list[range]]]:
    """Map the text of each sentence or list item in `docs` to its occurrences in `corpus`."""
    occurrences: dict[str, deque[list[range]]] = defaultdict(deque)
    for doc, offsets in zip(docs, corpus.token_offsets, strict=True):
        for context in iter_frame_contexts(doc):
            ranges = [range(offsets[span.start], offsets[span.end]) for span in context.spans]
            text = "".join(corpus.text[part.start : part.stop] for part in ranges)
            occurrences[text].append(ranges)
    return occurrences


def project_corpus(
    sentences: Sequence[Doc], target: FlatCorpus, target_docs: Sequence[Doc]
) -> FlatCorpus:
    """Return the partially annotated `sentences` as a corpus with the text of `target`.

    `target` is the flattened `target_docs`. The `sentences` may be any of theirs, in any order.

    Raises:
        SrlError: If the text of `target` lacks one of `sentences`.
    """
    occurrences = _index_sentences(target, target_docs)
    propositions, cursor = [], 0
    for doc in sentences:
        sentence = flatten_docs([doc])
        if occurrences.get(sentence.text):
            offsets: Sequence[int] = list(chain(*occurrences[sentence.text].popleft()))
        else:
            # The two sides may divide the text into different sentences.
            start = target.text.find(sentence.text, cursor)
            start = target.text.find(sentence.text) if start < 0 else start
            if start < 0:
                raise SrlError(
                    "The predictions are not of the gold text: only one of them has the sentence "
                    f"{doc.text[:80]!r}."
                )
            offsets = range(start, start + len(sentence.text))
        cursor = offsets[-1] + 1 if offsets else cursor
        for proposition in sentence.propositions:
            arguments = [
                span._replace(start=offsets[span.start], end=offsets[span.end - 1] + 1)
                for span in proposition.arguments
            ]
            predicate_index = offsets[proposition.predicate_index]
            propositions.append(
                replace(proposition, predicate_index=predicate_index, arguments=arguments)
            )
    return target._replace(
        propositions=propositions, partial_flags=[True] * len(target.sentence_starts)
    )
