"""Measure on the dev sets how each rule that corrects a teacher's labels changes their accuracy."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from spacy_srl.learning.data.factuality import read_factuality_sentences
from spacy_srl.learning.distillation.pseudo_labeling import open_network, pseudo_label_examples
from spacy_srl.learning.distillation.teacher import Teacher
from spacy_srl.learning.evaluation import read_gold_sentences
from training.command import run_command
from training.distillation.factuality_rules import iter_corrections
from training.distillation.implicit_subjects import add_implicit_subjects
from training.distillation.negated_governors import read_ratings
from training.evaluate.teacher import predict_examples, score_examples


def _report_subjects(teacher: Teacher, path: Path) -> None:
    """Print F1 on the gold file `path`, without and with the implicit subjects."""
    gold = read_gold_sentences(path)
    examples = predict_examples(teacher, gold)
    corrected = [
        add_implicit_subjects(example, teacher.labels, teacher.lexicon) for example in examples
    ]
    changed_count = sum(new is not old for new, old in zip(corrected, examples, strict=True))
    before, after = (
        100 * score_examples(teacher, predictions, gold).arguments.total.f1
        for predictions in (examples, corrected)
    )
    print(f"subjects, {path.stem}: {changed_count} sentences, F1 {before:.2f} -> {after:.2f}")


def _report_factuality(teacher: Teacher, path: Path) -> None:
    """Print the correlation with the ratings at `path`, without and with each factuality rule."""
    gold = [sentence.to_example() for sentence in read_factuality_sentences(path)]
    examples = pseudo_label_examples(teacher, gold)
    ratings, scores = (
        np.concatenate([example.factuality for example in group]) for group in (gold, examples)
    )
    is_rated = np.isfinite(ratings)
    offsets = np.cumsum([0, *(len(example.words) for example in examples)])
    offset_by_id = dict(zip(map(id, examples), offsets, strict=False))
    bounds_by_reason = defaultdict(list)
    corrections = iter_corrections(examples, read_ratings(path.parent))
    for example, word_index, reason, *bounds in corrections:
        bounds_by_reason[reason].append((offset_by_id[id(example)] + word_index, *bounds))
    for reason, rows in sorted(bounds_by_reason.items()):
        indices, minima, maxima = map(list, zip(*rows, strict=True))
        corrected = scores.copy()
        corrected[indices] = np.clip(scores[indices], minima, maxima)
        before, after = (
            np.corrcoef(ratings[is_rated], values[is_rated])[0, 1] for values in (scores, corrected)
        )
        print(f"{reason}: {is_rated[indices].sum()} events, r {before:.4f} -> {after:.4f}")


def evaluate_corrections(corpus_directory: Path, teacher_name: str) -> None:
    """Print the effect of each rule on the labels of TEACHER_NAME for the dev sets."""
    teacher = Teacher(open_network(teacher_name)[0], teacher_weight=1.0)
    for name in ("ewt-dev", "masc-dev"):
        _report_subjects(teacher, corpus_directory / f"{name}.conll")
    _report_factuality(teacher, corpus_directory / "happened-dev.jsonl")


if __name__ == "__main__":
    run_command(evaluate_corrections)
