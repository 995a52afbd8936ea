"""Punyakanok, Roth and Yih (2008), section 4: the stages in which a full parse matters."""

from dataclasses import replace
from typing import NamedTuple

from spacy_srl.core.batch import Candidates, Spans
from spacy_srl.core.metrics import MatchCounts
from spacy_srl.engine.labeler import STAGES
from spacy_srl.engine.loading import open_model, read_model_files
from spacy_srl.learning.evaluation import format_f1
from spacy_srl.ml.linear.model import FeatureModel
from spacy_srl.stages.candidate_pruning import PRUNING_RULES
from training.papers.experiments.markdown import (
    format_parity_finding,
    format_superiority_finding,
    format_table,
)
from training.papers.experiments.runner import GOLD_PARSER, ExperimentRunner

_SYSTEMS = {
    "Full, gold syntax": ("linear", GOLD_PARSER),
    "Shallow, gold syntax": ("shallow", GOLD_PARSER),
    "Full, predicted": ("linear", "neural"),
    "Shallow, predicted": ("shallow", "shallow"),
}
"""The model and the parser of each system."""
_PAPER_RESULTS = {
    "Role accuracy, boundaries known (Table 2)": (91.50, 90.75, 90.32, 89.71),
    "F1 after inference, boundaries known (Table 3)": (91.74, 91.31, 90.93, 90.69),
    "Identification F1 after gold pruning (Table 4)": (95.03, 92.68, 92.59, 90.29),
    "The same, threshold 0.1 (Table 5)": (93.84, 91.57, 91.75, 89.54),
    "F1 after gold pruning (Table 6)": (),
    "F1, whole system (Table 9)": (86.81, 75.31, 76.29, 71.06),
}
"""For each field of `_StageResults`, the paper's value for each of the `_SYSTEMS`."""


class _StageResults(NamedTuple):
    """The results of one system, in the order of `_PAPER_RESULTS`."""

    role_accuracy: MatchCounts
    with_gold_boundaries: MatchCounts
    identification: MatchCounts
    low_threshold_identification: MatchCounts
    with_gold_pruning: MatchCounts
    end_to_end: MatchCounts


def _load_feature_model(name: str) -> FeatureModel:
    """Load the bundled feature model `name`."""
    model = open_model(read_model_files(name))
    assert isinstance(model, FeatureModel)
    return model


def prune_candidates(runner: ExperimentRunner, model: str, parser: str, rule: str) -> Spans:
    """Return the spans that `model` proposes with the pruning `rule` on the trees of `parser`."""
    batch = runner.get_parsed_batch(parser)
    return _load_feature_model(model).propose_spans(batch, PRUNING_RULES[rule])


def _evaluate_stages(
    runner: ExperimentRunner, model: str, parser: str, gold_pruned_spans: Spans
) -> _StageResults:
    """Score each stage of `model` on the trees of `parser`.

    `gold_pruned_spans` are the candidates that pruning keeps on the gold trees.
    """
    gold_span_batch = runner.build_candidate_batch(parser, runner.get_gold_spans())
    classified = runner.run_stages(gold_span_batch, STAGES[2:3], model=model)
    # Every gold span is an argument, so the probabilities are renormalized without the null class.
    probabilities = classified.candidates.probabilities
    probabilities = probabilities / probabilities.sum(1, keepdims=True).clip(min=1e-9)
    renormalized = classified.replace_candidates(
        replace(classified.candidates, probabilities=probabilities)
    )

    parsed = runner.get_parsed_batch(parser)
    candidates = _load_feature_model(model).filter_spans(parsed, gold_pruned_spans)
    identified = parsed.replace_candidates(candidates)
    is_likely = candidates.scores > 0.5
    likely_candidates = Candidates(
        candidates.spans.select_rows(is_likely), candidates.scores[is_likely]
    )
    return _StageResults(
        role_accuracy=runner.score_candidates(classified, match_roles=True),
        with_gold_boundaries=runner.score_arguments(
            runner.run_stages(renormalized, STAGES[3:], model=model)
        ),
        identification=runner.score_candidates(identified.replace_candidates(likely_candidates)),
        low_threshold_identification=runner.score_candidates(identified),
        with_gold_pruning=runner.score_arguments(
            runner.run_stages(identified, STAGES[2:], model=model)
        ),
        end_to_end=runner.evaluate_system(parser, model=model),
    )


def compare_full_and_shallow_parsing(runner: ExperimentRunner) -> str:
    """Return the Markdown section that compares full and shallow parsing at each stage."""
    gold_pruned_spans = prune_candidates(runner, "linear", GOLD_PARSER, "xue-palmer")
    results = [
        _evaluate_stages(runner, model, parser, gold_pruned_spans)
        for model, parser in _SYSTEMS.values()
    ]
    rows = []
    for (stage, paper_values), *counts in zip(_PAPER_RESULTS.items(), *results, strict=True):
        rows.append([stage, *map(format_f1, counts)])
        if paper_values:
            rows.append(["*paper*", *(f"*{value:.2f}*" for value in paper_values)])
    full_gold, shallow_gold, full_predicted, shallow_predicted = results
    return (
        "## Full against shallow parsing, stage by stage\n\n"
        + format_table(["Stage", *_SYSTEMS], rows)
        + "\nThe paper's values for Table 6 are not shown.\n\n"
        + format_parity_finding(
            "With boundaries known and gold syntax, full and shallow parsing do about as well.",
            full_gold.with_gold_boundaries,
            shallow_gold.with_gold_boundaries,
        )
        + format_superiority_finding(
            "A full parse helps identification (gold syntax).",
            full_gold.identification,
            shallow_gold.identification,
        )
        + format_parity_finding(
            "Given gold pruning and predicted syntax, a full parse adds nothing.",
            full_predicted.with_gold_pruning,
            shallow_predicted.with_gold_pruning,
        )
        + format_superiority_finding(
            "Once each system prunes for itself, a full parse is better (gold syntax).",
            full_gold.end_to_end,
            shallow_gold.end_to_end,
        )
        + format_superiority_finding(
            "The same, on predicted syntax.",
            full_predicted.end_to_end,
            shallow_predicted.end_to_end,
        )
    )


def compare_pruning_rules(runner: ExperimentRunner) -> str:
    """Return the Markdown section on the precision and recall of each pruning rule."""
    settings = [
        ("Xue and Palmer", "linear", GOLD_PARSER, "xue-palmer", "25.94, 97.27"),
        ("Xue and Palmer", "linear", "neural", "xue-palmer", "22.79, 86.08"),
        ("Yi and Palmer", "linear", GOLD_PARSER, "yi-palmer", ""),
        ("Yi and Palmer", "linear", "neural", "yi-palmer", ""),
        ("Chart", "linear", "neural", "chart", ""),
        ("Start and end classifiers", "shallow", GOLD_PARSER, "xue-palmer", "29.58, 97.18"),
        ("Start and end classifiers", "shallow", "shallow", "xue-palmer", "24.68, 94.80"),
    ]
    rows = []
    for name, model, parser, rule, paper_values in settings:
        spans = prune_candidates(runner, model, parser, rule)
        counts = runner.score_candidates(runner.build_candidate_batch(parser, spans))
        syntax = "gold" if parser == GOLD_PARSER else "predicted"
        precision = f"{100 * counts.total.precision:.2f}"
        rows.append([name, syntax, precision, format_f1(counts.to_recall_counts()), paper_values])
    header = ["Rule", "Syntax", "Precision", "Recall", "Paper's precision and recall (Table 7)"]
    return "## Pruning\n\n" + format_table(header, rows)
