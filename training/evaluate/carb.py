"""The file formats and the word-overlap metric of the CaRB benchmark (Bhardwaj et al. 2019)."""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

_BE_FORMS = frozenset("be is am are was were been being".split())
_REPORTING_VERBS = ("said", "told", "added", "adds", "says")
"""If a gold relation contains one of these, its two arguments match in either order."""
_IGNORED_IN_KEY_PATTERN = re.compile(rf"-[LR][RSC]B-|[ {re.escape(string.punctuation)}]")
_CONTEXT_MARKER = "C: "


class BinaryExtraction(NamedTuple):
    """A tuple in the binary form that CaRB compares."""

    relation: str
    arguments: Sequence[str]
    """The subject, followed by the concatenation of the other arguments if there are any."""
    score: float = 1.0


class Metrics(NamedTuple):
    """Precision and recall, as fractions."""

    precision: float
    recall: float

    @property
    def f1(self) -> float:
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0


type ExtractionsBySentence = Mapping[str, Sequence[BinaryExtraction]]
_NO_MATCH = Metrics(0.0, 0.0)


def build_extraction(
    relation: str, arguments: Sequence[str], score: float = 1.0
) -> BinaryExtraction:
    """Build a binary extraction by concatenating all `arguments` after the first."""
    if len(arguments) > 1:
        arguments = [arguments[0], " ".join(arguments[1:])]
    return BinaryExtraction(relation, arguments, score)


def _read_rows(path: Path) -> list[list[str]]:
    return [line.strip().split("\t") for line in path.read_text(encoding="utf-8").splitlines()]


def read_gold(path: Path) -> ExtractionsBySentence:
    """Read the gold tuples at `path`, without context arguments such as an attribution."""
    extractions = defaultdict(list)
    for sentence, relation, *fields in _read_rows(path):
        arguments = [field for field in fields if _CONTEXT_MARKER not in field]
        extractions[sentence.strip()].append(build_extraction(relation, arguments))
    return extractions


def read_openie4(path: Path) -> ExtractionsBySentence:
    """Read the OpenIE 4 output at `path`, whose fields look like `Relation(sold,List([4, 8)))`.

    CaRB reads only the first two arguments.
    """
    extractions = defaultdict(list)
    for score, _, *fields, sentence in _read_rows(path):
        if all(fields):
            subject, relation, argument = (
                field.partition("(")[2].partition(",List(")[0] for field in fields
            )
            extraction = build_extraction(relation, [subject, argument], float(score))
            extractions[sentence].append(extraction)
    return extractions


def _count_shared_words(gold: str, predicted: str) -> int:
    return (Counter(gold.split()) & Counter(predicted.split())).total()


def _count_shared_relation_words(gold: str, predicted: str) -> int:
    """Count the shared words. An unmatched *be* in `predicted` matches any form of *be*."""
    has_unmatched_be = predicted.split().count("be") > gold.split().count("be")
    matches_be = has_unmatched_be and not _BE_FORMS.isdisjoint(gold.split())
    return _count_shared_words(gold, predicted) + matches_be


def _score_ordered_match(
    gold: BinaryExtraction, relation: str, arguments: Sequence[str]
) -> Metrics:
    """Score the predicted `relation` and `arguments` against `gold`, pairing arguments in order."""
    shared_count = _count_shared_relation_words(gold.relation, relation)
    if not shared_count or len(arguments) < len(gold.arguments):
        return _NO_MATCH
    arguments = arguments[: len(gold.arguments)]
    shared_count += sum(map(_count_shared_words, gold.arguments, arguments, strict=True))
    predicted_count = len(" ".join([relation, *arguments]).split())
    gold_count = len(" ".join([gold.relation, *gold.arguments]).split())
    return Metrics(shared_count / predicted_count, shared_count / gold_count)


def score_match(gold: BinaryExtraction, predicted: BinaryExtraction) -> Metrics:
    """Return the word precision and recall of `predicted` against `gold`, field by field."""
    orders = [predicted.arguments]
    if any(verb in gold.relation for verb in _REPORTING_VERBS):
        orders.append(predicted.arguments[::-1])
    return max(_score_ordered_match(gold, predicted.relation, arguments) for arguments in orders)


def _sum_matches(
    matches: Sequence[Sequence[Metrics]], selected_indices: Sequence[int]
) -> tuple[float, float]:
    """Sum the precision and the recall of the predictions at `selected_indices`.

    `matches` has shape [gold_count, predicted_count]. Precision pairs tuples one to one, greedily.
    Recall takes the best match of each gold tuple.
    """
    pairs = [
        (row[predicted_index].precision, gold_index, predicted_index)
        for gold_index, row in enumerate(matches)
        for predicted_index in selected_indices
    ]
    matched_gold, matched_predicted, precision_sum = set(), set(), 0.0
    for precision, gold_index, predicted_index in sorted(pairs, key=lambda pair: -pair[0]):
        if gold_index not in matched_gold and predicted_index not in matched_predicted:
            matched_gold.add(gold_index)
            matched_predicted.add(predicted_index)
            precision_sum += precision
    recall_sum = sum(max(row[index].recall for index in selected_indices) for row in matches)
    return precision_sum, recall_sum


def _normalize_keys(extractions: ExtractionsBySentence) -> ExtractionsBySentence:
    """Remove spaces and punctuation from the keys. As in CaRB, the last duplicate is kept."""
    return {_IGNORED_IN_KEY_PATTERN.sub("", key): value for key, value in extractions.items()}


def compute_curve(
    gold: ExtractionsBySentence, predicted: ExtractionsBySentence
) -> dict[float, Metrics]:
    """Return the metrics at each score threshold in `predicted`, from highest to lowest."""
    gold, predicted = _normalize_keys(gold), _normalize_keys(predicted)
    # For each threshold: the changes in the precision sum, recall sum and prediction count.
    deltas: dict[float, list[tuple[float, float, int]]] = defaultdict(list)
    for sentence, gold_tuples in gold.items():
        predictions = predicted.get(sentence, ())
        matches = [
            [score_match(gold_tuple, prediction) for prediction in predictions]
            for gold_tuple in gold_tuples
        ]
        previous = (0.0, 0.0, 0)
        scores = [prediction.score for prediction in predictions]
        for threshold in sorted(set(scores), reverse=True):
            selected_indices = [index for index, score in enumerate(scores) if score >= threshold]
            current = (*_sum_matches(matches, selected_indices), len(selected_indices))
            deltas[threshold].append(
                (current[0] - previous[0], current[1] - previous[1], current[2] - previous[2])
            )
            previous = current
    curve, gold_count = {}, sum(map(len, gold.values()))
    precision_sum, recall_sum, predicted_count = 0.0, 0.0, 0
    for threshold in sorted(deltas, reverse=True):
        for precision_delta, recall_delta, count_delta in deltas[threshold]:
            precision_sum += precision_delta
            recall_sum += recall_delta
            predicted_count += count_delta
        curve[threshold] = Metrics(precision_sum / predicted_count, recall_sum / gold_count)
    return curve


def select_best_point(curve: Mapping[float, Metrics]) -> Metrics:
    """Return the point of `curve` with the highest F1, which is what CaRB reports."""
    return max(curve.values(), key=lambda point: point.f1, default=_NO_MATCH)
