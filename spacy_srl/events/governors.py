"""Rules that link each predicate to the predicate whose argument contains it."""

from collections.abc import Sequence
from operator import itemgetter

from spacy_srl.events.mention import EventMention
from spacy_srl.propbank.word_classes import INTERROGATIVE_PREDICATES, SPEECH_PREDICATES
from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.parsed_sentence import ParsedSentence


def _is_noun_modifier(syntax: ParsedSentence, mention: EventMention, argument_start: int) -> bool:
    """Return whether `mention` heads a relative clause or a participial modifier.

    Examples are *the man who left*, *what she bought* and *the bridge built in May*.
    `argument_start` is the start index of the governing argument, or 0 if there is none.
    """
    group = mention.verb_group
    if not group:
        return False
    if any(argument.reference_index >= 0 for argument in mention.arguments):
        return True
    if mention.governor and syntax.words[argument_start] in function_words.FREE_RELATIVES:
        lemma = mention.governor.lemma
        return lemma not in SPEECH_PREDICATES and lemma not in INTERROGATIVE_PREDICATES
    follows_noun = syntax.pos_codes[group.start - 1] in pos.NOUNS
    if follows_noun and group.form == pos.PAST_PARTICIPLE:
        return True
    if syntax.constituents:
        # In "has the right to leave", the noun phrase belongs to the semi-modal.
        head_index = min(group.semi_modal_indices, default=mention.word_index)
        constituents = syntax.get_enclosing_constituents(head_index, argument_start)
        return "NP" in [label[:2] for _, _, label in constituents]
    return follows_noun and group.form == pos.GERUND


def _compute_depth(mention: EventMention) -> int:
    """Return the length of the chain of governors above `mention`."""
    depth, governor = 0, mention.governor
    while governor:
        depth, governor = depth + 1, governor.governor
    return depth


def _is_descendant(mention: EventMention | None, ancestor: EventMention) -> bool:
    """Return whether `ancestor` is `mention` or is in its chain of governors."""
    while mention and mention is not ancestor:
        mention = mention.governor
    return mention is ancestor


def link_governors(syntax: ParsedSentence, mentions: Sequence[EventMention]) -> list[EventMention]:
    """Link each of `mentions` to the predicate that has the smallest argument around it.

    In *She said that he left*, *said* governs *left*. Return `mentions` in an order where each
    governor precedes its dependents.
    """
    candidates = [
        (end - start, start, end, argument, governor)
        for governor in mentions
        for argument in governor.arguments
        if argument.reference_index < 0
        for start, end in ((argument.start, argument.end), *argument.continuations)
        if end - start > 1 or syntax.pos_codes[start] in pos.NONFINITE_PREDICATES
    ]
    candidates.sort(key=itemgetter(0))
    for mention in mentions:
        word_index, argument_start = mention.word_index, 0
        group = mention.verb_group
        skipped_start = group.start if group and group.skips_conjunct else word_index
        for _, start, end, argument, governor in candidates:
            if (
                start <= word_index < end
                and not skipped_start < governor.word_index < word_index
                and not _is_descendant(governor, mention)
            ):
                mention.governor, mention.governing_argument = governor, argument
                argument_start = start
                break
        if mention.verb_group and word_index:
            mention.modifies_noun = _is_noun_modifier(syntax, mention, argument_start)
    return sorted(mentions, key=_compute_depth)
