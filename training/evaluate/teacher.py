"""Evaluate a trained network in float32, with gold predicates."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import srsly
import typer

from spacy_srl.core.batch import Batch, CandidateRow, Candidates, Parse, Predicates, Words
from spacy_srl.core.chart_decoding import MIN_CLAUSE_PROBABILITY
from spacy_srl.core.metrics import Scorer
from spacy_srl.core.propositions import LabeledSentence
from spacy_srl.core.trees import Tree, is_clause
from spacy_srl.learning.data.examples import PREDICATE_DTYPE, LabelVocabulary, TrainingExample
from spacy_srl.learning.data.factuality import read_factuality_sentences
from spacy_srl.learning.distillation.pseudo_labeling import open_network, pseudo_label_examples
from spacy_srl.learning.distillation.teacher import Teacher
from spacy_srl.learning.evaluation import format_f1, read_gold_sentences, score_batch
from spacy_srl.propbank.roles import PREDICATE_KINDS
from spacy_srl.stages.constraints import CONSTRAINTS
from spacy_srl.stages.ilp import IlpDecoder
from spacy_srl.stages.proposition_builder import add_propositions
from training.command import run_command


def _build_input_example(sentence: LabeledSentence) -> TrainingExample:
    """Build an example whose only labels mark the predicates of `sentence`."""
    example = TrainingExample.from_words(sentence.words)
    example = example._replace(predicates=np.zeros(0, PREDICATE_DTYPE))
    # The shape is [word_count, 1 + kind_count]. Column 0 is for words that are not predicates.
    example.kind_probabilities[:, 0] = 1
    predicate_indices = [proposition.predicate_index for proposition in sentence.propositions]
    example.kind_probabilities[predicate_indices] = np.eye(1 + len(PREDICATE_KINDS))[1]
    return example


def _build_parse(example: TrainingExample, labels: LabelVocabulary) -> Parse:
    """Build a parse that holds only the confident clauses of `example`."""
    clauses = [
        (start, end)
        for start, end, label_id, probability in example.constituents.tolist()
        if probability > MIN_CLAUSE_PROBABILITY and is_clause(labels.constituents[label_id])
    ]
    return Parse(Tree(example.words, [], []), clauses)


def _build_candidates(
    example: TrainingExample, labels: LabelVocabulary
) -> list[list[CandidateRow]]:
    """Return the candidate arguments of each predicate of `example`, sorted by span."""
    per_predicate: list[dict[tuple[int, int], dict[str, float]]] = [{} for _ in example.predicates]
    for predicate_index, start, end, role_id, probability in example.arguments.tolist():
        role_probabilities = per_predicate[predicate_index].setdefault((start, end), {})
        role_probabilities[labels.roles[role_id]] = round(probability, 4)
    return [[(*span, 1.0, by_span[span]) for span in sorted(by_span)] for by_span in per_predicate]


def predict_examples(teacher: Teacher, gold: Sequence[LabeledSentence]) -> list[TrainingExample]:
    """Return the soft labels of `teacher` for the predicates of `gold`."""
    return pseudo_label_examples(teacher, list(map(_build_input_example, gold)))


def score_examples(
    teacher: Teacher, examples: Sequence[TrainingExample], gold: Sequence[LabeledSentence]
) -> Scorer:
    """Decode the soft labels of `examples` with the ILP, and score them against `gold`."""
    labels, lexicon = teacher.labels, teacher.lexicon
    rolesets = ["", *lexicon.rolesets]
    predicates = [
        (sentence_index, word_index, "verb", 1.0, rolesets[roleset_id], None)
        for sentence_index, example in enumerate(examples)
        for word_index, roleset_id, *_ in example.predicates.tolist()
    ]
    batch = Batch(
        Words([example.words for example in examples]),
        parses=[_build_parse(example, labels) for example in examples],
        predicates=Predicates.from_rows(predicates),
        candidates=Candidates.from_rows(
            [rows for example in examples for rows in _build_candidates(example, labels)]
        ),
    )
    assignments = IlpDecoder(list(CONSTRAINTS.values()), lexicon.get_illegal_roles)(batch)
    return score_batch(gold, add_propositions(batch, assignments, lexicon, ()))


def compute_factuality_correlation(teacher: Teacher, path: Path) -> float:
    """Return Pearson's r between the predicted `happened` and the human ratings at `path`.

    The `teacher_weight` of `teacher` must be 1, so that the ratings do not affect the predictions.
    """
    examples = [sentence.to_example() for sentence in read_factuality_sentences(path)]
    gold = np.concatenate([example.factuality for example in examples])
    predicted = np.concatenate(
        [example.factuality for example in pseudo_label_examples(teacher, examples)]
    )
    is_rated = np.isfinite(gold)
    return round(float(np.corrcoef(gold[is_rated], predicted[is_rated])[0, 1]), 3)


def evaluate_teacher(
    corpus: Path,
    output: Path,
    network: str,
    split: Annotated[list[str] | None, typer.Option(help="Default: dev and test.")] = None,
) -> None:
    """Write the metrics of NETWORK on CORPUS to OUTPUT as JSON, and print them."""
    teacher = Teacher(open_network(network)[0], teacher_weight=1.0)
    metrics: dict[str, object] = {}
    for split_name in split or ("dev", "test"):
        for name in (f"ewt-{split_name}", *(["masc-dev"] if split_name == "dev" else [])):
            gold = read_gold_sentences(corpus / f"{name}.conll")
            scorer = score_examples(teacher, predict_examples(teacher, gold), gold)
            metrics[f"F1, {name}"] = format_f1(scorer.arguments)
            metrics[f"rolesets, {name}"] = round(100 * scorer.rolesets.total.precision, 2)
        if teacher.network.architecture.factuality_width:
            path = corpus / f"happened-{split_name}.jsonl"
            metrics[f"happened, {split_name}"] = compute_factuality_correlation(teacher, path)
    output.parent.mkdir(parents=True, exist_ok=True)
    srsly.write_json(output, metrics)
    print(srsly.yaml_dumps(metrics))


if __name__ == "__main__":
    run_command(evaluate_teacher)
