"""Rules that merge a light verb with its noun, and tell it from the *have* of possession."""

import re
from functools import lru_cache

from spacy_srl.events.mention import EventMention, merge_arguments
from spacy_srl.propbank import word_classes
from spacy_srl.propbank.lexicon import PART_OF_SPEECH_BITS, load_default_lexicon
from spacy_srl.propbank.roles import get_roleset_lemma
from spacy_srl.storage.sentence_view import ArgumentSpan
from spacy_srl.syntax import pos
from spacy_srl.syntax.morphology import generate_lemma_candidates
from spacy_srl.syntax.noun_phrases import find_semantic_head
from spacy_srl.syntax.parsed_sentence import ParsedSentence

_PREMODIFIERS_PATTERN = re.compile(
    f"{pos.DETERMINER}*(?:{pos.ADVERB}?[{pos.ADJECTIVALS}]|[{pos.NOUNS_AND_NUMBERS}{pos.HYPHEN}])*$"
)
"""The words before a light verb's noun: *a very quick* in *made a very quick decision*."""
_MAX_PREMODIFIER_COUNT = 6
_POSSESSIVE_HAVE_ROLESET = "have.03"


@lru_cache(maxsize=1 << 12)
def _find_noun_roleset(noun: str) -> str:
    """Return the first roleset that the default lexicon lists for `noun`, or else guess one."""
    lexicon = load_default_lexicon()
    for sense in lexicon.find_senses([noun], 0):
        if sense.match_type & PART_OF_SPEECH_BITS["noun"]:
            return lexicon.rolesets[sense.roleset_id]
    return lexicon.guess_roleset(noun, "noun")


def _merge_light_verb(
    syntax: ParsedSentence, verb: EventMention, noun_index: int, noun: EventMention | None
) -> None:
    """Give `verb` the roleset of its noun and the arguments of both.

    *She made a decision* becomes one event with the lemma *decide*. `noun` is None if the word
    at `noun_index` has no frame.
    """
    verb_end = verb.predicate_spans[-1][1]
    search_start = max(noun_index - _MAX_PREMODIFIER_COUNT, verb_end)
    premodifiers = _PREMODIFIERS_PATTERN.search(syntax.pos_codes, search_start, noun_index)
    start = premodifiers.start() if premodifiers and verb_end <= noun_index else noun_index
    verb.predicate_spans.append((start, noun_index + 1))
    verb.is_light_verb = True
    verb.other_arguments = [
        argument
        for argument in verb.other_arguments
        if not argument.start <= noun_index < argument.end
    ]
    if noun is None:
        verb.roleset = _find_noun_roleset(syntax.words[noun_index])
        verb.lemma = get_roleset_lemma(verb.roleset)
        return
    verb.frame, verb.roleset, verb.lemma = noun.frame, noun.roleset, noun.lemma
    noun_arguments = [
        argument
        for argument in noun.other_arguments
        if argument.role != "ARGM-LVB"
        and (argument.role == "ARG1" or not start <= argument.start < noun_index)
    ]
    verb.other_arguments = merge_arguments(noun_arguments, verb.other_arguments)


def _is_possessive_have(syntax: ParsedSentence, verb: EventMention, noun_index: int) -> bool:
    """Return whether `verb` is a *have* that the frame files do not pair with the noun.

    *It has applications* does not mean that it applies, whereas *It has an effect* is light.
    """
    return verb.lemma == "have" and word_classes.LIGHT_HAVE_NOUNS.isdisjoint(
        generate_lemma_candidates(syntax.words[noun_index])
    )


def _restore_possessive_have(
    syntax: ParsedSentence, verb: EventMention, noun_index: int, noun: EventMention | None
) -> None:
    """Make the phrase around `noun_index` the object of `verb`, which was labeled as light."""
    verb_index = verb.word_index
    phrases = [
        (start, end)
        for start, end, label in syntax.get_enclosing_constituents(noun_index, verb_index + 1)
        if label.startswith("NP")
    ]
    start = verb_index + 1 if verb_index < noun_index else noun_index
    start, end = phrases[0] if phrases else (start, noun_index + 1)
    verb.roleset = _POSSESSIVE_HAVE_ROLESET
    role_name = load_default_lexicon().get_role_name(verb.roleset, "ARG1")
    possession = ArgumentSpan(start, end, "ARG1", role_name, verb.frame.record.score)
    modifiers = [
        argument
        for argument in (*verb.other_arguments, *(noun.other_arguments if noun else ()))
        if argument.is_modifier and argument.role not in ("ARGM-LVB", "ARGM-PRR")
    ]
    verb.other_arguments = merge_arguments([possession], modifiers)


def merge_light_verbs(syntax: ParsedSentence, mentions: dict[int, EventMention]) -> None:
    """Merge each light verb in `mentions`, which is keyed by word index, with its noun.

    In *She took a walk*, either link suffices: the verb's `ARGM-PRR` or the noun's `ARGM-LVB`.
    """
    noun_by_verb: dict[int, int] = {}
    for mention in mentions.values():
        for argument in mention.other_arguments:
            if argument.role == "ARGM-PRR" and mention.verb_group:
                head_index = find_semantic_head(syntax, argument.start, argument.end)
                noun_by_verb.setdefault(mention.word_index, head_index)
            elif argument.role == "ARGM-LVB" and not mention.verb_group:
                noun_by_verb[argument.start] = mention.word_index
    for verb_index, noun_index in noun_by_verb.items():
        verb, noun = mentions.get(verb_index), mentions.get(noun_index)
        if not verb or not verb.verb_group or (noun and noun.verb_group):
            continue
        if _is_possessive_have(syntax, verb, noun_index):
            _restore_possessive_have(syntax, verb, noun_index, mentions.pop(noun_index, None))
        else:
            _merge_light_verb(syntax, verb, noun_index, mentions.pop(noun_index, None))


def is_possession(noun: EventMention) -> bool:
    """Return whether `noun` is what the subject of *have* owns: *It has operations in Peru*."""
    governor, subject = noun.governor, noun.subject
    return bool(
        noun.kind == "noun"
        and governor
        and governor.roleset == _POSSESSIVE_HAVE_ROLESET
        and subject
        and subject.end <= governor.word_index
    )
