"""Classify a phrase as a pronoun, a name or a coordination, by its own words."""

from spacy_srl.events.conjuncts import is_coordinated_name
from spacy_srl.events.doc_index import Phrase
from spacy_srl.preprocessing.markup_masking import unescape_entities
from spacy_srl.syntax import pos
from spacy_srl.syntax.name_words import DEMONSTRATIVES, PERSONAL_PRONOUNS
from spacy_srl.syntax.names import find_name_span
from spacy_srl.syntax.noun_phrases import (
    find_base_span,
    find_conjuncts,
    find_core_span,
    is_finite_clause,
    skip_leading_markers,
)

_PRONOUNS = PERSONAL_PRONOUNS | DEMONSTRATIVES


def get_words(phrase: Phrase) -> list[str]:
    """Return the words of `phrase` in their original case."""
    sentence, start, end = phrase
    text, starts, ends = sentence.source_text, sentence.starts, sentence.ends
    return [unescape_entities(text[starts[index] : ends[index]]) for index in range(start, end)]


def strip_markers(phrase: Phrase) -> Phrase:
    """Return `phrase` without a leading preposition or opening punctuation."""
    sentence, start, end = phrase
    return Phrase(sentence, skip_leading_markers(sentence.syntax, start, end), end)


def is_pronominal(phrase: Phrase) -> bool:
    """Return whether `phrase` is only a pronoun, such as *she*, *its*, *this* or *they all*."""
    sentence, start, end = phrase
    words, code = sentence.syntax.words, sentence.syntax.pos_codes[start]
    if code in pos.NOUNS or not (
        words[start] in _PRONOUNS or code in (pos.PRONOUN, pos.WH_PRONOUN)
    ):
        return False
    other_codes = sentence.syntax.pos_codes[start + 1 : end].strip(pos.PUNCTUATION)
    return not other_codes or (code == pos.PRONOUN and other_codes in (pos.DETERMINER, pos.PRONOUN))


def is_nominal(phrase: Phrase) -> bool:
    """Return whether `phrase` is a noun phrase, with or without a preposition."""
    syntax, start, end = phrase.sentence.syntax, phrase.start, phrase.end
    if syntax.pos_codes[start:end].strip(pos.NOUNS) == "":
        return True
    return bool(find_base_span(syntax, start, end)) and not is_finite_clause(syntax, start, end)


def may_contain_name(phrase: Phrase) -> bool:
    """Return whether `phrase` has a proper noun, or a capital letter after its first word."""
    sentence, start, end = phrase
    later_text = sentence.source_text[sentence.ends[start] : sentence.ends[end - 1]]
    return (
        pos.PROPER_NOUN in sentence.syntax.pos_codes[start:end] or later_text != later_text.lower()
    )


def find_name(phrase: Phrase) -> Phrase | None:
    """Return the name of the referent of `phrase`, as `find_name_span` defines it, or None."""
    if not may_contain_name(phrase) or not is_nominal(phrase):
        return None
    sentence, start, end = phrase
    pos_codes = sentence.syntax.pos_codes[start:end]
    name_span = find_name_span(get_words(phrase), pos_codes)
    return Phrase(sentence, start + name_span[0], start + name_span[1]) if name_span else None


def get_core(phrase: Phrase) -> Phrase:
    """Return the core noun phrase of `phrase`, as `find_core_span` defines it."""
    sentence, start, end = phrase
    return Phrase(sentence, *find_core_span(sentence.syntax, start, end))


def get_conjuncts(phrase: Phrase) -> list[Phrase]:
    """Return the conjuncts of `phrase`, or [] if it has none or is one name: *Pike and Sons*."""
    sentence, start, end = phrase
    spans = find_conjuncts(sentence.syntax, start, end)
    if len(spans) == 1 or is_coordinated_name(sentence.syntax, spans) or not is_nominal(phrase):
        return []
    return [Phrase(sentence, *span) for span in spans]
