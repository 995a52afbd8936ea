"""Rules that find the speaker of a quotation in one sentence that contains or adjoins it."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from spacy_srl.events.doc_index import Phrase
from spacy_srl.events.phrase_names import find_name
from spacy_srl.propbank.word_classes import REPORTING_PREDICATES, SPEECH_PREDICATES
from spacy_srl.storage.sentence_view import ArgumentSpan, SentenceView, StoredFrame
from spacy_srl.syntax import pos
from spacy_srl.syntax.function_words import AGENT_MARKER, DETERMINERS, build_word_set
from spacy_srl.syntax.noun_phrases import find_phrase_end

_SPEECH_PREDICATES = SPEECH_PREDICATES - {"quote"} | build_word_set(
    "agree argue conclude emphasize joke post recall stress tweet"
)
"""`SPEECH_PREDICATES`, with the verbs that VerbNet classes by another of their uses.

Whoever *quotes* a quotation is not its speaker.
"""


def build_speaker(start: int, end: int) -> ArgumentSpan:
    """Return the words [`start`, `end`), which no frame labels as a speaker, as an argument."""
    return ArgumentSpan(start, end, "ARG0", "source", 1.0)


def _get_lemma(frame: StoredFrame) -> str:
    return frame.roleset.partition(".")[0]


def _overlaps_argument(frame: StoredFrame, start: int, end: int) -> bool:
    """Return whether an argument of `frame` has a word in [`start`, `end`)."""
    return any(
        span_start < end and start < span_end
        for argument in frame.arguments
        for span_start, span_end in ((argument.start, argument.end), *argument.continuations)
    )


class SpeechTags:
    """The clauses of `sentence` that may attribute a quotation.

    `is_quoted` tells whether the word at an index is inside a quotation.
    """

    def __init__(self, sentence: SentenceView, is_quoted: Callable[[int], bool]) -> None:
        self._sentence = sentence
        self._is_quoted = is_quoted

    def _iter_agents(self) -> Iterator[tuple[StoredFrame, ArgumentSpan]]:
        """Yield each unquoted verb's frame with its ARG0, without a passive's *by*."""
        words = self._sentence.syntax.words
        for frame in self._sentence.frames:
            agent = next((span for span in frame.arguments if span.role == "ARG0"), None)
            if agent and frame.kind == "verb" and not self._is_quoted(frame.predicate_index):
                has_marker = words[agent.start] == AGENT_MARKER and agent.end - agent.start > 1
                if not self._is_quoted(agent.start):
                    yield frame, replace(agent, start=agent.start + 1) if has_marker else agent

    def _iter_main_agents(self) -> Iterator[tuple[StoredFrame, ArgumentSpan]]:
        """Yield the results of `_iter_agents` whose verb is neither embedded nor negated."""
        arguments = [
            argument
            for frame in self._sentence.frames
            if frame.kind == "verb"
            for argument in frame.arguments
        ]
        for frame, agent in self._iter_agents():
            is_embedded = any(span.start <= frame.predicate_index < span.end for span in arguments)
            if not is_embedded and all(span.role != "ARGM-NEG" for span in frame.arguments):
                yield frame, agent

    def find_tag_speaker(self, start: int, end: int) -> ArgumentSpan | None:
        """Return the speaker of the quoted words [`start`, `end`), or None.

        It is *Ann* in *"We left," Ann laughed*, *Ann said of Tom, "He left"* and *"We left,"
        according to Ann*.
        """
        syntax = self._sentence.syntax
        ends_in_comma = pos.COMMA in syntax.pos_codes[max(end - 2, 0) : end + 1]
        is_sentence = not set(syntax.pos_codes[start:end]).isdisjoint(pos.FINITE_VERBS)
        is_introduced = start > 0 and syntax.pos_codes[start - 1] in pos.COMMA + pos.COLON
        speakers_by_distance = {}
        main_frames = [frame for frame, _ in self._iter_main_agents()]
        for frame, agent in self._iter_agents():
            index, lemma = frame.predicate_index, _get_lemma(frame)
            is_speech = lemma in _SPEECH_PREDICATES
            is_argument = _overlaps_argument(frame, start, end)
            if index >= end:
                is_adjacent = min(agent.start, index) - end <= 1
                is_tag = is_adjacent and (is_speech or (ends_in_comma and is_sentence))
            else:
                is_tag = is_sentence and (
                    (is_speech and frame in main_frames)
                    or (is_introduced and is_argument and lemma in REPORTING_PREDICATES)
                )
            if is_tag or (is_speech and is_argument):
                distance = min(abs(index - end), abs(start - index))
                speakers_by_distance[not is_argument, distance] = agent
        cited_speaker = self._find_according_to_speaker(start, end)
        if not speakers_by_distance or (cited_speaker and cited_speaker.end == start - 1):
            return cited_speaker
        return speakers_by_distance[min(speakers_by_distance)]

    def _find_according_to_speaker(self, start: int, end: int) -> ArgumentSpan | None:
        """Return the object of *according to* before or just after the words [`start`, `end`)."""
        syntax = self._sentence.syntax
        for index in (end, end + 1, *reversed(range(start))):
            if syntax.has_phrase_at(index, "according to ") and index + 2 < len(syntax.words):
                speaker_end = find_phrase_end(syntax, index + 2)
                speaker_end = min(speaker_end, start) if index < start else speaker_end
                if speaker_end > index + 2 and not self._is_quoted(index):
                    return build_speaker(index + 2, speaker_end)
        return None

    def find_bare_tag_speaker(self) -> ArgumentSpan | None:
        """Return the speaker if the sentence is only a tag: *("Stop!") Ann shouted.*"""
        for frame, agent in self._iter_main_agents():
            has_content = any(argument.role == "ARG1" for argument in frame.arguments)
            is_initial = 0 in (agent.start, frame.predicate_index)
            if is_initial and not has_content and _get_lemma(frame) in _SPEECH_PREDICATES:
                return agent
        return None

    def find_main_speaker(self) -> ArgumentSpan | None:
        """Return the subject of a main verb of speech: *Ann* in *Ann said that they had left.*"""
        agents = self._iter_main_agents()
        return next(
            (agent for frame, agent in agents if _get_lemma(frame) in _SPEECH_PREDICATES), None
        )

    def find_main_person(self) -> ArgumentSpan | None:
        """Return the agent of the main verb if it is *he*, *she* or a name without an article."""
        sentence = self._sentence
        for _, agent in self._iter_main_agents():
            first_word = sentence.syntax.words[agent.start]
            is_name = find_name(Phrase(sentence, agent.start, agent.end))
            if first_word in ("he", "she") or (is_name and first_word not in DETERMINERS):
                return agent
            break
        return None
