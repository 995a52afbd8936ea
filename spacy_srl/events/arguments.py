"""Rules that select the logical subject and object of an event from its arguments."""

from collections.abc import Collection
from dataclasses import replace

from spacy_srl.events.constituents import find_subject_conjuncts, get_child_nodes
from spacy_srl.events.mention import EventMention
from spacy_srl.propbank.lexicon import load_default_lexicon
from spacy_srl.propbank.word_classes import SCALAR_CHANGE_PREDICATES
from spacy_srl.storage.sentence_view import ArgumentSpan
from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.content_words import COPULAS, TOUGH_ADJECTIVES
from spacy_srl.syntax.function_words import AGENT_MARKER, NOUN_ARGUMENT_MARKER
from spacy_srl.syntax.noun_phrases import find_base_end, find_noun_phrase_ending_at, find_phrase_end
from spacy_srl.syntax.parsed_sentence import ParsedSentence, WordSpan
from spacy_srl.syntax.verb_groups import VerbGroup

_AGENT_ROLES = ("ARG0", "ARGA")
_NON_OBJECT_ROLE_NAMES = ("location", "extent")
_NON_AGENT_START_CODES = pos.GERUND + pos.QUANTITIES
_RAISING_COMPLEMENT_START_CODES = pos.TO + pos.ADJECTIVE + pos.ADVERB
_RAISING_COMPLEMENTIZERS = ("that", "like", "as")
_ADJECTIVE_PHRASE_CODES = pos.ADJECTIVE + pos.ADVERB + pos.HYPHEN + pos.CONJUNCTION + pos.COMMA
_IDIOM_MARKERS = ("of", "to", "with")
_SUBORDINATOR_CODES = pos.PREPOSITION + pos.ADVERB


def _has_agent_role(event: EventMention) -> bool:
    """Return whether the roleset of `event` defines an agent.

    The default lexicon decides for a frame that no model produced.
    """
    stored_value = None if event.lacks_noun_frame else event.frame.record.has_agent
    if stored_value is None:
        return load_default_lexicon().has_agent(event.roleset)
    return bool(stored_value)


def _build_inferred_argument(event: EventMention, span: WordSpan, role: str) -> ArgumentSpan:
    """Build an argument at `span` that the syntax implies but the frame of `event` lacks."""
    role_name = load_default_lexicon().get_role_name(event.roleset, role)
    return ArgumentSpan(*span, role, role_name, event.frame.record.score)


def _find_by_role(arguments: list[ArgumentSpan], role: str) -> ArgumentSpan | None:
    for argument in arguments:
        if argument.role == role:
            return argument
    return None


def find_antecedent(syntax: ParsedSentence, start: int, end: int) -> WordSpan | None:
    """Return the antecedent if the words from `start` to `end` are a relative pronoun.

    In *the man who left* and *the man to whom she spoke*, the antecedent is *the man*.
    """
    is_relative_pronoun = (
        syntax.words[start] in function_words.RELATIVE_PRONOUNS
        and syntax.pos_codes[start] == pos.WH_PRONOUN
    )
    if not is_relative_pronoun or end - start > 1 or not start:
        return None
    follows_preposition = syntax.pos_codes[start - 1] == pos.PREPOSITION
    return find_noun_phrase_ending_at(syntax, start - follows_preposition)


def _is_logical_subject(syntax: ParsedSentence, group: VerbGroup, preverbal: ArgumentSpan) -> bool:
    """Return whether the `preverbal` argument is the logical subject of the verb of `group`.

    It is in *Prices rose*, but not in a passive, in *work to do* or in *It is easy to fix*.
    """
    if group.is_passive or group.form != pos.TO:
        return not group.is_passive
    if syntax.get_word(group.start - 1) in TOUGH_ADJECTIVES:
        return False
    constituents = syntax.get_constituents_starting_in(preverbal.start, preverbal.start + 1)
    is_infinitival_relative = preverbal.end == group.start and any(
        label.startswith("NP") and end > group.start for _, end, label in constituents
    )
    return not is_infinitival_relative


def _find_syntactic_subject(syntax: ParsedSentence, group: VerbGroup) -> WordSpan | None:
    """Return the noun phrase before the verb phrase of `group`, or before its coordination.

    In *Ann came and left*, *Ann* is the subject of both verbs.
    """
    if group.inverted_subject:
        return group.inverted_subject
    verb_start = group.start
    for start, end, label in reversed(syntax.get_enclosing_constituents(verb_start)):
        if label == "VP":
            verb_start = start
        elif label.endswith("VP") and not group.is_finite:
            return None
        elif start < verb_start:
            conjuncts = find_subject_conjuncts(get_child_nodes(syntax, start, end), verb_start)
            if conjuncts and (label.startswith("S") or group.form == pos.GERUND):
                return conjuncts[-1]
            break
    while verb_start and syntax.pos_codes[verb_start - 1] == pos.ADVERB:
        verb_start -= 1
    if verb_start and group.is_finite:
        return find_noun_phrase_ending_at(syntax, verb_start)
    return None


def _find_passive_agent(
    syntax: ParsedSentence, core_arguments: list[ArgumentSpan]
) -> ArgumentSpan | None:
    """Return the *by* phrase in `core_arguments` that is the agent of a passive verb.

    *Followed by a dog* has one. *Raised by 5%* and *ended by leaving* do not.
    """
    for argument in core_arguments:
        if syntax.words[argument.start] == AGENT_MARKER and argument.role <= "ARG2":
            first_code = syntax.pos_codes[argument.start + 1 : argument.end][:1]
            if first_code not in _NON_AGENT_START_CODES and argument.name != "extent":
                return argument
    return None


def _find_verbal_subject(
    syntax: ParsedSentence,
    event: EventMention,
    group: VerbGroup,
    core_arguments: list[ArgumentSpan],
) -> ArgumentSpan | None:
    """Return the logical subject of a predicate that has the verb group `group`.

    The order of preference is the agent (*It was sold by Ann*), the preverbal argument (*Prices
    rose*), a passive's *by* phrase, the theme of a roleset without an agent, and the subject in
    the tree. In *There is a problem*, the subject is *a problem*.
    """
    agent = preverbal = None
    pos_codes = syntax.pos_codes
    for argument in core_arguments:
        if argument.role in _AGENT_ROLES and (agent is None or argument.role == "ARGA"):
            agent = argument
        if argument.end <= event.word_index and pos_codes[argument.start] != pos.PREPOSITION:
            preverbal = argument
    # In "We benefit from it", the agent is a prepositional object and not the subject.
    if agent and (
        group.is_passive or not preverbal or pos_codes[agent.start] not in pos.PREPOSITIONS_AND_TO
    ):
        return agent
    if preverbal and _is_logical_subject(syntax, group, preverbal):
        return preverbal
    if group.is_passive and (passive_agent := _find_passive_agent(syntax, core_arguments)):
        return passive_agent
    if not _has_agent_role(event) and (theme := preverbal or _find_by_role(core_arguments, "ARG1")):
        return theme
    requires_subject = not group.is_passive and (group.is_finite or event.is_light_verb)
    span = _find_syntactic_subject(syntax, group) if requires_subject else None
    if span is None:
        return None
    if syntax.words[span[0]] == "there":
        return _find_by_role(core_arguments, "ARG1")
    return _build_inferred_argument(event, span, "ARG0" if _has_agent_role(event) else "ARG1")


def _find_nonverbal_subject(
    event: EventMention, core_arguments: list[ArgumentSpan]
) -> ArgumentSpan | None:
    """Return the logical subject of a noun or an adjective.

    It is *the council* in *the council's approval* and *sales* in *growth in sales*. *The
    approval of the plan* has none.
    """
    agent = _find_by_role(core_arguments, "ARG0")
    if agent or (
        event.kind == "noun"
        and event.lemma not in SCALAR_CHANGE_PREDICATES
        and _has_agent_role(event)
    ):
        return agent
    return _find_by_role(core_arguments, "ARG1")


def _find_object(
    syntax: ParsedSentence, event: EventMention, candidates: list[ArgumentSpan]
) -> ArgumentSpan | None:
    """Return the logical object among `candidates`, the core arguments other than the subject.

    It is `ARG1` (*Ann sold the mill*), or else `ARG2`, the complement of a copula (*The barn was
    red*) or the syntactic subject of a passive.
    """
    if theme := _find_by_role(candidates, "ARG1"):
        return theme
    is_passive = event.verb_group and event.verb_group.is_passive
    for argument in candidates:
        if argument.role == "ARG2" and argument.name not in _NON_OBJECT_ROLE_NAMES:
            return argument
        if event.verb_group and event.lemma in COPULAS and argument.name == "attribute":
            return argument
        is_prepositional = syntax.pos_codes[argument.start] in pos.PREPOSITIONS_AND_TO
        if is_passive and argument.end <= event.word_index and not is_prepositional:
            return argument
    return None


def _find_complement(
    syntax: ParsedSentence, event: EventMention, start: int, markers: Collection[str], role: str
) -> ArgumentSpan | None:
    """Return the phrase at `start` as an argument with `role`, if it begins with a `markers` word.

    An example is *on mice* in *It had an effect on mice*.
    """
    if syntax.get_word(start) not in markers or start + 1 == len(syntax.words):
        return None
    end = find_phrase_end(syntax, start)
    return _build_inferred_argument(event, (start, end), role) if end else None


def _find_light_verb_object(syntax: ParsedSentence, event: EventMention) -> ArgumentSpan | None:
    """Return the object of a light verb whose noun has no frame.

    It is *him* in *She gave him a hug*, and *on mice* in *It had an effect on mice*.
    """
    (_, verb_end), (noun_start, noun_end) = event.predicate_spans[-2:]
    if verb_end < noun_start and find_base_end(syntax, verb_end, noun_start) == noun_start:
        return _build_inferred_argument(event, (verb_end, noun_start), "ARG1")
    return _find_complement(syntax, event, noun_end, function_words.COMPLEMENT_MARKERS, "ARG1")


def _normalize_argument(
    syntax: ParsedSentence, event: EventMention, argument: ArgumentSpan, marker: str
) -> ArgumentSpan:
    """Strip the case marker from `argument`, and replace a relative pronoun with its antecedent.

    The case marker is `marker`, or a noun's *of* or *'s*: *the council's approval of the plan*
    has the arguments *the council* and *the plan*.
    """
    start, end = argument.start, argument.end
    if end - start == 1:
        if end <= event.word_index and (span := find_antecedent(syntax, start, end)):
            return replace(argument, start=span[0], end=span[1], reference_index=start)
        return argument
    first_word, is_nominal = syntax.words[start], event.kind == "noun" or event.is_light_verb
    if first_word == marker or (is_nominal and first_word == NOUN_ARGUMENT_MARKER):
        start += 1
    elif is_nominal and syntax.pos_codes[end - 1] == pos.POSSESSIVE:
        end -= 1
    else:
        return argument
    return ArgumentSpan(
        start,
        end,
        argument.role,
        argument.name,
        argument.score,
        argument.continuations,
        argument.reference_index,
    )


def _split_raised_subject(
    syntax: ParsedSentence, subject: ArgumentSpan
) -> tuple[ArgumentSpan, ArgumentSpan | None]:
    """Split the discontinuous `subject` of a raising verb into a subject and an object.

    In *Prices seem to be rising*, PropBank labels *Prices* and *to be rising* as one argument.
    """
    (start, end), *continuations = subject.continuations
    is_complement = (
        syntax.pos_codes[start] in _RAISING_COMPLEMENT_START_CODES
        or syntax.words[start] in _RAISING_COMPLEMENTIZERS
    )
    if not is_complement:
        return subject, None
    return (
        replace(subject, continuations=()),
        replace(subject, start=start, end=end, continuations=continuations, reference_index=-1),
    )


def _remove_skipped_subject(event: EventMention, group: VerbGroup) -> None:
    """Remove the argument of `event` that is inside `group` and belongs to another conjunct.

    It is *anyone* in *She shall not, and shall not allow anyone to, sell it*.
    """
    event.other_arguments = [
        argument
        for argument in event.other_arguments
        if argument.is_modifier or not group.start < argument.start < event.word_index
    ]


def assign_subject_and_object(syntax: ParsedSentence, event: EventMention) -> None:
    """Set the subject and object of `event`, and remove them from its `other_arguments`.

    A predicate with neither is not an event, unless it is a light verb construction.
    """
    group = event.verb_group
    if group and group.skips_conjunct and not group.is_passive:
        _remove_skipped_subject(event, group)
    # This loop visits every argument, so it avoids the call to `is_modifier`.
    core_arguments = [span for span in event.other_arguments if not span.role.startswith("ARGM")]
    if event.kind == "noun":
        # An adjective phrase is not a participant: "further" in "further increases".
        core_arguments = [
            argument
            for argument in core_arguments
            if syntax.pos_codes[argument.start : argument.end].strip(_ADJECTIVE_PHRASE_CODES)
        ]
    if group:
        subject = _find_verbal_subject(syntax, event, group, core_arguments)
    else:
        subject = _find_nonverbal_subject(event, core_arguments)
    if subject in core_arguments:
        core_arguments.remove(subject)
    object_ = _find_object(syntax, event, core_arguments) if core_arguments else None
    if not object_ and event.lacks_noun_frame and not event.is_idiom:
        object_ = _find_light_verb_object(syntax, event)
    if not object_ and event.is_idiom:
        object_ = _find_complement(
            syntax, event, event.predicate_spans[-1][1], _IDIOM_MARKERS, "ARG1"
        )
    if event.is_light_verb and group and group.is_passive and not subject:
        subject = _find_complement(syntax, event, event.word_index + 1, [AGENT_MARKER], "ARG0")
    event.other_arguments = [
        argument
        for argument in event.other_arguments
        if argument is not subject and argument is not object_
    ]
    if subject:
        is_marked_by_in = event.kind == "noun" and syntax.words[subject.start] == "in"
        marker = "in" if is_marked_by_in else AGENT_MARKER
        event.subject = _normalize_argument(syntax, event, subject, marker)
        if subject.continuations and subject.continuations[0][0] > event.word_index and not object_:
            event.subject, object_ = _split_raised_subject(syntax, event.subject)
    if object_:
        event.object = _normalize_argument(syntax, event, object_, "")
    event.is_event &= bool(subject or object_ or event.is_light_verb)


def assign_implicit_subject(syntax: ParsedSentence, event: EventMention) -> None:
    """Give a non-finite `event` the subject that its governor controls.

    That is the governor's subject in *She agreed to make a payment* and *She left after selling
    it*, and its object in *She accused him of stealing*.
    """
    governor, argument, group = event.governor, event.governing_argument, event.verb_group
    if not (governor and governor.verb_group and argument and group):
        return
    if group.is_passive or event.modifies_noun:
        return
    leading_codes = syntax.pos_codes[argument.start : group.start]
    is_controlled = group.form == pos.TO or (
        group.form == pos.GERUND and (leading_codes or event.is_light_verb)
    )
    if not is_controlled or leading_codes.strip(_SUBORDINATOR_CODES):
        return
    if argument.is_modifier:
        event.subject = governor.subject
    elif argument is not governor.subject and governor.lemma not in COPULAS:
        has_object_control = governor.object and governor.object.end <= argument.start
        event.subject = governor.object if has_object_control else governor.subject
