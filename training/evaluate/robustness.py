"""Perturbations of case and punctuation that preserve the gold frames of a sentence."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from spacy.tokens import Doc

from spacy_srl.annotations.doc_conversion import (
    build_labeled_sentence,
    convert_sentences_to_doc,
    get_passages,
)
from spacy_srl.core.propositions import LabeledSentence

type SpacedSentence = tuple[LabeledSentence, list[str]]
"""A sentence, and the separator after each of its words."""

_EMOJI = ("\U0001f600", "\U0001f44d\U0001f3fd", "\u2764\ufe0f")


def _change_case(convert_word: Callable[[str], str], spaced: SpacedSentence) -> SpacedSentence:
    sentence, separators = spaced
    return replace(sentence, words=list(map(convert_word, sentence.words))), separators


def _remove_final_period(spaced: SpacedSentence) -> SpacedSentence:
    sentence, separators = spaced
    if len(separators) > 1 and sentence.words[-1] == ".":
        return sentence.remove_words({len(separators) - 1}), separators[:-1]
    return spaced


def _add_emoji(spaced: SpacedSentence) -> SpacedSentence:
    """Add one emoji in the middle of the sentence and one at its end."""
    sentence, separators = spaced
    word_count = len(separators)
    emoji = f" {_EMOJI[word_count % len(_EMOJI)]} "
    return sentence, [
        emoji if index == word_count - 1 or (index == word_count // 2 and separator) else separator
        for index, separator in enumerate(separators)
    ]


VARIANTS: dict[str, Callable[[SpacedSentence], SpacedSentence]] = {
    "as typed": lambda spaced: spaced,
    "capitals": partial(_change_case, str.upper),
    "lower case": partial(_change_case, str.lower),
    "emoji": _add_emoji,
    "no full stop": _remove_final_period,
}


def iter_perturbed_docs(docs: Sequence[Doc], variant: str) -> Iterator[Doc]:
    """Yield each sentence of `docs` as a Doc with gold frames, perturbed by `VARIANTS[variant]`."""
    for doc in docs:
        for span, frames in get_passages(doc):
            separators = [token.whitespace_ for token in span if not token.is_space]
            sentence = build_labeled_sentence(list(span), frames)
            sentence, separators = VARIANTS[variant]((sentence, separators))
            yield convert_sentences_to_doc(doc.vocab, [sentence], separators)
