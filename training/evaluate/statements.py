"""Evaluate `to_statements` and OpenIE 4's stored output on CaRB, and measure the speed cost."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from spacy_srl.formats.statements import to_statements
from training.command import run_command
from training.evaluate import carb

_TIMING_REPEAT_COUNT = 3


def _build_docs(nlp: Language, lines: Iterable[str]) -> list[Doc]:
    """Build a one-sentence Doc from each of `lines`, which CaRB has already tokenized."""
    return [
        Doc(nlp.vocab, words, sent_starts=[i == 0 for i in range(len(words))])
        for words in map(str.split, lines)
    ]


def build_extractions(doc: Doc) -> list[carb.BinaryExtraction]:
    """Convert the statements of `doc` to CaRB's binary form."""
    return [
        carb.build_extraction(row["relation"], [row["subject"], *row["arguments"]], row["score"])
        for row in to_statements(doc)
    ]


def _print_metrics(
    system_name: str, gold: carb.ExtractionsBySentence, predicted: carb.ExtractionsBySentence
) -> None:
    """Print the metrics of `predicted` at the best score threshold and without a threshold."""
    curve = carb.compute_curve(gold, predicted)
    points = {"best threshold": carb.select_best_point(curve), "all": curve[min(curve)]}
    for name, point in points.items():
        print(
            f"{system_name}, {name}: P {100 * point.precision:.1f}, "
            f"R {100 * point.recall:.1f}, F1 {100 * point.f1:.1f}"
        )


def _measure_relative_speed(nlp: Language, lines: Sequence[str], binary: bool) -> float:
    """Return the ratio of the CPU time of labeling `lines` to that with `to_statements` added."""
    start_time = time.process_time()
    docs = list(nlp.pipe(lines))
    labeling_seconds = time.process_time() - start_time
    for doc in docs:
        to_statements(doc, binary=binary)
    return labeling_seconds / (time.process_time() - start_time)


def evaluate_statements(directory: Path, split: str = "dev", model: str = "neural") -> None:
    """DIRECTORY is a clone of github.com/dair-iitd/CaRB. Tune on the dev split only."""
    lines = (directory / "data" / f"{split}.txt").read_text(encoding="utf-8").splitlines()
    gold = carb.read_gold(directory / "data" / "gold" / f"{split}.tsv")
    nlp = spacy.blank("en")
    nlp.add_pipe("srl", config={"model": model, "threads": 1})
    docs = nlp.pipe(_build_docs(nlp, lines))
    predicted = dict(zip(lines, map(build_extractions, docs), strict=True))
    _print_metrics("to_statements", gold, predicted)
    openie4_path = directory / "system_outputs" / split / "openie4_output.txt"
    if openie4_path.exists():
        _print_metrics("OpenIE 4", gold, carb.read_openie4(openie4_path))
    for binary in (False, True):
        ratios = [_measure_relative_speed(nlp, lines, binary) for _ in range(_TIMING_REPEAT_COUNT)]
        print(f"With to_statements({binary=}), labelling keeps {median(ratios):.0%} of its speed")


if __name__ == "__main__":
    run_command(evaluate_statements)
