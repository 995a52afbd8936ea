"""Evaluate `to_triples` and a dependency-parse baseline against model-annotated reference events.

Each row of `judged_events.tsv` identifies a paragraph by file name, line number and checksum. It
gives the character offsets of a verb and of the head words of its subject and object.
"""

import csv
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

import spacy
from spacy.tokens import Doc

from spacy_srl.core.errors import SrlError
from spacy_srl.formats.triples import to_triples
from spacy_srl.storage.user_data import compute_checksum
from training.command import run_command
from training.evaluate.parse_rules import PredictedEvent, extract_baseline_event

REFERENCE_PATH = Path(__file__).with_name("judged_events.tsv")
METRIC_NAMES = ("subject", "object", "negated", "status", "all four")
_TIMING_REPEAT_COUNT = 5


def read_references(path: Path) -> list[dict[str, str]]:
    """Read the tab-separated, model-labeled rows at `path`."""
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def read_paragraphs(directory: Path, references: Sequence[dict[str, str]]) -> list[str]:
    """Read the paragraph of each of `references` from `directory`, and verify its checksum."""
    names = {reference["file"] for reference in references}
    lines = {name: (directory / name).read_text(encoding="utf-8").split("\n") for name in names}
    paragraphs = []
    for reference in references:
        name, line_number = reference["file"], int(reference["line"])
        paragraph = lines[name][line_number - 1]
        checksum = f"{compute_checksum(paragraph):08x}"
        if checksum != reference["checksum"]:
            raise SrlError(
                f"Line {line_number} of {name} differs from the annotated text: its checksum is "
                f"{checksum}, expected {reference['checksum']}."
            )
        paragraphs.append(paragraph)
    return paragraphs


def _get_char_range(row: dict[str, Any], column: str) -> range | None:
    return range(row[f"{column}_start"], row[f"{column}_end"]) if row[column] else None


def _predict_with_triples(doc: Doc, char_offset: int) -> PredictedEvent | None:
    """Return the first triple of the word at `char_offset`."""
    word = doc.char_span(char_offset, char_offset + 1, alignment_mode="expand")
    for row in to_triples(word) if word else ():
        subject, object_ = _get_char_range(row, "subject"), _get_char_range(row, "object")
        return PredictedEvent(subject, object_, row["negated"], row["status"])
    return None


def _predict_with_baseline(doc: Doc, char_offset: int) -> PredictedEvent | None:
    """Return the baseline's event for the word at `char_offset`."""
    word = doc.char_span(char_offset, char_offset + 1, alignment_mode="expand")
    return extract_baseline_event(word[0]) if word else None


def _contains_gold_head(predicted: range | None, gold_heads: str) -> bool:
    """Return whether `predicted` contains one of the offsets in `gold_heads`.

    The offsets are separated by `|`. The value `-` means that no participant is also correct.
    """
    return any(
        predicted is None if head == "-" else predicted is not None and int(head) in predicted
        for head in gold_heads.split("|")
    )


def score_event(predicted: PredictedEvent | None, reference: dict[str, str]) -> list[bool]:
    """Return whether `predicted` is correct for each of `METRIC_NAMES`. None is never correct."""
    if predicted is None:
        return [False] * len(METRIC_NAMES)
    results = [
        _contains_gold_head(predicted.subject, reference["subject"]),
        _contains_gold_head(predicted.object, reference["object"]),
        predicted.negated == (reference["negated"] == "yes"),
        predicted.status == reference["status"],
    ]
    return [*results, all(results)]


def _measure_words_per_second(docs: Sequence[Doc]) -> float:
    """Return the median throughput of `to_triples` on `docs`."""
    durations = []
    for _ in range(_TIMING_REPEAT_COUNT):
        start_time = time.perf_counter()
        for doc in docs:
            to_triples(doc)
        durations.append(time.perf_counter() - start_time)
    return sum(map(len, docs)) / median(durations)


def evaluate_events(texts: Path, model: str = "neural") -> None:
    """TEXTS is the directory that contains news.txt, economy.txt and law.txt."""
    references = read_references(REFERENCE_PATH)
    paragraphs = read_paragraphs(texts, references)
    nlp = spacy.blank("en")
    nlp.add_pipe("srl", config={"model": model})
    labeled_docs = list(nlp.pipe(paragraphs))
    parsed_docs = list(spacy.load("en_core_web_sm").pipe(paragraphs))
    systems = {
        "to_triples": (labeled_docs, _predict_with_triples),
        "parse rules": (parsed_docs, _predict_with_baseline),
    }
    for system_name, (docs, predict_event) in systems.items():
        correct_counts = Counter[str]()
        for reference, doc in zip(references, docs, strict=True):
            results = score_event(predict_event(doc, int(reference["verb"])), reference)
            correct_counts.update(dict(zip(METRIC_NAMES, results, strict=True)))
        accuracies = (
            f"{name} {100 * correct_counts[name] / len(references):.1f}%" for name in METRIC_NAMES
        )
        print(system_name, *accuracies, sep="; ")
    for file_name in sorted({reference["file"] for reference in references}):
        docs = [
            doc
            for reference, doc in zip(references, labeled_docs, strict=True)
            if reference["file"] == file_name
        ]
        print(f"to_triples on {file_name}: {_measure_words_per_second(docs):,.0f} words a second")


if __name__ == "__main__":
    run_command(evaluate_events)
