"""Recognize the expressions that act as modals: *has to*, *is entitled to*, *has no duty to*."""

import re
from typing import NamedTuple

from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.function_words import build_word_set
from spacy_srl.syntax.parsed_sentence import ParsedSentence

OBLIGATION, PERMISSION = "have to", "be allowed to"
DUAL_MODALS = {OBLIGATION: PERMISSION, PERMISSION: OBLIGATION}
"""*Is required not to* means *is not allowed to*, and *is allowed not to* means *need not*."""

_MODAL_BY_PARTICIPLE = {
    **dict.fromkeys(build_word_set("required obliged obligated"), OBLIGATION),
    **dict.fromkeys(
        build_word_set("allowed permitted entitled authorized authorised empowered free"),
        PERMISSION,
    ),
}
_PROHIBITION_PARTICIPLES = build_word_set(
    "prohibited forbidden barred banned restricted precluded enjoined disallowed"
)
_MODAL_BY_NOUN = {
    **dict.fromkeys(build_word_set("obligation duty responsibility"), OBLIGATION),
    **dict.fromkeys(build_word_set("right option permission"), PERMISSION),
}
_NOUN_SUPPORT_WORDS = build_word_set(
    "have has had having reserve reserves reserved retain retains retained under"
)
"""The words that attribute a right or a duty to the subject: *reserves the right*."""
_NOUN_PREMODIFIER_CODES = (
    pos.DETERMINER + pos.ADJECTIVE + pos.COMMON_NOUN + pos.CONJUNCTION + pos.HYPHEN + pos.COMMA
)
_INTERPOSED_PHRASE = re.compile(r"(?:,[^,:]{1,30},|\([^()]{1,30}\)|&R?D?[NEJ]|R)$")
"""A phrase between a semi-modal and its *to*: *, at its option,* or *but not the obligation*."""
_MAX_INTERPOSED_LENGTH = 32
_MAX_INTERPOSED_COUNT = 3
_DEONTIC_WORDS = {*_MODAL_BY_PARTICIPLE, *_PROHIBITION_PARTICIPLES, *_MODAL_BY_NOUN}


class SemiModal(NamedTuple):
    """An expression that acts as a modal."""

    name: str
    """The canonical form, such as "have to"."""
    start: int
    end: int
    """The range of its words, without a form of *be* before it or the *to* after it."""
    is_negative: bool = False
    """Whether it is the negation of `name`, as in *prohibited from* and *has no right to*."""


def find_grammatical_semi_modal(sentence: ParsedSentence, to_index: int) -> SemiModal | None:
    """Return the semi-modal that consists of one word and the *to* at `to_index`, or None.

    *She had to pay* gives "have to". *The need to pay* and *It is used to pay* give None.
    """
    word = sentence.get_word(to_index - 1)
    name = function_words.SEMI_MODALS.get(word)
    if name is None or sentence.pos_codes[to_index - 1] in pos.NOUNS:
        return None
    semi_modal = SemiModal(name, to_index - 1, to_index)
    if name == "be to":
        # "The aim is to win" has no modal, whereas "The fee is to be paid" has one.
        return semi_modal if sentence.get_word(to_index + 1) == "be" else None
    preceding_words = sentence.words[max(to_index - 4, 0) : to_index - 1]
    follows_be = not function_words.BE_FORMS.isdisjoint(preceding_words)
    is_participle = follows_be or sentence.pos_codes[to_index - 1] == pos.PAST_PARTICIPLE
    if word in ("needed", "used") and is_participle:
        return None
    return semi_modal if follows_be or not name.startswith("be ") else None


def _follows_be(sentence: ParsedSentence, word_index: int) -> bool:
    """Return whether only adverbs separate a form of *be* from the word at `word_index`."""
    be_index = len(sentence.pos_codes[:word_index].rstrip(pos.ADVERB)) - 1
    return sentence.get_word(be_index) in function_words.BE_FORMS


def _match_deontic_word(sentence: ParsedSentence, index: int, marker: str) -> SemiModal | None:
    """Return the semi-modal whose last word is at `index`. `marker` is "to" or "from"."""
    word = sentence.words[index]
    if word in _PROHIBITION_PARTICIPLES and (marker == "from" or word == "forbidden"):
        is_passive = _follows_be(sentence, index)
        return SemiModal(PERMISSION, index, index + 1, True) if is_passive else None
    if marker == "to" and word in _MODAL_BY_PARTICIPLE and _follows_be(sentence, index):
        return SemiModal(_MODAL_BY_PARTICIPLE[word], index, index + 1)
    if marker != "to" or word not in _MODAL_BY_NOUN:
        return None
    start = len(sentence.pos_codes[:index].rstrip(_NOUN_PREMODIFIER_CODES)) - 1
    support_word = sentence.get_word(start)
    if support_word not in _NOUN_SUPPORT_WORDS or (
        support_word == "under" and not _follows_be(sentence, start)
    ):
        return None
    return SemiModal(_MODAL_BY_NOUN[word], start, index + 1, sentence.words[start + 1] == "no")


def _find_interposed_phrase_start(sentence: ParsedSentence, end: int) -> int | None:
    """Return the start of the parenthetical or the prepositional phrase that ends at `end`."""
    search_start = max(end - _MAX_INTERPOSED_LENGTH, 0)
    if match := _INTERPOSED_PHRASE.search(sentence.pos_codes, search_start, end):
        return match.start()
    return next(
        (
            start
            for start, phrase_end, label in sentence.get_enclosing_constituents(
                end - 1, search_start
            )
            if phrase_end == end and label == "PP"
        ),
        None,
    )


def find_deontic_semi_modal(sentence: ParsedSentence, marker_index: int) -> SemiModal | None:
    """Return the duty, right or prohibition that ends with *to* or *from* at `marker_index`.

    Examples are *is required by law to*, *has the right, at its option, to* and *is prohibited
    from*.
    """
    search_start = max(marker_index - _MAX_INTERPOSED_LENGTH, 0)
    if _DEONTIC_WORDS.isdisjoint(sentence.words[search_start:marker_index]):
        return None
    end: int | None = marker_index
    for _ in range(_MAX_INTERPOSED_COUNT + 1):
        if not end:
            break
        if semi_modal := _match_deontic_word(sentence, end - 1, sentence.words[marker_index]):
            return semi_modal
        end = _find_interposed_phrase_start(sentence, end)
    return None
