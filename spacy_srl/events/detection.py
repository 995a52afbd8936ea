"""Event detection: which frames of a sentence are events, and which words form each predicate."""

import re

from spacy_srl.events.event_nouns import is_event_noun
from spacy_srl.events.idioms import attach_idiom
from spacy_srl.events.light_verbs import merge_light_verbs
from spacy_srl.events.mention import EventMention, merge_arguments
from spacy_srl.propbank.lexicon import load_default_lexicon
from spacy_srl.propbank.roles import PURPOSE_ROLES, get_roleset_lemma
from spacy_srl.storage.sentence_view import SentenceView, StoredFrame
from spacy_srl.syntax import content_words, function_words, pos
from spacy_srl.syntax.morphology import generate_lemma_candidates
from spacy_srl.syntax.parsed_sentence import ParsedSentence
from spacy_srl.syntax.verb_groups import build_verb_group

_MODIFIED_NOUN_PATTERN = re.compile(f"[{pos.ADJECTIVALS}{pos.HYPHEN}]*[{pos.NOUNS}]")
"""The words after an attributive modifier: *old bridge* in *the damaged old bridge*."""
_CODES_AFTER_STRANDED_PREPOSITION = (
    pos.PERIOD + pos.CONJUNCT_SEPARATORS + pos.PREPOSITION + pos.FINITE_VERBS
)
_CODES_BEFORE_PREDICATIVE_ADJECTIVE = (
    pos.ADVERB + pos.ADJECTIVE + pos.COMMA_AND_QUOTE + pos.CONJUNCTION + pos.HYPHEN
) + pos.INFINITIVES


def _attach_prefix(sentence: SentenceView, mention: EventMention) -> int:
    """Add a hyphenated prefix to the predicate of `mention`, and return its new start index.

    *It down-regulates the gene* has the prefix *down*. In *state-owned*, *state* is an argument.
    """
    word_index, words = mention.word_index, sentence.syntax.words
    prefix_index = word_index - 2
    is_attached = (
        prefix_index >= 0 and sentence.ends[prefix_index] + 1 == sentence.starts[word_index]
    )
    if not is_attached or not words[prefix_index].isalpha():
        return word_index
    arguments = mention.other_arguments
    if any(
        argument.start <= prefix_index < argument.end and argument.role in ("ARG0", "ARG1")
        for argument in arguments
    ):
        return word_index
    mention.predicate_spans[0] = (prefix_index, word_index + 1)
    mention.other_arguments = [
        argument
        for argument in arguments
        if not prefix_index <= argument.start < argument.end <= word_index
    ]
    prefix, lemma = words[prefix_index], mention.lemma
    if prefix + lemma in load_default_lexicon().entries["aliases"]:
        mention.lemma = prefix + lemma
    elif not lemma.startswith(prefix) or lemma in generate_lemma_candidates(words[word_index]):
        mention.lemma = f"{prefix}-{lemma}"
    return prefix_index


def _attach_stranded_preposition(syntax: ParsedSentence, mention: EventMention) -> None:
    """Move a stranded preposition from the arguments of `mention` to its predicate.

    In *The case was dealt with*, the predicate becomes *dealt with*.
    """
    pos_codes, arguments = syntax.pos_codes, mention.other_arguments
    for argument in arguments:
        for start, end in argument.continuations:
            is_particle = end - start == 1 and pos_codes[start] in pos.VERB_PARTICLES
            if is_particle and start > mention.word_index:
                argument.continuations = [
                    span for span in argument.continuations if span[0] != start
                ]
                mention.predicate_spans.append((start, end))
                return
    start = mention.predicate_spans[-1][1]
    if start >= len(pos_codes) or pos_codes[start] not in pos.PREPOSITIONS_AND_TO:
        return
    if syntax.get_word(start + 1) == "-":
        # The preposition starts a compound: "perform on-site inspections".
        return
    enclosing = next((span for span in arguments if span.start <= start < span.end), None)
    if enclosing:
        is_stranded = enclosing.end == start + 1
    else:
        # The slice is empty at the end of the sentence, which also matches.
        is_stranded = pos_codes[start + 1 : start + 2] in _CODES_AFTER_STRANDED_PREPOSITION
    if is_stranded:
        mention.other_arguments = [span for span in arguments if span is not enclosing]
        mention.predicate_spans.append((start, start + 1))


def _is_in_noun_phrase(syntax: ParsedSentence, word_index: int) -> bool:
    """Return whether the verb at `word_index` is a premodifier, as in *the rising prices*."""
    if constituents := syntax.get_enclosing_constituents(word_index):
        _, _, innermost_label = constituents[-1]
        return "VP" not in innermost_label
    return word_index > 0 and syntax.pos_codes[word_index - 1] in pos.PRENOMINAL_MODIFIERS


def _find_purpose_starts(sentence: SentenceView) -> set[int]:
    """Return the start indices of the purpose clauses in the frames of `sentence`."""
    return {
        argument.start
        for frame in sentence.frames
        for argument in frame.arguments
        if argument.role in PURPOSE_ROLES and frame.roleset.startswith("require.")
    }


def _build_mention(sentence: SentenceView, frame: StoredFrame) -> EventMention:
    """Build the mention of `frame`, and decide whether it is an event.

    An attributive adjective or participle is not one: *damaged* in *The damaged bridge fell*.
    """
    word_index, syntax, kind = frame.predicate_index, sentence.syntax, frame.kind
    spans, lemma = [(word_index, word_index + 1)], get_roleset_lemma(frame.roleset)
    mention = EventMention(frame, word_index, kind, frame.roleset, lemma, spans, frame.arguments)
    follows_hyphen = syntax.words[word_index - 1] == "-"
    start = _attach_prefix(sentence, mention) if follows_hyphen else word_index
    if frame.particles:
        spans += [(index, index + 1) for index in frame.particles]
    if kind == "noun":
        mention.is_event = is_event_noun(syntax, frame)
        return mention
    if kind == "verb":
        group = build_verb_group(syntax, word_index, start)
        if group.semi_modal_indices and (purpose_starts := _find_purpose_starts(sentence)):
            group = build_verb_group(syntax, word_index, start, purpose_starts)
        mention.verb_group = group
        _attach_stranded_preposition(syntax, mention)
        is_bare_participle = group.start >= start and group.form in pos.PARTICIPLES
        if not is_bare_participle:
            return mention
    precedes_noun = _MODIFIED_NOUN_PATTERN.match(syntax.pos_codes, word_index + 1)
    if precedes_noun and (
        kind != "verb"
        or syntax.pos_codes[word_index] == pos.PAST_PARTICIPLE
        or _is_in_noun_phrase(syntax, word_index)
    ):
        mention.is_event = False
    return mention


def _is_copula_of(syntax: ParsedSentence, verb: EventMention, adjective: EventMention) -> bool:
    """Return whether `adjective` is the complement of the copula `verb`: *The barn was red*."""
    adjective_index, pos_codes = adjective.word_index, syntax.pos_codes
    return verb.lemma in content_words.COPULAS and any(
        verb.word_index < span.start <= adjective_index < span.end
        and not pos_codes[span.start : adjective_index].strip(_CODES_BEFORE_PREDICATIVE_ADJECTIVE)
        for span in verb.other_arguments
    )


def _remove_auxiliaries(
    syntax: ParsedSentence, mentions: dict[int, EventMention], verb: EventMention
) -> None:
    """Remove the auxiliaries of `verb` from `mentions`, and give `verb` their modifiers.

    Neither *has* in *He has to pay* nor *is* in *He is able to pay* or *He is entitled* is an
    event.
    """
    group = verb.verb_group
    assert group
    auxiliary_indices = list(group.semi_modal_indices)
    if auxiliary_indices or group.is_passive:
        be_index = min(auxiliary_indices, default=verb.word_index) - 1
        while be_index >= group.start and syntax.pos_codes[be_index] == pos.ADVERB:
            be_index -= 1
        if be_index >= group.start and syntax.words[be_index] in function_words.BE_FORMS:
            auxiliary_indices.append(be_index)
    for index in auxiliary_indices:
        if auxiliary := mentions.pop(index, None):
            modifiers = [
                argument
                for argument in auxiliary.other_arguments
                if argument.is_modifier
                and not argument.start <= verb.word_index < argument.end
                and argument.start not in group.semi_modal_indices
            ]
            verb.other_arguments = merge_arguments(verb.other_arguments, modifiers)


def _can_be_or_govern_event(syntax: ParsedSentence, frame: StoredFrame) -> bool:
    """Return whether the non-verbal `frame` can be an event or contain one in an argument.

    In *the right to appeal*, *right* is not an event, but it governs *appeal*.
    """
    if frame.kind != "noun" or is_event_noun(syntax, frame):
        return bool(frame.arguments) and frame.kind != "auxiliary"
    return any(
        argument.start > frame.predicate_index or argument.role == "ARGM-LVB"
        for argument in frame.arguments
    )


def detect_mentions(sentence: SentenceView) -> list[EventMention]:
    """Return one mention for each predicate of `sentence`, in text order.

    A light verb and its noun share one mention, and an auxiliary has none.
    """
    syntax = sentence.syntax
    mentions = {
        frame.predicate_index: _build_mention(sentence, frame)
        for frame in sentence.frames
        if frame.kind == "verb" or _can_be_or_govern_event(syntax, frame)
    }
    merge_light_verbs(syntax, mentions)
    previous_verb = None
    for mention in list(mentions.values()):
        word_index = mention.word_index
        is_adjective = mention.kind == "adjective" or syntax.pos_codes[word_index] == pos.ADJECTIVE
        if previous_verb and previous_verb.predicate_spans[0][1] > word_index:
            # The word is part of an idiom.
            del mentions[word_index]
        elif is_adjective and previous_verb and _is_copula_of(syntax, previous_verb, mention):
            mention.is_event, mention.verb_group = False, None
        elif mention.verb_group:
            previous_verb = mention
            attach_idiom(syntax, mention)
            if mention.verb_group.start < word_index:
                _remove_auxiliaries(syntax, mentions, mention)
        elif mention.kind == "adjective" and mention.is_event:
            # The copula has no frame, so the adjective takes its tense, modal and negation.
            group = build_verb_group(syntax, word_index, word_index)
            mention.verb_group = group if group.form != pos.PAST_PARTICIPLE else None
    return list(mentions.values())
