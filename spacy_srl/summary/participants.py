"""Reduce the subject or object of an event to the key by which it is counted."""

import re
import unicodedata
from collections.abc import Container, Iterator
from functools import lru_cache
from typing import Literal, TypedDict

from spacy_srl.events.doc_index import Phrase
from spacy_srl.events.phrase_names import find_name, get_core, get_words, is_nominal, is_pronominal
from spacy_srl.storage.sentence_view import SentenceView
from spacy_srl.summary.agent_nouns import is_agent_noun
from spacy_srl.syntax import name_words, pos
from spacy_srl.syntax.function_words import QUANTIFIERS, build_word_set
from spacy_srl.syntax.names import find_name_span, is_acronym
from spacy_srl.syntax.parsed_sentence import WordSpan

type ParticipantKind = Literal["role", "thing", "name", "person", "nonperson"]
"""A common noun for people or an organization, or for anything else; or else a proper name, with
whether its context shows that it is a person's."""
type NonActor = Literal["pronoun", "non_nominal"]
"""The reason why a phrase is not an actor."""

_ARTICLES = build_word_set("a an the")
_PERSON_PRONOUNS = (
    name_words.MASCULINE_PRONOUNS
    | name_words.FEMININE_PRONOUNS
    | name_words.FIRST_PERSON_SINGULAR_PRONOUNS
)
_INDEFINITE_PRONOUNS = QUANTIFIERS | build_word_set(
    "anybody anyone anything everybody everyone everything nobody nothing somebody someone "
    "something else one ones other others thing things former latter rest"
)
_SPECIFIER_WORDS = QUANTIFIERS | build_word_set("least numerous multiple various such other")
_SPECIFIER_CODES = (
    pos.DETERMINER + pos.QUANTITIES + pos.PREPOSITIONS_AND_TO + pos.PRONOUN + pos.PUNCTUATION
)
_NONPERSON_MARKERS = build_word_set("at in on the")
_AFTER_MODIFIER_CODES = (pos.COMMON_NOUN, pos.POSSESSIVE, pos.ADJECTIVE, pos.HYPHEN)
_NAME_RUN = re.compile(f"{pos.PROPER_NOUN}+(?:{pos.HYPHEN}{pos.PROPER_NOUN}+)*")
_OMITTED_CHARACTERS = re.compile(r"['\u2019]s?$|[.'\u2019\u0300-\u036f]")
_KEY_WORD = re.compile(r"[\w&$£€%+#]+")


class Participant(TypedDict):
    """A mention of an actor. It is a dict because it is written as JSON."""

    key: str
    """The normalized name. Mentions with equal keys are one actor."""
    name: str
    """The name to display: *Oren Talbot*."""
    text: str
    """The name as this mention has it: *Mr Talbot*. For a pronoun, it equals `name`."""
    kind: ParticipantKind
    has_determiner: bool
    is_alias: bool
    """Whether the user's aliases set `name`, so that no rule may merge it into another."""


@lru_cache(maxsize=1 << 16)
def normalize_name(name: str) -> str:
    """Return `name` in lowercase, without accents, punctuation, an article or a possessive."""
    plain_name = _OMITTED_CHARACTERS.sub("", unicodedata.normalize("NFKD", name.casefold()))
    words = _KEY_WORD.findall(plain_name.replace("&", " and "))
    return " ".join(words[1:] if len(words) > 1 and words[0] in _ARTICLES else words)


def build_key(name: str, *, is_proper: bool) -> str:
    """Return the key of `name`.

    A proper name of one word is capitalized, which keeps *Apple* apart from *the apple*.
    """
    key = normalize_name(name)
    return key.capitalize() if is_proper and " " not in key else key


def _skip_specifiers(phrase: Phrase) -> Phrase:
    """Return `phrase` without determiners and quantities: *(at least two of the) banks*."""
    sentence, start, end = phrase
    words, codes = sentence.syntax.words, sentence.syntax.pos_codes
    content_start = start
    for index in range(start, end - 1):
        if codes[index + 1] == pos.HYPHEN and words[index + 1] == "-":
            break
        is_quantifier = words[index] in _SPECIFIER_WORDS and (
            codes[index] not in pos.NOUNS or words[index + 1] == "of"
        )
        if is_quantifier or codes[index] in _SPECIFIER_CODES:
            content_start = index + 1
        elif codes[index] not in pos.ADVERB + pos.ADJECTIVE + pos.PAST_PARTICIPLE:
            break
    return Phrase(sentence, content_start, end)


def _classify_name(name: Phrase, phrase: Phrase, mention_word: str) -> ParticipantKind:
    """Return what the context of `name` in `phrase`, or the pronoun `mention_word`, shows it to be.

    *Mr Ford* and *Ford … she* are persons. *In Ford*, *Ford Inc* and *Ford … it* are not.
    """
    words = name.sentence.syntax.words
    previous_word = words[name.start - 1].rstrip(".") if name.start > phrase.start else ""
    next_word = words[name.end].rstrip(".") if name.end < phrase.end else ""
    if previous_word in ("a", "an"):
        return "role"
    if previous_word in name_words.PERSON_NOUNS or mention_word in _PERSON_PRONOUNS:
        return "person"
    is_nonperson = (
        previous_word in _NONPERSON_MARKERS
        or next_word in name_words.LEGAL_SUFFIXES
        or mention_word in name_words.NEUTER_PRONOUNS
    )
    return "nonperson" if is_nonperson else "name"


def _build_common_name(phrase: Phrase) -> str:
    """Return the text of `phrase`, without a capital that only marks the start of a sentence."""
    text, first_word = phrase.text, get_words(phrase)[0]
    is_proper = phrase.sentence.syntax.pos_codes[phrase.start] == pos.PROPER_NOUN
    is_initial = phrase.start == 0 or (
        phrase.sentence.syntax.pos_codes[phrase.start - 1] in pos.QUOTE + pos.COLON
    )
    is_adjective_of_name = first_word.endswith(("an", "ese", "ish", "i", "ch")) and (
        phrase.sentence.syntax.pos_codes[phrase.start] == pos.ADJECTIVE
    )
    if is_initial and first_word.istitle() and not (is_proper or is_adjective_of_name):
        return text[0].lower() + text[1:]
    return text


def _build_participant(
    name: str, text: str, kind: ParticipantKind, phrase: Phrase
) -> Participant | NonActor:
    """Return the participant `name` of `phrase`. A name without letters or digits is no actor."""
    key = build_key(name, is_proper=kind not in ("role", "thing"))
    has_determiner = phrase.sentence.syntax.pos_codes[phrase.start] == pos.DETERMINER
    participant = Participant(
        key=key, name=name, text=text, kind=kind, has_determiner=has_determiner, is_alias=False
    )
    return participant if key else "non_nominal"


def _get_name_variant(mention: Phrase, entity: str) -> str:
    """Return `mention` if it is a form of the name `entity` (*Mr Talbot*), or else `entity`."""
    if mention.text == entity:
        return entity
    core = get_core(mention)
    last_word = core._replace(start=core.end - 1).text
    is_variant = (
        last_word in entity.split()
        or is_acronym(last_word)
        or last_word.lower().rstrip(".") in name_words.LEGAL_SUFFIXES
    )
    return _skip_specifiers(core).text if is_variant else entity


def _build_nameless_participant(phrase: Phrase, entity: str) -> Participant | NonActor:
    """Return the actor of `phrase`, which has no name and whose `Argument.entity` is `entity`."""
    syntax = phrase.sentence.syntax
    if syntax.pos_codes[phrase.start] == pos.WH_PRONOUN:
        return "pronoun"
    if not is_nominal(phrase):
        return "non_nominal"
    core = get_core(phrase)
    if entity != core.text and entity != entity.lower():
        # The entity is in a complement: "the mayor of Cork", "a stake in Acme".
        is_office = syntax.words[core.end - 1] in name_words.PERSON_NOUNS
        return _build_participant(entity, entity, "role" if is_office else "name", core)
    content = _skip_specifiers(core)
    codes = syntax.pos_codes[content.start : content.end]
    is_indefinite = _INDEFINITE_PRONOUNS.issuperset(syntax.words[content.start : content.end])
    if is_indefinite or not codes.strip(pos.DETERMINER + pos.PRONOUN + pos.WH_WORDS):
        return "pronoun"
    if pos.COMMON_NOUN not in codes and pos.PROPER_NOUN not in codes:
        return "non_nominal"
    if len(codes) == 1 and is_acronym(content.text):
        return _build_participant(content.text, content.text, "name", core)
    name = _build_common_name(content)
    is_agent = is_agent_noun(syntax.words[content.end - 1])
    return _build_participant(name, name, "role" if is_agent else "thing", core)


def build_participant(
    mention: Phrase, referent: Phrase | None, entity: str | None, surnames: Container[str]
) -> Participant | NonActor:
    """Return the actor that `mention` denotes, or the reason why it denotes none.

    `referent` and `entity` are those of `Argument`. The actor's name is `entity`, without
    determiners and quantities. A clause, an amount and an unresolved pronoun denote no actor.
    `surnames` are those of the document: after *Ken Banks*, *Banks* is a name whatever its tag.
    """
    if entity is None:
        return "pronoun"
    for phrase in (referent, mention):
        if phrase and (name := find_name(phrase)):
            kind = _classify_name(name, phrase, mention.sentence.syntax.words[mention.start])
            return _build_participant(entity, _get_name_variant(mention, entity), kind, phrase)
    phrase = referent if referent and is_pronominal(mention) else mention
    if entity in surnames:
        return _build_participant(entity, entity, "name", phrase)
    return _build_nameless_participant(phrase, entity)


@lru_cache(maxsize=1 << 14)
def _find_run_name(words: tuple[str, ...], pos_codes: str) -> WordSpan | None:
    return find_name_span(words, pos_codes)


def iter_sentence_names(sentence: SentenceView) -> Iterator[tuple[str, ParticipantKind]]:
    """Yield each run of proper nouns in `sentence`, without titles, with its kind.

    These need not be participants: *Oren Talbot's plan* shows who *Talbot* is in its document.
    """
    for run in _NAME_RUN.finditer(sentence.syntax.pos_codes):
        start, end = run.span()
        if span := _find_run_name(tuple(get_words(Phrase(sentence, start, end))), run[0]):
            name = Phrase(sentence, start + span[0], start + span[1])
            # In "the Talbot government", the article belongs to another noun.
            is_modifier = sentence.syntax.pos_codes[end : end + 1] in _AFTER_MODIFIER_CODES
            context = Phrase(sentence, start if is_modifier else max(start - 1, 0), end)
            if (kind := _classify_name(name, context, "")) != "role":
                yield name.text, kind
