"""Rules that divide the words of an asserted clause into a subject, a relation and arguments."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from spacy_srl.events.mention import EventMention
from spacy_srl.events.negation import is_contrasted, is_negative_adverbial
from spacy_srl.events.plurality import is_plural
from spacy_srl.openie.asserted_clause import AssertedClause, is_past_tense
from spacy_srl.openie.extraction import Extraction, TupleField, strip_punctuation
from spacy_srl.storage.sentence_view import ArgumentSpan
from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.parsed_sentence import ParsedSentence, WordSpan

_NON_CONTENT_CODES = pos.PUNCTUATION + pos.CONJUNCTION + pos.OTHER + pos.WH_ADVERB
_PIED_PIPING_CODES = (pos.PREPOSITION + pos.WH_PRONOUN, pos.TO + pos.WH_PRONOUN)
_VERB_COORDINATOR_CODES = (pos.COMMA, pos.CONJUNCTION)
_NON_NOMINAL_START_CODES = pos.BASE_VERB + pos.CONJUNCTION + pos.PREPOSITION + pos.ADVERB
_RELATION_PREPOSITIONS = (function_words.PREPOSITIONS | {"to"}) - function_words.QUALIFIERS
_CLAUSE_ADVERBS = (function_words.ADVERBS | function_words.HEARSAY_ADVERBS) - {"too", "very"}
_MAX_RELATION_ADVERBIAL_LENGTH = 3


def _has_content(syntax: ParsedSentence, word_indices: Iterable[int]) -> bool:
    """Return whether `word_indices` has any word besides punctuation, conjunctions and *when*."""
    return any(syntax.pos_codes[index] not in _NON_CONTENT_CODES for index in word_indices)


def _is_connective(syntax: ParsedSentence, word_indices: Sequence[int], verb_index: int) -> bool:
    """Return whether the words at `word_indices` are a discourse connective.

    *First* is one in *First, he spoke*, but not in *He spoke first*.
    """
    start = word_indices[0]
    if start > verb_index and syntax.pos_codes[start - 1] != pos.COMMA:
        return False
    phrase = " ".join([syntax.words[index] for index in word_indices])
    return f"{phrase} " in function_words.DISCOURSE_CONNECTIVES


def _find_frame_subject(syntax: ParsedSentence, event: EventMention) -> ArgumentSpan | None:
    """Return the argument of `event` that is its syntactic subject.

    In *The mill was sold by Ann*, it is *The mill* and not the agent.
    """
    assert event.verb_group
    agent, pos_codes = event.subject, syntax.pos_codes
    is_active = not event.verb_group.is_passive
    if agent and is_active and pos_codes[agent.start] not in pos.PREPOSITIONS_AND_TO:
        return agent
    preverbal = [
        argument
        for argument in event.arguments
        if argument.end <= event.word_index and not argument.is_modifier
    ]
    nominals = [span for span in preverbal if pos_codes[span.start] not in pos.PREPOSITIONS_AND_TO]
    return max(nominals or preverbal, key=lambda argument: argument.start, default=None)


def _select_subject(syntax: ParsedSentence, asserted: AssertedClause) -> WordSpan | None:
    """Return the subject of `asserted` in the tree, or else in its frame.

    The tree takes precedence, because a frame may omit *None of* in *None of them came*, or
    *There* in *There is a problem*. The tree is wrong if its subject is a modifier in the frame:
    *today* in *Acme today sold its mill*.
    """
    argument, subject = _find_frame_subject(syntax, asserted.event), asserted.clause.subject
    is_modifier = subject and any(
        other.is_modifier and (other.start, other.end) == subject
        for other in asserted.event.other_arguments
    )
    is_inverted = (
        argument and argument.role == "ARG0" and argument.start > asserted.event.word_index
    )
    if subject and not (argument and (is_modifier or is_inverted)):
        return subject
    return asserted.predicated_subject or ((argument.start, argument.end) if argument else None)


def _infer_passive_auxiliary(syntax: ParsedSentence, event: EventMention, subject: WordSpan) -> str:
    """Return the form of *be* that a bare passive participle needs, or an empty string.

    Without *was*, *the bridge built in May* would read as an active clause.
    """
    if not event.verb_group or event.verb_group.form != pos.PAST_PARTICIPLE:
        return ""
    has_time = any(argument.role == "ARGM-TMP" for argument in event.other_arguments)
    is_past = has_time or is_past_tense(syntax, event)
    singular, plural = ("was", "were") if is_past else ("is", "are")
    return plural if is_plural(syntax, subject) else singular


def _belongs_to_contrasted_verb(syntax: ParsedSentence, span: WordSpan, verb_index: int) -> bool:
    """Return whether `span` is an auxiliary or negator that does not apply at `verb_index`.

    In *They did not sell but leased*, neither *did* nor *not* applies to *leased*.
    """
    start, end = span
    word = syntax.words[start]
    is_verb_group_word = function_words.is_negative_word(word) or word in function_words.AUXILIARIES
    return end - start == 1 and is_verb_group_word and is_contrasted(syntax, start, verb_index)


def _get_applicable_arguments(syntax: ParsedSentence, event: EventMention) -> list[ArgumentSpan]:
    """Return the arguments of `event`, except a negator whose scope *but* has ended."""
    return [
        argument
        for argument in event.arguments
        if argument.role != "ARGM-NEG"
        or not is_contrasted(syntax, argument.start, event.word_index)
    ]


def _belongs_to_relation(syntax: ParsedSentence, argument: ArgumentSpan) -> bool:
    """Return whether `argument` is a negator or a modal, such as *not*, *may* or *in no event*."""
    if argument.role in ("ARGM-NEG", "ARGM-MOD"):
        return syntax.pos_codes[argument.start] in pos.ADVERBS_AND_MODALS
    is_short = argument.end - argument.start <= _MAX_RELATION_ADVERBIAL_LENGTH
    return is_short and argument.is_modifier and is_negative_adverbial(syntax, argument.start)


def _find_relation_indices(syntax: ParsedSentence, event: EventMention) -> list[int]:
    """Return the indices of the verb with its auxiliaries, adverbs, negation and particles.

    In *She will not pick them up*, the relation is *will not pick up*.
    """
    assert event.verb_group
    verb_index = event.word_index
    verb_spans = event.predicate_spans[:-1] if event.is_light_verb else event.predicate_spans
    indices = {*event.verb_group.word_indices, *(i for span in verb_spans for i in range(*span))}
    for argument in _get_applicable_arguments(syntax, event):
        if _belongs_to_relation(syntax, argument):
            indices.update(range(argument.start, argument.end))
    if syntax.words[verb_index] in function_words.BE_FORMS:
        next_index = verb_index + 1
        while syntax.get_word(next_index) in _CLAUSE_ADVERBS:
            indices.add(next_index)
            next_index += 1
    for index in sorted(indices):
        if index < verb_index and syntax.has_phrase_at(index, ("not only ", "not just ")):
            indices -= {index, index + 1}
    return sorted(indices)


def _build_argument_field(
    syntax: ParsedSentence, event: EventMention, argument: ArgumentSpan
) -> TupleField:
    """Build the field of `argument`, restoring its preposition.

    That is the agent's *by* in *It was sold by Ann*, and *in* for *the town in which she lives*
    and *the town where she lives*.
    """
    spans = ((argument.start, argument.end), *argument.continuations)
    word_indices, preposition = [index for span in spans for index in range(*span)], ""
    previous_index, pronoun_index = argument.start - 1, argument.reference_index
    if argument is event.subject and syntax.get_word(previous_index) == function_words.AGENT_MARKER:
        word_indices.insert(0, previous_index)
    if pronoun_index >= 0 and syntax.pos_codes[argument.start] not in pos.PREPOSITIONS_AND_TO:
        relativizer_codes = syntax.pos_codes[pronoun_index : pronoun_index + 2]
        if relativizer_codes in _PIED_PIPING_CODES:
            preposition = syntax.words[pronoun_index]
        elif relativizer_codes[0] == pos.WH_ADVERB:
            preposition = "in"
    return TupleField(word_indices, preposition, not argument.is_modifier)


def _cover_span(
    syntax: ParsedSentence,
    fields: list[TupleField],
    span: WordSpan,
    excluded: Collection[int],
    is_object: bool,
) -> None:
    """Extend `fields` to cover the words of `span` whose indices are not in `excluded`.

    The new field absorbs every field that overlaps `span`. It is a core argument if one of
    those is, or if `is_object` is true.
    """
    start, end = span
    required = [index for index in range(start, end) if index not in excluded]
    covered = {index for field in fields for index in field.word_indices}
    if not _has_content(syntax, (index for index in required if index not in covered)):
        return
    overlapping = [field for field in fields if any(start <= i < end for i in field.word_indices)]
    fields[:] = [field for field in fields if field not in overlapping]
    merged = sorted({*required, *(index for field in overlapping for index in field.word_indices)})
    is_core = is_object or any(field.is_core for field in overlapping)
    fields.append(TupleField(merged, is_core=is_core))


def _find_required_spans(syntax: ParsedSentence, asserted: AssertedClause) -> list[WordSpan]:
    """Return the spans that the statement of `asserted` needs, even if its frame lacks them.

    An example is *or be fired* in *He must pay or be fired*.
    """
    event, clause = asserted.event, asserted.clause
    spans = [
        span
        for span in clause.dependents
        if not _belongs_to_contrasted_verb(syntax, span, event.word_index)
    ]
    if event.is_light_verb:
        spans.append(event.predicate_spans[-1])
    if clause.alternatives:
        spans.append(clause.alternatives)
    return spans if is_past_tense(syntax, event) else spans + clause.trailing_conditions


def _merge_fragments(syntax: ParsedSentence, fields: Sequence[TupleField]) -> list[TupleField]:
    """Merge adjacent `fields` that form one phrase: *from | the decision | of the court*."""
    merged: list[TupleField] = []
    for field in fields:
        previous, start = merged[-1].word_indices if merged else [], field.word_indices[0]
        is_adjacent = previous and previous[-1] == start - 1
        follows_bare_preposition = (
            len(previous) == 1 and syntax.pos_codes[previous[0]] in pos.PREPOSITIONS_AND_TO
        )
        if is_adjacent and (follows_bare_preposition or syntax.words[start] == "of"):
            previous += field.word_indices
        else:
            merged.append(field)
    return merged


def _build_argument_fields(
    syntax: ParsedSentence, asserted: AssertedClause, excluded: Collection[int]
) -> list[TupleField]:
    """Build the argument fields of `asserted` from the words that are not in `excluded`.

    They are in text order, except that preverbal modifiers come last: *If it rains, we will
    cancel the match* gives *the match | If it rains*.
    """
    event, verb_index = asserted.event, asserted.event.word_index
    fields = [
        _build_argument_field(syntax, event, argument)
        for argument in _get_applicable_arguments(syntax, event)
    ]
    for field in fields:
        field.word_indices = [index for index in field.word_indices if index not in excluded]
    for span in _find_required_spans(syntax, asserted):
        is_object = (
            span[0] > verb_index
            and not any(argument.start == span[0] for argument in event.other_arguments)
            and span[0] - 1 in excluded
            and (syntax.pos_codes[span[0]] in pos.NOUN_CHUNK_WORDS + pos.QUANTITIES + pos.PRONOUN)
        )
        is_light_noun = event.is_light_verb and span == event.predicate_spans[-1]
        _cover_span(syntax, fields, span, excluded, is_object or is_light_noun)
    for field in fields:
        field.word_indices = strip_punctuation(syntax, field.word_indices)
    fields = [
        field
        for field in fields
        if _has_content(syntax, field.word_indices)
        and not _is_connective(syntax, field.word_indices, verb_index)
    ]

    def get_sort_key(field: TupleField) -> tuple[bool, int]:
        start = field.word_indices[0]
        return start < verb_index and not field.is_core, start

    return _merge_fragments(syntax, sorted(fields, key=get_sort_key))


def build_extraction(syntax: ParsedSentence, asserted: AssertedClause) -> Extraction | None:
    """Build the extraction of `asserted`, or return None if the clause has no subject."""
    event, subject = asserted.event, _select_subject(syntax, asserted)
    if subject is None or not _has_content(syntax, range(*subject)):
        return None
    subject_indices = range(*subject)
    relation = [i for i in _find_relation_indices(syntax, event) if i not in subject_indices]
    if event.word_index not in relation:
        return None
    excluded = {*relation, *subject_indices}
    if asserted.predicated_subject and (noun := _find_frame_subject(syntax, event)):
        excluded.update(range(noun.start, noun.end))
    return Extraction(
        TupleField(strip_punctuation(syntax, subject_indices)),
        TupleField(relation, _infer_passive_auxiliary(syntax, event, subject)),
        _build_argument_fields(syntax, asserted, excluded),
    )


def split_at_arguments(
    syntax: ParsedSentence, word_indices: Sequence[int], event: EventMention
) -> list[TupleField]:
    """Split `word_indices` into fields at the start of each argument of `event`."""
    is_core_by_start = {
        _build_argument_field(syntax, event, argument).word_indices[0]: not argument.is_modifier
        for argument in event.arguments
    }
    fields: list[TupleField] = []
    for index in word_indices:
        if index in is_core_by_start or not fields:
            fields.append(TupleField([], is_core=is_core_by_start.get(index, False)))
        fields[-1].word_indices.append(index)
    return [
        TupleField(stripped, is_core=field.is_core)
        for field in fields
        if (stripped := strip_punctuation(syntax, field.word_indices))
    ]


def move_infinitive_to_relation(
    syntax: ParsedSentence, extraction: Extraction, events: Sequence[EventMention]
) -> tuple[Extraction, EventMention] | None:
    """Move the non-finite verb that directly follows the relation of `extraction` into it.

    *Refused | to sell the mill* becomes *refused to sell | the mill*. Return the new extraction
    and the event of that verb, or None if there is no such verb.
    """
    complement = extraction.arguments[0].word_indices if extraction.arguments else []
    if not complement or complement[0] != extraction.relation.word_indices[-1] + 1:
        return None
    for event in events:
        group = event.verb_group
        is_nonfinite = group and group.form in pos.TO_AND_GERUND
        if (
            group
            and is_nonfinite
            and group.start == complement[0]
            and event.word_index in complement
        ):
            end = event.word_index + 1
            while (end, end + 1) in event.predicate_spans:
                end += 1
            remaining = [index for index in complement if index >= end]
            if remaining and syntax.pos_codes[remaining[0]] in _VERB_COORDINATOR_CODES:
                return None
            indices = [*extraction.relation.word_indices, *(i for i in complement if i < end)]
            relation = replace(extraction.relation, word_indices=indices)
            fields = [*split_at_arguments(syntax, remaining, event), *extraction.arguments[1:]]
            return Extraction(extraction.subject, relation, fields), event
    return None


def move_preposition_to_relation(syntax: ParsedSentence, extraction: Extraction) -> Extraction:
    """Move the preposition of a core argument into the relation of `extraction`.

    *Led | to a mine* becomes *led to | a mine*. A time or a location keeps its preposition.
    """
    argument = extraction.arguments[0] if extraction.arguments else None
    if not argument or not argument.is_core or len(argument.word_indices) < 2:
        return extraction
    (start, *remaining), relation = argument.word_indices, extraction.relation
    is_preposition = (
        syntax.words[start] in _RELATION_PREPOSITIONS
        and syntax.pos_codes[start] in pos.PREPOSITIONS_AND_TO
        and syntax.pos_codes[remaining[0]] not in _NON_NOMINAL_START_CODES
    )
    if not is_preposition or start < relation.word_indices[-1]:
        return extraction
    return Extraction(
        extraction.subject,
        replace(relation, word_indices=[*relation.word_indices, start]),
        [replace(argument, word_indices=remaining), *extraction.arguments[1:]],
    )
