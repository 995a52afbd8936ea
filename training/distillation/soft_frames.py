"""The frames of a pseudo-labeled example, for the rules that correct and sample examples."""

from collections import Counter, defaultdict
from typing import NamedTuple

from spacy_srl.core.propositions import LabeledSpan
from spacy_srl.learning.data.examples import LabelVocabulary, TrainingExample
from spacy_srl.propbank.lexicon import Lexicon

_SUBJECT_ROLES = ("ARG0", "ARG1", "ARG2")


class SoftFrame(NamedTuple):
    """A predicate and its candidate arguments, whose scores are probabilities."""

    predicate_index: int
    word_index: int
    roleset: str
    candidates: list[LabeledSpan]

    @property
    def arguments(self) -> list[LabeledSpan]:
        return [candidate for candidate in self.candidates if candidate.score > 0.5]

    def find_subject(self) -> LabeledSpan | None:
        """Return the lowest-numbered core argument that precedes the predicate, if any."""
        preceding = [
            argument
            for argument in self.arguments
            if argument.role in _SUBJECT_ROLES and argument.end <= self.word_index
        ]
        return min(preceding, key=lambda argument: argument.role, default=None)

    def has_overlapping_argument(self, span: LabeledSpan) -> bool:
        return any(
            argument.start < span.end and span.start < argument.end for argument in self.arguments
        )

    def select_role(self, subject: LabeledSpan, min_probability: float) -> str | None:
        """Return the likeliest unfilled role of `subject`, if it reaches `min_probability`."""
        filled_roles = {argument.role for argument in self.arguments}
        candidates = [
            candidate
            for candidate in self.candidates
            if (candidate.start, candidate.end) == (subject.start, subject.end)
            and candidate.role in _SUBJECT_ROLES
            and candidate.role not in filled_roles
        ]
        best = max(candidates, key=lambda candidate: candidate.score, default=None)
        return best.role if best and best.score >= min_probability else None


def build_frames(
    example: TrainingExample, labels: LabelVocabulary, lexicon: Lexicon
) -> dict[int, SoftFrame]:
    """Return the frames of `example` by word index, summing gold and teacher probabilities."""
    probabilities = defaultdict[int, Counter[tuple[int, int, str]]](Counter)
    for predicate_index, start, end, role_id, probability in example.arguments.tolist():
        probabilities[predicate_index][start, end, labels.roles[role_id]] += probability
    frames = {}
    for predicate_index, predicate in enumerate(example.predicates.tolist()):
        word_index, roleset_id, *_, is_frame_example = predicate
        if not is_frame_example:
            roleset = lexicon.rolesets[roleset_id - 1] if roleset_id else ""
            candidates = [
                LabeledSpan(*span, probability)
                for span, probability in probabilities[predicate_index].items()
            ]
            frames[word_index] = SoftFrame(predicate_index, word_index, roleset, candidates)
    return frames


def get_tags(example: TrainingExample, labels: LabelVocabulary) -> list[str]:
    """Return the part-of-speech tag of each word of `example`, or "" where it is unknown."""
    return [labels.tags[tag_id] if tag_id >= 0 else "" for tag_id in example.tag_ids.tolist()]
