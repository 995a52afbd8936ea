"""Rules that give a verb in an adjunct its implicit subject: that of the governing clause.

In "Ann paid before leaving", Ann is the subject of *leaving*. EWT annotates the subject of only
one such gerund in three, and omits a fifth of the subjects of participles and purpose infinitives.
A teacher therefore assigns all of them low probabilities.
"""

from collections.abc import Iterator

import numpy as np

from spacy_srl.core.propositions import LabeledSpan
from spacy_srl.learning.data.examples import ARGUMENT_DTYPE, LabelVocabulary, TrainingExample
from spacy_srl.propbank.lexicon import Lexicon
from spacy_srl.syntax.function_words import build_word_set
from training.distillation.soft_frames import SoftFrame, build_frames, get_tags

_ADJUNCT_ROLES = {f"ARGM-{kind}" for kind in ("ADV", "CAU", "COM", "MNR", "PRD", "PRP", "TMP")}
_GERUND_MARKERS = build_word_set(
    "after before besides by despite since upon when while whilst without"
)
_AUXILIARIES = build_word_set("be been being having")
_PREVERBAL_WORDS = (
    build_word_set("as for in instead of on order rather so than through to")
    | _GERUND_MARKERS
    | _AUXILIARIES
)
_MIN_AMBIGUOUS_PROBABILITY = 0.2
"""If the construction is ambiguous, the teacher must give the subject at least this probability."""
_MIN_UNAMBIGUOUS_PROBABILITY = 0.02
"""Otherwise, the teacher's probability only selects the role."""
_CORRECTED_PROBABILITY = 0.95


class _SubjectLinker:
    """Find the missing implicit subjects in one example."""

    def __init__(self, example: TrainingExample, labels: LabelVocabulary, lexicon: Lexicon) -> None:
        self.words = [word.lower() for word in example.words]
        self.tags = get_tags(example, labels)
        self.frames = build_frames(example, labels, lexicon)
        self.lexicon = lexicon

    def iter_links(self) -> Iterator[tuple[SoftFrame, LabeledSpan]]:
        """Yield each frame that lacks its governor's subject, with the argument to add."""
        for governor in self.frames.values():
            is_verb = self.tags[governor.word_index].startswith("VB")
            if is_verb and (subject := governor.find_subject()):
                for adjunct in governor.arguments:
                    if adjunct.role in _ADJUNCT_ROLES:
                        yield from self._iter_adjunct_links(adjunct, subject)

    def _iter_adjunct_links(
        self, adjunct: LabeledSpan, subject: LabeledSpan
    ) -> Iterator[tuple[SoftFrame, LabeledSpan]]:
        """Link `subject` to the main verb of `adjunct`, and to the verbs conjoined with it."""
        verb_index = self._find_main_verb(adjunct)
        if verb_index is None:
            return
        preceding_words = set(self.words[adjunct.start : verb_index])
        auxiliaries, tag = preceding_words & _AUXILIARIES, self.tags[verb_index]
        is_gerund = bool(preceding_words & _GERUND_MARKERS and (tag == "VBG" or auxiliaries))
        is_passive = tag == "VBN" and auxiliaries != {"having"}
        is_unambiguous = is_gerund and (subject.role == "ARG0" or is_passive)
        min_probability = (
            _MIN_UNAMBIGUOUS_PROBABILITY if is_unambiguous else _MIN_AMBIGUOUS_PROBABILITY
        )
        for word_index in [verb_index, *self._find_conjoined_verbs(verb_index, adjunct.end)]:
            frame = self.frames.get(word_index)
            if frame and not frame.find_subject() and not frame.has_overlapping_argument(subject):
                role = frame.select_role(subject, min_probability)
                if is_unambiguous and not role and word_index == verb_index:
                    role = self._get_default_role(frame, is_passive=is_passive)
                if role:
                    yield frame, subject._replace(role=role)

    def _find_main_verb(self, adjunct: LabeledSpan) -> int | None:
        """Return the index of the verb of `adjunct`: *seen* in "without having been seen".

        Return None if the adjunct has an explicit subject, as in "despite prices falling".
        """
        for index in range(adjunct.start, adjunct.end):
            word, tag = self.words[index], self.tags[index]
            if word not in _PREVERBAL_WORDS and tag != "RB":
                if tag in ("VB", "VBG", "VBN"):
                    return index
                follows_auxiliary = index > adjunct.start and self.words[index - 1] in _AUXILIARIES
                return index - 1 if follows_auxiliary else None
        return None

    def _find_conjoined_verbs(self, verb_index: int, end: int) -> list[int]:
        """Return the verbs before `end` that follow a conjunction and have the same tag."""
        return [
            index
            for index in range(verb_index + 2, end)
            if self.tags[index] == self.tags[verb_index] and self.tags[index - 1] == "CC"
        ]

    def _get_default_role(self, frame: SoftFrame, *, is_passive: bool) -> str | None:
        """Return the usual role of the subject of `frame`, or None if that role is filled."""
        role = "ARG0" if not is_passive and self.lexicon.has_agent(frame.roleset) else "ARG1"
        return None if any(argument.role == role for argument in frame.arguments) else role


def _add_argument(
    example: TrainingExample, predicate_index: int, argument: LabeledSpan, labels: LabelVocabulary
) -> TrainingExample:
    """Add `argument` to a predicate, replacing candidates that overlap it or have its role."""
    rows, role_id = example.arguments, labels.role_ids[argument.role]
    overlaps = (rows["start"] < argument.end) & (argument.start < rows["end"])
    has_same_role = rows["label_id"] == role_id
    conflicts = (rows["predicate_index"] == predicate_index) & (overlaps | has_same_role)
    new_row = (predicate_index, argument.start, argument.end, role_id, _CORRECTED_PROBABILITY)
    arguments = np.concatenate([rows[~conflicts], np.array([new_row], ARGUMENT_DTYPE)])
    return example._replace(arguments=arguments)


def add_implicit_subjects(
    example: TrainingExample, labels: LabelVocabulary, lexicon: Lexicon
) -> TrainingExample:
    """Add the missing implicit subjects to `example`. Return the same object if there are none."""
    for frame, subject in _SubjectLinker(example, labels, lexicon).iter_links():
        example = _add_argument(example, frame.predicate_index, subject, labels)
    return example
