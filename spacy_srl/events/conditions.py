"""Rules that find the conditions and exceptions of a sentence, and the events that they limit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from operator import attrgetter

from spacy_srl.events.mention import EventMention
from spacy_srl.events.verb_coordination import iter_clause_constituents
from spacy_srl.propbank.word_classes import INTERROGATIVE_PREDICATES, SPEECH_PREDICATES
from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.content_words import TEMPORAL_NOUNS
from spacy_srl.syntax.function_words import build_phrase_prefixes
from spacy_srl.syntax.noun_phrases import find_phrase_end, find_semantic_head, get_children
from spacy_srl.syntax.parsed_sentence import ParsedSentence, WordSpan
from spacy_srl.syntax.semi_modals import PERMISSION

_PROVISO_MARKERS = (
    *build_phrase_prefixes("provided that, providing that"),
    "provided , ",
    "provided however ",
    "provided further ",
    "provided always ",
)
HYPOTHETICAL_MARKERS = (
    *function_words.UNAMBIGUOUS_CONDITIONAL_MARKERS,
    *_PROVISO_MARKERS,
    *build_phrase_prefixes("in case, to the extent, for so long as, provided"),
)
"""Markers of a condition that the text does not claim to hold."""
_EXCEPTION_MARKERS = build_phrase_prefixes(
    "except, save as, save for, save where, save that, subject to, subject only to, without"
)
_CIRCUMSTANCE_MARKERS = build_phrase_prefixes(
    "when, where, wherever, once, until, upon, as soon as, only, solely, other than, in the case of"
)
"""Markers that state a condition only on what will, may or must happen: *pay upon delivery*."""
_CONSENT_NOUNS = function_words.build_word_set(
    "consent approval permission authorization authorisation agreement"
)
_TRIGGER_NOUNS = _CONSENT_NOUNS - {"agreement"} | function_words.build_word_set(
    "demand expiration expiry receipt request termination"
)
"""Nouns that make a phrase with *at*, *on* or *with* a condition: *at the Buyer's request*."""
_NON_CONDITIONS = (
    *build_phrase_prefixes(
        "without limitation, without limiting, without prejudice, without regard"
    ),
    *("if any , ", "if any ) ", "if any . ", "in the event , ", "in the event . "),
)
_CLAUSE_MARKERS = (*HYPOTHETICAL_MARKERS, *_EXCEPTION_MARKERS)
_CLAUSE_CUES = {marker.split()[0] for marker in _CLAUSE_MARKERS}
_SENTENCE_CUES = function_words.build_word_set(
    "if unless provided providing long event assuming supposing condition whenever case extent "
    "except save subject without where"
)
"""Every marker in `_CLAUSE_MARKERS` contains one of these words."""
_LIST_MARKER_CODES = pos.PUNCTUATION + pos.NUMBER + pos.OTHER
_MAX_NOTICE_DISTANCE = 4
_CLOSING_CODES = pos.COMMA_AND_PERIOD + pos.COLON + pos.CONJUNCTION


def relabel_conditional_complement(syntax: ParsedSentence, event: EventMention) -> None:
    """Make an *if* clause in a numbered role of `event` an adverbial, unless it is a question.

    It is a condition in *She will notify him if it leaks*, and a question in *She asked if it
    leaks* and *She did not say if it leaks*.
    """
    group = event.verb_group
    if not group or event.lemma in INTERROGATIVE_PREDICATES:
        return
    arguments = list(event.other_arguments)
    for index, argument in enumerate(arguments):
        if syntax.words[argument.start] != "if" or argument.is_modifier:
            continue
        follows_verb = argument.start == event.predicate_spans[-1][1]
        is_question = event.lemma in SPEECH_PREDICATES and (follows_verb or group.is_negated)
        if not is_question and (group.modals or group.form == pos.BASE_VERB):
            arguments[index] = replace(argument, role="ARGM-ADV", name="adverbial")
            event.other_arguments = arguments


def _is_marker(syntax: ParsedSentence, start: int) -> bool:
    """Return whether a condition or an exception starts at the word `start`.

    None does in *as if*, *even if*, *the goods provided* or *is subject to tax*.
    """
    if not syntax.has_phrase_at(start, _CLAUSE_MARKERS):
        return False
    word, previous_word = syntax.words[start], syntax.get_word(start - 1)
    if syntax.has_phrase_at(start, _NON_CONDITIONS) or previous_word in ("as", "even"):
        return False
    previous_code = syntax.pos_codes[start - 1] if start else pos.COMMA
    if word in ("provided", "providing", "assuming", "supposing"):
        starts_clause = syntax.pos_codes[start + 1 : start + 2] in (pos.PRONOUN, pos.DETERMINER)
        follows_punctuation = previous_code in pos.OPENING_PUNCTUATION + pos.CONJUNCTION
        if syntax.get_word(start + 1) == "that":
            return follows_punctuation or previous_word not in function_words.AUXILIARIES
        is_proviso = syntax.has_phrase_at(start, _PROVISO_MARKERS)
        return follows_punctuation and (is_proviso or (starts_clause and word == "provided"))
    if word == "subject":
        be_index = len(syntax.pos_codes[:start].rstrip(pos.ADVERB)) - 1
        is_predicative = syntax.get_word(be_index) in function_words.BE_FORMS
        return not is_predicative and previous_code != pos.DETERMINER
    return True


def _strip_closing_punctuation(syntax: ParsedSentence, start: int, end: int) -> WordSpan:
    """Return the span from `start` to `end` without its final punctuation."""
    return start, start + len(syntax.pos_codes[start:end].rstrip(_CLOSING_CODES))


def _limits(syntax: ParsedSentence, span: WordSpan, event: EventMention) -> bool:
    """Return whether the condition at `span` can limit `event`.

    *Without* does in *may not leave without notice*, but not in *may leave without notice*.
    """
    start, end = span
    if start <= event.word_index < end:
        return False
    return syntax.words[start] != "without" or event.negated


def _is_circumstance(syntax: ParsedSentence, start: int, end: int) -> bool:
    """Return whether the phrase from `start` to `end` is a condition if it modifies a modal verb.

    Examples are *upon request*, *with her consent* and *should it rain*.
    """
    word = syntax.words[start]
    if word in ("at", "on", "with"):
        return syntax.words[find_semantic_head(syntax, start, end)] in _TRIGGER_NOUNS
    return word in function_words.INVERTED_CONDITIONAL_AUXILIARIES or syntax.has_phrase_at(
        start, _CIRCUMSTANCE_MARKERS
    )


class _ConditionLinker:
    """Adds the conditions in `syntax` to the verbs among `mentions`."""

    def __init__(self, syntax: ParsedSentence, mentions: Sequence[EventMention]) -> None:
        self.syntax = syntax
        self.mentions = mentions
        self.verbs = [mention for mention in mentions if mention.verb_group]

    @cached_property
    def verbs_by_clause(self) -> dict[WordSpan, list[EventMention]]:
        """The verbs that head each verb phrase and clause."""
        verbs_by_clause: dict[WordSpan, list[EventMention]] = {}
        for verb in self.verbs:
            for start, end, _ in iter_clause_constituents(self.syntax, verb):
                verbs_by_clause.setdefault((start, end), []).append(verb)
        return verbs_by_clause

    def _find_end(self, start: int) -> int:
        """Return the end of the condition at `start`, or 0 if no phrase starts there."""
        syntax = self.syntax
        if syntax.words[start] == "only" and (end := self._find_end(start + 1)):
            return end
        if start and syntax.words[start] in ("provided", "providing"):
            # The tree seldom has a phrase for a proviso, which extends to the end of its clause.
            is_bracketed = syntax.pos_codes[start - 1] == pos.OPEN_BRACKET
            closing_mark = ")" if is_bracketed else ";"
            words = syntax.words[start:]
            return start + (words.index(closing_mark) if closing_mark in words else len(words))
        ends = [
            argument.end
            for verb in self.verbs
            for argument in verb.other_arguments
            if argument.start == start and argument.is_modifier
        ]
        main_indices = [verb.word_index for verb in self.verbs if verb.modal and not verb.governor]
        ends += [
            end
            for _, end, _ in syntax.get_constituents_starting_in(start, start + 1)
            if end - start < len(syntax.words) - 1
            and not any(start < index < end for index in main_indices)
        ]
        end = max(ends, default=0 if syntax.constituents else find_phrase_end(syntax, start))
        # "Upon thirty days written notice" lacks an apostrophe, so its phrase may end at "days".
        next_words = syntax.words[end : end + _MAX_NOTICE_DISTANCE]
        if end and syntax.words[end - 1] in TEMPORAL_NOUNS and "notice" in next_words:
            return end + next_words.index("notice") + 1
        return end

    def _iter_circumstance_starts(self) -> Iterator[int]:
        """Yield the start of each circumstance that a frame or the tree gives a modal verb."""
        syntax = self.syntax
        for verb in self.verbs:
            if not verb.modal:
                continue
            spans = [(span.start, span.end) for span in verb.other_arguments if span.is_modifier]
            # The first phrase after the verb is its complement: "shall rely upon it".
            for start, end, _ in islice(iter_clause_constituents(syntax, verb), 1):
                spans += [
                    (child_start, child_end)
                    for child_start, child_end, label in get_children(syntax, start, end)
                    if child_start > verb.word_index + 1
                    and label.startswith(("PP", "SBAR"))
                    and not (verb.object and verb.object.start == child_start)
                ]
            for start, end in spans:
                if end > start + 1 and _is_circumstance(syntax, start, end):
                    yield start - (syntax.get_word(start - 1) == "only")

    def _iter_spans(self) -> Iterator[WordSpan]:
        """Yield the conditions and exceptions, outermost first."""
        syntax = self.syntax
        starts = set(self._iter_circumstance_starts())
        starts.update(
            start
            for start, word in enumerate(syntax.words)
            if word in _CLAUSE_CUES and _is_marker(syntax, start)
        )
        for start in sorted(starts):
            span = _strip_closing_punctuation(syntax, start, self._find_end(start))
            if span[1] > start + 1:
                yield span

    def _find_attached_verbs(self, span: WordSpan) -> list[EventMention]:
        """Return the verbs that have `span` as a modifier, or in whose clause the tree puts it."""
        start, end = span
        verbs = []
        for verb in self.verbs:
            for argument in verb.arguments:
                if argument.start == start and not argument.is_modifier:
                    if self.syntax.words[start] == "if":
                        return []
                elif argument.start == start:
                    verbs.append(verb)
        for clause_start, clause_end, _ in reversed(self.syntax.get_enclosing_constituents(start)):
            heads = self.verbs_by_clause.get((clause_start, clause_end), ())
            if heads := [verb for verb in heads if not start <= verb.word_index < end]:
                return verbs + heads
        # The tree does not join a proviso to the clause before it.
        return verbs or [verb for verb in self.verbs if not verb.governor]

    def _find_modal_governor(self, verb: EventMention, span: WordSpan) -> EventMention | None:
        """Return the modal event that the condition at `span` limits, if it modifies `verb`.

        In *may not use it to train models without consent*, the tree may attach the exception to
        *train*.
        """
        is_exception = self.syntax.has_phrase_at(span[0], ("unless ", "without ", "provided "))
        current: EventMention | None = verb
        while current and not current.modal:
            argument = current.governing_argument
            is_subordinate = (
                (current.modifies_noun or not current.is_finite)
                if is_exception
                else (current.is_complement and not current.is_finite)
            )
            if not argument or not is_subordinate or span[0] < current.word_index:
                return None
            if self.syntax.has_phrase_at(argument.start, _CLAUSE_MARKERS):
                return None
            current = current.governor
        return current

    def _find_coordinated_verbs(self, verb: EventMention, span: WordSpan) -> list[EventMention]:
        """Return the verbs that share the auxiliary of `verb` and its condition at `span`.

        They do in *shall not sell it or lease it without consent* and *shall, if asked, repair it
        and return it*. A condition that opens the sentence also limits its later modal clauses.
        """
        group = verb.verb_group
        if not group or not (verb.modal or verb.negated) or not group.word_indices:
            return []
        if (
            not self.syntax.pos_codes[: span[0]].strip(_LIST_MARKER_CODES)
            and verb.modal
            and not verb.governor
        ):
            return [
                other
                for other in self.verbs
                if other.modal
                and not other.governor
                and (
                    other is verb
                    or ";" not in self.syntax.words[verb.word_index : other.word_index]
                )
            ]
        conjuncts = [
            other
            for other in self.verbs
            if other.verb_group and other.verb_group.word_indices[:1] == group.word_indices[:1]
        ]
        is_initial = span[0] < conjuncts[0].word_index
        is_duty = not (
            verb.negated or verb.is_alternative or (verb.modal or "").endswith(("may", PERMISSION))
        )
        return (
            conjuncts if is_initial or (span[0] > conjuncts[-1].word_index and not is_duty) else []
        )

    def link_conditions(self) -> None:
        """Add each marked condition to the verbs that it limits."""
        for span in self._iter_spans():
            verbs = self._find_attached_verbs(span)
            is_consent = not _CONSENT_NOUNS.isdisjoint(self.syntax.words[slice(*span)])
            if self.syntax.words[span[0]] != "without" or is_consent:
                verbs += filter(None, [self._find_modal_governor(verb, span) for verb in verbs])
            for verb in dict.fromkeys(verbs):
                for conjunct in self._find_coordinated_verbs(verb, span) or [verb]:
                    if _limits(self.syntax, span, conjunct):
                        _add_condition(conjunct, span)
            if any(verb.modal for verb in verbs) or (
                verbs and self.syntax.has_phrase_at(span[0], HYPOTHETICAL_MARKERS)
            ):
                self._mark_contents(span)

    def _mark_contents(self, span: WordSpan) -> None:
        """Mark the mentions inside the condition at `span`. Its marker, *provided*, is no event."""
        start, end = span
        for mention in self.mentions:
            # A proviso can state a further duty: "provided that she shall pay".
            is_duty = bool(mention.modal) and self.syntax.words[start] == "provided"
            mention.is_in_condition |= start <= mention.word_index < end and not is_duty
            mention.is_event &= mention.word_index != start


def _add_condition(event: EventMention, span: WordSpan) -> None:
    """Add `span` to the conditions of `event`, unless one of them overlaps it."""
    if all(end <= span[0] or span[1] <= start for start, end in event.conditions):
        event.conditions = sorted([*event.conditions, span])


def assign_conditions(
    syntax: ParsedSentence,
    governors_first: Sequence[EventMention],
    all_series: Sequence[Sequence[EventMention]],
) -> None:
    """Set the `conditions` of the mentions in `governors_first`, whose modals must be set.

    The verbs of each series in `all_series` share their conditions. An infinitive takes those of
    its governor: *If it leaks, she agrees to pay*.
    """
    if _SENTENCE_CUES.isdisjoint(syntax.words) and not any(
        event.modal for event in governors_first
    ):
        return
    mentions = sorted(governors_first, key=attrgetter("word_index"))
    _ConditionLinker(syntax, mentions).link_conditions()
    for event in governors_first:
        governor = event.governor
        if governor and governor.conditions and event.is_complement and event.verb_group:
            for span in governor.conditions if not event.is_finite else ():
                if _limits(syntax, span, event):
                    _add_condition(event, span)
    for series in all_series:
        for span in [span for verb in series for span in verb.conditions]:
            for verb in series:
                if _limits(syntax, span, verb):
                    _add_condition(verb, span)
