"""Compute the metrics of docs/accuracy.md for a model directory."""

from collections import Counter
from collections.abc import Sequence
from itertools import batched
from pathlib import Path
from typing import Annotated, Any

import srsly
import typer
from spacy.language import Language
from spacy.tokens import Doc

from spacy_srl.core.batch import Batch
from spacy_srl.core.metrics import MatchCounts, index_arguments
from spacy_srl.core.propositions import LabeledSentence
from spacy_srl.engine.labeler import Labeler
from spacy_srl.engine.loading import Loader
from spacy_srl.engine.options import Options
from spacy_srl.evaluation.doc_metrics import copy_tokens, score_docs
from spacy_srl.formats.corpus import read_documents
from spacy_srl.jobs.pipeline import load_pipeline
from spacy_srl.learning.evaluation import (
    build_input_batch,
    filter_verb_propositions,
    format_f1,
    label_sentences,
    read_gold_sentences,
    score_batch,
    score_trees,
)
from spacy_srl.learning.export.model import export_network
from spacy_srl.learning.serialization import load_network
from training.command import run_command
from training.evaluate.happened import compute_factuality_metrics
from training.evaluate.robustness import VARIANTS, iter_perturbed_docs

_SCORE_THRESHOLDS = (0.0, 0.5, 0.7, 0.9, 0.95)
_EWT_SPLITS = ("ewt-dev", "ewt-test")
_PARSE_BATCH_SIZE = 200
_MIN_ROLE_COUNT = 50


def _score_raw_text(nlp: Language, gold: Sequence[Doc]) -> MatchCounts:
    return score_docs(gold, nlp.pipe(doc.text for doc in gold)).arguments


def _score_gold_tokens(nlp: Language, gold: Sequence[Doc]) -> MatchCounts:
    return score_docs(gold, nlp.pipe(copy_tokens(doc, nlp.vocab) for doc in gold)).arguments


def count_missed_arguments(gold: Sequence[LabeledSentence], batch: Batch) -> dict[str, int]:
    """Count the arguments of `gold` that `batch` lacks, by error type."""
    error_counts: Counter[str] = Counter()
    for sentence, propositions in zip(gold, batch.propositions, strict=True):
        predicted = index_arguments(propositions)
        missed = index_arguments(sentence.propositions).keys() - predicted.keys()
        for predicate_index, (role, gold_spans) in missed:
            # A discontinuous argument has several spans.
            alternatives = [spans for index, (_, spans) in predicted if index == predicate_index]
            start, end = gold_spans[0][0], gold_spans[-1][1]
            if gold_spans in alternatives:
                is_modifier = "ARGM" in role
                error_type = "role of a modifier" if is_modifier else "role of a numbered argument"
            elif any(spans[0][0] < end and start < spans[-1][1] for spans in alternatives):
                error_type = "boundary or attachment"
            else:
                error_type = "nothing there"
            error_counts[error_type] += 1
    return dict(error_counts.most_common())


def _compute_split_metrics(labeler: Labeler, gold: Sequence[LabeledSentence]) -> dict[str, Any]:
    """Compute the full set of sentence-level metrics of `labeler` on `gold`."""
    batch = label_sentences(labeler, gold)
    gold_predicates = score_batch(gold, batch)
    verbs_only = score_batch(filter_verb_propositions(gold), batch, only_gold_predicates=True)
    end_to_end = score_batch(gold, label_sentences(labeler, gold, use_gold_predicates=False))
    threshold_scores = {
        str(threshold): end_to_end.score_above_threshold(threshold)
        for threshold in _SCORE_THRESHOLDS
    }
    return {
        "F1, predicates given": format_f1(gold_predicates.arguments),
        "F1, verbs only": format_f1(verbs_only.arguments),
        "F1, end to end": format_f1(end_to_end.arguments),
        "predicate detection F1": format_f1(end_to_end.predicates),
        "roleset accuracy": format_f1(gold_predicates.rolesets),
        "parse F1": format_f1(score_trees(gold, [parse.tree for parse in batch.parses])),
        "calibration error, predicates given": round(
            gold_predicates.compute_calibration_error(), 4
        ),
        "calibration error, end to end": round(end_to_end.compute_calibration_error(), 4),
        "precision and recall by least score, end to end": {
            threshold: [round(100 * score.precision, 1), round(100 * score.recall, 1)]
            for threshold, score in threshold_scores.items()
        },
        "F1 by role": {
            role: round(100 * score.f1, 1)
            for role, score in gold_predicates.get_role_scores().items()
            if score.gold >= _MIN_ROLE_COUNT
        },
        "missed arguments": count_missed_arguments(gold, batch),
    }


def _add_pipeline_metrics(model: Path, corpus: Path, metrics: dict[str, Any]) -> None:
    """Add the F1 of the spaCy pipeline on raw documents and perturbed sentences to `metrics`."""
    nlp = load_pipeline({"model": str(model.resolve())})
    docs_by_split = {
        name: [doc for doc, _ in read_documents(corpus / f"{name}.spacy")] for name in _EWT_SPLITS
    }
    for name, docs in docs_by_split.items():
        metrics[name]["F1, raw documents"] = format_f1(_score_raw_text(nlp, docs))
    docs_by_variant = {
        variant: list(iter_perturbed_docs(docs_by_split["ewt-dev"], variant))
        for variant in VARIANTS
    }
    for input_type, score_input in (("raw", _score_raw_text), ("tokenised", _score_gold_tokens)):
        metrics["ewt-dev"][f"F1, {input_type} sentences"] = {
            variant: format_f1(score_input(nlp, docs)) for variant, docs in docs_by_variant.items()
        }


def _compute_argument_f1(labeler: Labeler, gold: Sequence[LabeledSentence]) -> str:
    return format_f1(score_batch(gold, label_sentences(labeler, gold)).arguments)


def _compute_parse_f1(labeler: Labeler, gold: Sequence[LabeledSentence]) -> str:
    trees = [
        parse.tree
        for sentences in batched(gold, _PARSE_BATCH_SIZE, strict=False)
        for parse in labeler(build_input_batch(sentences), ["parse"]).parses
    ]
    return format_f1(score_trees(gold, trees))


def evaluate_model(
    model: Path,
    corpus: Path,
    output: Path,
    trained: Annotated[
        Path | None, typer.Option(help="The model's trained network, to compare 32-bit weights.")
    ] = None,
    brief: Annotated[bool, typer.Option(help="Compute only F1 with gold predicates.")] = False,
) -> None:
    """Write the metrics of MODEL on CORPUS to OUTPUT as JSON, and print them."""
    labeler = Labeler(Options(model=str(model.resolve())))
    gold = {
        name: read_gold_sentences(corpus / f"{name}.conll") for name in (*_EWT_SPLITS, "masc-dev")
    }
    metrics: dict[str, Any] = {}
    for name, sentences in gold.items():
        if name in _EWT_SPLITS and not brief:
            metrics[name] = _compute_split_metrics(labeler, sentences)
        else:
            metrics[name] = {"F1, predicates given": _compute_argument_f1(labeler, sentences)}
    if not brief:
        craft = read_gold_sentences(corpus / "craft-dev.conll")
        metrics["craft-dev"] = {"parse F1": _compute_parse_f1(labeler, craft)}
        _add_pipeline_metrics(model, corpus, metrics)
        if labeler.system.model.archive.manifest["shape"].get("happened"):
            for name in ("happened-dev", "happened-test"):
                metrics[name] = compute_factuality_metrics(labeler, corpus / f"{name}.jsonl")
    if trained:
        loader = Loader({"./float": export_network(load_network(trained), [])})
        float_labeler = Labeler(Options(model="./float"), loader)
        for name in _EWT_SPLITS:
            metrics[name]["F1, 32-bit weights"] = _compute_argument_f1(float_labeler, gold[name])
    output.parent.mkdir(parents=True, exist_ok=True)
    srsly.write_json(output, metrics)
    print(srsly.yaml_dumps(metrics))


if __name__ == "__main__":
    run_command(evaluate_model)
