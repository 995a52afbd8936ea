"""The CoNLL-2005 metric: an argument is correct if its role and all its spans match the gold."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from spacy_srl.core.propositions import LabeledSpan, Proposition
from spacy_srl.core.ragged import DoubleArray

_BOOTSTRAP_SAMPLE_COUNT = 1000

ArgumentKey = tuple[str, tuple[tuple[int, int], ...]]
"""An argument's role, and the start and end of each of its spans."""


class Score(NamedTuple):
    """The numbers of correct, predicted and gold items."""

    correct: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        return self.correct / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.correct / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(self.predicted + self.gold, 1)


def join_continuations(arguments: Sequence[LabeledSpan]) -> list[list[LabeledSpan]]:
    """Group `arguments` so that each `C-` span joins the latest argument with its role.

    As in `srl-eval.pl`, a `C-` span that has nothing to continue starts an argument of that role.
    """
    groups: list[list[LabeledSpan]] = []
    latest_group_by_role: dict[str, list[LabeledSpan]] = {}
    for argument in arguments:
        role = argument.role.removeprefix("C-")
        if role != argument.role and role in latest_group_by_role:
            latest_group_by_role[role].append(argument)
        else:
            latest_group_by_role[role] = [argument._replace(role=role)]
            groups.append(latest_group_by_role[role])
    return groups


def index_arguments(propositions: Iterable[Proposition]) -> dict[tuple[int, ArgumentKey], float]:
    """Map the predicate index and key of each argument to the score of its first span."""
    scores = {}
    for proposition in propositions:
        for spans in join_continuations(proposition.arguments):
            key = spans[0].role, tuple((span.start, span.end) for span in spans)
            scores[proposition.predicate_index, key] = spans[0].score
    return scores


def filter_by_gold_predicates(
    predicted: Iterable[Proposition], gold: Iterable[Proposition]
) -> list[Proposition]:
    """Return the `predicted` propositions whose predicate is also a predicate in `gold`."""
    gold_indices = {proposition.predicate_index for proposition in gold}
    return [proposition for proposition in predicted if proposition.predicate_index in gold_indices]


@dataclass
class MatchCounts:
    """Match counts per sentence, which is the unit that the bootstrap resamples."""

    sentence_scores: list[Score] = field(default_factory=list)

    def add_sentence(self, gold: Iterable[Hashable], predicted: Iterable[Hashable]) -> None:
        """Count the distinct `gold` and `predicted` items of one sentence, and their matches."""
        gold_items, predicted_items = set(gold), set(predicted)
        self.sentence_scores.append(
            Score(len(gold_items & predicted_items), len(predicted_items), len(gold_items))
        )

    @property
    def total(self) -> Score:
        """The counts summed over all sentences."""
        return Score(*np.array(self.sentence_scores, int).reshape(-1, 3).sum(0).tolist())

    def to_recall_counts(self) -> MatchCounts:
        """Return counts whose F1 equals the recall of these counts."""
        return MatchCounts(
            [Score(correct, gold, gold) for correct, _, gold in self.sentence_scores]
        )

    def _bootstrap_f1(self) -> DoubleArray:
        """Return the F1 of each bootstrap sample, of shape [_BOOTSTRAP_SAMPLE_COUNT]."""
        counts = np.array(self.sentence_scores or [Score(0, 0, 0)])
        # The fixed seed pairs the samples of any two instances with the same sentence count.
        rng = np.random.default_rng(0)
        totals = [
            counts[rng.integers(len(counts), size=len(counts))].sum(0)
            for _ in range(_BOOTSTRAP_SAMPLE_COUNT)
        ]
        correct, predicted, gold = np.array(totals).T
        f1_scores: DoubleArray = 2 * correct / np.maximum(predicted + gold, 1)
        return f1_scores

    def compute_interval(self, baseline: MatchCounts | None = None) -> tuple[float, float]:
        """Return the 95% bootstrap interval of F1, or of its paired difference from `baseline`."""
        f1_scores = self._bootstrap_f1() - (baseline._bootstrap_f1() if baseline else 0)
        lower_bound, upper_bound = np.percentile(f1_scores, [2.5, 97.5]).tolist()
        return lower_bound, upper_bound


@dataclass
class Scorer:
    """Accumulates argument, predicate, roleset and calibration metrics over sentences."""

    arguments: MatchCounts = field(default_factory=MatchCounts)
    predicates: MatchCounts = field(default_factory=MatchCounts)
    """Predicate detection, excluding auxiliaries."""
    rolesets: MatchCounts = field(default_factory=MatchCounts)
    """Rolesets of the predicates on both sides, excluding auxiliaries and unknown gold senses."""
    scored_predictions: list[tuple[float, bool]] = field(default_factory=list)
    """The score of each predicted argument, and whether it is correct."""
    _role_counts: Mapping[str, Counter[str]] = field(
        default_factory=lambda: {field_name: Counter() for field_name in Score._fields}
    )

    def add_sentence(self, gold: Sequence[Proposition], predicted: Sequence[Proposition]) -> None:
        """Count the `gold` and `predicted` propositions of one sentence."""
        self._add_arguments(gold, predicted)
        self._add_predicates(gold, predicted)

    def _add_arguments(self, gold: Sequence[Proposition], predicted: Sequence[Proposition]) -> None:
        gold_arguments, predicted_arguments = index_arguments(gold), index_arguments(predicted)
        self.arguments.add_sentence(gold_arguments, predicted_arguments)
        self.scored_predictions += [
            (score, key in gold_arguments) for key, score in predicted_arguments.items()
        ]
        for field_name, keys in (
            ("correct", gold_arguments.keys() & predicted_arguments.keys()),
            ("predicted", predicted_arguments.keys()),
            ("gold", gold_arguments.keys()),
        ):
            self._role_counts[field_name].update(role for _, (role, _) in keys)

    def _add_predicates(
        self, gold: Sequence[Proposition], predicted: Sequence[Proposition]
    ) -> None:
        gold_rolesets = {p.predicate_index: p.roleset for p in gold if p.kind != "auxiliary"}
        self.predicates.add_sentence(
            gold_rolesets, (p.predicate_index for p in predicted if p.kind != "auxiliary")
        )
        indices_with_sense = gold_rolesets.keys() & {p.predicate_index for p in gold if p.has_sense}
        matched = [p for p in predicted if p.predicate_index in indices_with_sense]
        self.rolesets.add_sentence(
            ((p.predicate_index, gold_rolesets[p.predicate_index]) for p in matched),
            ((p.predicate_index, p.roleset) for p in matched),
        )

    def get_role_scores(self) -> dict[str, Score]:
        """Return the argument counts of each role, in alphabetical order."""
        roles = sorted(self._role_counts["gold"] | self._role_counts["predicted"])
        return {
            role: Score(*(self._role_counts[field_name][role] for field_name in Score._fields))
            for role in roles
        }

    def compute_calibration_error(self, bin_count: int = 10) -> float:
        """Return the expected calibration error over `bin_count` bins of equal width."""
        scores, is_correct = np.array(self.scored_predictions, float).reshape(-1, 2).T
        bin_indices = np.minimum(scores * bin_count, bin_count - 1).astype(int)
        bin_errors = np.bincount(bin_indices, scores - is_correct, bin_count)
        return float(np.abs(bin_errors).sum() / max(len(scores), 1))

    def score_above_threshold(self, threshold: float) -> Score:
        """Return the argument counts without the predictions that score below `threshold`."""
        matches = [
            is_correct for score, is_correct in self.scored_predictions if score >= threshold
        ]
        return Score(sum(matches), len(matches), self.arguments.total.gold)

    def build_report(self) -> dict[str, object]:
        """Return all metrics as a JSON-serializable dict."""
        return {
            **_build_metrics(self.arguments.total),
            "f1_interval": self.arguments.compute_interval(),
            "predicate_f1": self.predicates.total.f1,
            "roleset_accuracy": self.rolesets.total.precision,
            "calibration_error": self.compute_calibration_error(),
            "roles": {
                role: _build_metrics(score) for role, score in self.get_role_scores().items()
            },
        }


def _build_metrics(score: Score) -> dict[str, float]:
    return {
        "precision": score.precision,
        "recall": score.recall,
        "f1": score.f1,
        "correct": score.correct,
        "predicted": score.predicted,
        "gold": score.gold,
    }
