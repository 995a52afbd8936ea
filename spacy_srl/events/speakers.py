"""Attribute quotations to their speakers, who may be named in another sentence."""

import re
from bisect import bisect_right
from functools import partial
from operator import attrgetter

from spacy.tokens import Doc, Span

from spacy_srl.events.doc_index import DocIndex, get_doc_index
from spacy_srl.events.mention import EventMention
from spacy_srl.events.quotations import Quotation, find_quotations
from spacy_srl.events.speech_tags import SpeechTags, build_speaker
from spacy_srl.storage.sentence_view import ArgumentSpan, SentenceView
from spacy_srl.syntax import pos
from spacy_srl.syntax.names import find_name_span, split_words

type Source = tuple[SentenceView, ArgumentSpan]
"""An argument that says something, and the sentence whose words it indexes."""

_QUOTATION_START = attrgetter("start")
_SIGNATURE = re.compile(r"""[.,]?[ \t]*\r?\n?[ \t]*(?:--?|[\u2013—―~])[ \t]*([^\n"“”(\[]{1,120})""")
"""A dash and the rest of its line, after a quotation."""
_LABEL = re.compile(r"""(?:^|(?<=[\n"”])|(?<=\w\w\w[.!?] ))\s*([^\n"“”:]{1,100}):\s*$""")
"""The words before a colon, at the end of the text before a quotation."""
_MAX_LABEL_CHARS = 200
_MAX_NESTED_CHARS = 300
_MAX_GAP_CHARS = 20
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur|us)\b")
_DIALOGUE_CUE = re.compile(r"[?!]|^.(?:Yes|No|Oh|Well|But|And|So|Then)\b|\b[Yy]our?\b")
"""Evidence that adjacent quotations are the turns of different speakers."""
_MIN_STATEMENT_CHARS = 100
"""A quotation of this length is unlikely to be a turn in a dialogue."""
_WORD_CHARACTER = re.compile(r"\w")


class SpeakerFinder:
    """Finds the speakers of the quotations in one Doc."""

    def __init__(self, index: DocIndex) -> None:
        self._index = index
        self._quotations = find_quotations(index.text)
        self._speakers: dict[int, Source | None] = {}

    def _find_quotation_index(self, char_offset: int) -> int:
        """Return the index of the quotation that contains `char_offset`, or -1."""
        index = bisect_right(self._quotations, char_offset, key=_QUOTATION_START) - 1
        return index if index >= 0 and char_offset < self._quotations[index].end else -1

    def is_quoted(self, sentence: SentenceView, word_index: int) -> bool:
        """Return whether the word of `sentence` at `word_index` is inside a quotation."""
        return self._find_quotation_index(sentence.char_offset + sentence.starts[word_index]) >= 0

    def find_speaker(self, sentence: SentenceView, word_index: int) -> Source | None:
        """Return the speaker of the quotation that contains the word at `word_index`, or None."""
        index = self._find_quotation_index(sentence.char_offset + sentence.starts[word_index])
        return self._get_speaker(index) if index >= 0 else None

    def find_first_person(self, sentence: SentenceView, word_index: int) -> Source | None:
        """Return the speaker that the quoted *I* at `word_index` refers to, or None.

        It is unknown in a nested quotation: *"Tom said, 'I left,'" Ann said*.
        """
        offset = sentence.char_offset + sentence.starts[word_index]
        if (index := self._find_quotation_index(offset)) < 0:
            return None
        text, quotation = self._index.text, self._quotations[index]
        start = max(quotation.start, offset - _MAX_NESTED_CHARS)
        end = min(quotation.end - 1, offset + _MAX_NESTED_CHARS)
        nested = find_quotations(text[start:end].replace(text[quotation.start], " "))
        is_nested = any(inner.start <= offset - start < inner.end for inner in nested)
        return None if is_nested else self.find_speaker(sentence, word_index)

    def find_source(self, sentence: SentenceView, event: EventMention) -> Source | None:
        """Return the `source` of `event`, or else the speaker of the quotation that contains it."""
        if event.source:
            return sentence, event.source
        return self.find_speaker(sentence, event.word_index) if self._quotations else None

    def _get_speaker(self, index: int) -> Source | None:
        """Return the speaker of the quotation at `index`."""
        pending, speaker = [], None
        while index >= 0 and index not in self._speakers:
            pending.append(index)
            speaker, continues_previous = self._attribute_quotation(index)
            index = index - 1 if continues_previous else -1
        speaker = self._speakers.get(index, speaker)
        self._speakers |= dict.fromkeys(pending, speaker)
        return speaker

    def _get_tags(self, sentence: SentenceView) -> SpeechTags:
        return SpeechTags(sentence, partial(self.is_quoted, sentence))

    def _attribute_quotation(self, index: int) -> tuple[Source | None, bool]:
        """Return the speaker of the quotation at `index`, and whether it is the previous one's."""
        quotation = self._quotations[index]
        if speaker := self._find_signature(quotation):
            return speaker, False
        opening = self._index.find_phrase(quotation.start, quotation.start + 1)
        closing = self._index.find_phrase(quotation.end - 1, quotation.end)
        for sentence in dict.fromkeys(phrase.sentence for phrase in (closing, opening) if phrase):
            word_range = sentence.get_word_range(*quotation)
            if argument := self._get_tags(sentence).find_tag_speaker(*word_range):
                return (sentence, argument), False
        if speaker := self._find_bare_tag(quotation) or self._find_label(quotation):
            return speaker, False
        if opening is None:
            return None, False
        preceding_codes = opening.sentence.syntax.pos_codes[: opening.start]
        if not preceding_codes.strip(pos.PUNCTUATION):
            return self._find_previous_speaker(index)
        # "Ann called for an inquiry: 'We need the truth.'"
        is_introduced = opening.sentence.syntax.words[opening.start - 1] == ":"
        argument = self._get_tags(opening.sentence).find_main_person() if is_introduced else None
        return (opening.sentence, argument) if argument else None, False

    def _find_bare_tag(self, quotation: Quotation) -> Source | None:
        """Return the speaker in a tag that is a separate sentence: *"Stop!" Ann said.*"""
        text, end = self._index.text, quotation.end
        word = _WORD_CHARACTER.search(text, end, end + 3)
        if not word or "\n" in text[end : word.start()]:
            return None
        phrase = self._index.find_phrase(*word.span())
        if phrase is None or phrase.start:
            return None
        argument = self._get_tags(phrase.sentence).find_bare_tag_speaker()
        return (phrase.sentence, argument) if argument else None

    def _find_name_source(self, start_char: int, end_char: int) -> Source | None:
        """Return a range of the text as a source, if it is a name with an optional description."""
        words = split_words(self._index.text[start_char:end_char])
        phrase = self._index.find_phrase(start_char, end_char) if find_name_span(words) else None
        if phrase is None:
            return None
        sentence, start, end = phrase
        pos_codes = sentence.syntax.pos_codes
        end = start + len(pos_codes[start:end].rstrip(pos.PUNCTUATION))
        head_codes = pos_codes[start:end].partition(pos.COMMA)[0]
        if pos.PROPER_NOUN not in pos_codes[start:end] or set(head_codes) & set(pos.FINITE_VERBS):
            return None
        return sentence, build_speaker(start, end)

    def _find_signature(self, quotation: Quotation) -> Source | None:
        """Return the name after a quotation and a dash: *"We left." - Ann Lee*."""
        match = _SIGNATURE.match(self._index.text, quotation.end)
        if not match:
            return None
        first_word = self._index.find_phrase(match.start(1), match.start(1) + 1)
        if first_word is None:
            return None
        sentence = first_word.sentence
        sentence_end = sentence.char_offset + sentence.ends[-1]
        return self._find_name_source(match.start(1), min(match.end(1), sentence_end))

    def _find_label(self, quotation: Quotation) -> Source | None:
        """Return the name before a colon and a quotation: *Ann Lee: "We left."*"""
        text = self._index.text
        match = _LABEL.search(text, max(quotation.start - _MAX_LABEL_CHARS, 0), quotation.start)
        return self._find_name_source(*match.span(1)) if match else None

    def _find_previous_speaker(self, index: int) -> tuple[Source | None, bool]:
        """Attribute the quotation at `index`, which starts a sentence, by the previous sentence.

        The speaker is *Ann* in *"We left," Ann said. "It was late."* and in *Ann smiled. "I won."*
        The result is that of `_attribute_quotation`.
        """
        text, quotation = self._index.text, self._quotations[index]
        window_start = max(quotation.start - _MAX_GAP_CHARS, 0)
        end = window_start + len(text[window_start : quotation.start].rstrip())
        previous = self._index.find_phrase(end - 1, end) if end > window_start else None
        if previous is None:
            return None, False
        sentence = previous.sentence
        is_introduced = text[end - 1] == ":"
        is_same_paragraph = is_introduced or "\n" not in text[end : quotation.start]
        if self.is_quoted(sentence, previous.start):
            return None, is_same_paragraph
        tags = self._get_tags(sentence)
        argument = tags.find_main_speaker()
        if self.is_quoted(sentence, 0):
            if is_same_paragraph or (argument and self._is_same_turn(index, argument)):
                return None, True
            return None, False
        if argument is None and is_same_paragraph:
            is_personal = is_introduced or _FIRST_PERSON.search(text, *quotation)
            argument = tags.find_main_person() if is_personal else None
        elif argument and not is_same_paragraph and self._has_dialogue_cue(index, sentence):
            argument = None
        return (sentence, argument) if argument else None, False

    def _has_dialogue_cue(self, index: int, previous_sentence: SentenceView) -> bool:
        """Return whether the quotation at `index` may answer `previous_sentence`.

        It may after *Ann asked Tom why he left*, and after *Ann said, "You left."*
        """
        has_question = any(frame.roleset.startswith("ask.") for frame in previous_sentence.frames)
        ends_in_quotation = (
            index > 0 and self._quotations[index - 1].end > previous_sentence.char_offset
        )
        return has_question or (ends_in_quotation and self._is_dialogue(index))

    def _is_dialogue(self, index: int) -> bool:
        """Return whether the quotation at `index` or the one before it addresses a listener."""
        texts = (self._index.text[slice(*span)] for span in self._quotations[index - 1 : index + 1])
        return any(map(_DIALOGUE_CUE.search, texts))

    def _is_same_turn(self, index: int, previous_speaker: ArgumentSpan) -> bool:
        """Return whether the quotation at `index` continues the previous paragraph's quotation.

        In a news report it does. In a dialogue, whose turns are short and whose speakers are
        named by one word, a new paragraph marks a new speaker.
        """
        start, end = self._quotations[index]
        is_report = end - start >= _MIN_STATEMENT_CHARS or (
            previous_speaker.end - previous_speaker.start > 1
        )
        return is_report and not self._is_dialogue(index)


def get_speaker_finder(doclike: Doc | Span) -> SpeakerFinder:
    """Return the `SpeakerFinder` for the Doc of `doclike`."""
    return get_doc_index(doclike).get_component(SpeakerFinder)
