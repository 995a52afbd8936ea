"""Evaluate `is_fact` against model-labeled rows of news.

Each row of `judged_facts.tsv` identifies a paragraph as those of `judged_events.tsv` do, and gives
the character offset of a predicate and whether the text presents it as a fact.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import spacy

from spacy_srl.formats.triples import to_triples
from training.command import run_command
from training.evaluate.events import read_paragraphs, read_references

REFERENCE_PATH = Path(__file__).with_name("judged_facts.tsv")
FILTERS: dict[str, Callable[[dict[str, Any]], bool]] = {
    "is_fact": lambda row: row["is_fact"],
    "happened > 0.5, not negated": lambda row: (row["happened"] or 0) > 0.5 and not row["negated"],
}


def evaluate_facts(texts: Path, model: str = "neural") -> None:
    """TEXTS is the directory that contains news.txt. A predicate without a row is not selected."""
    references = read_references(REFERENCE_PATH)
    nlp = spacy.blank("en")
    nlp.add_pipe("srl", config={"model": model})
    docs = nlp.pipe(read_paragraphs(texts, references))
    rows = [
        next((row for row in to_triples(doc) if row["start"] == int(reference["start"])), None)
        for reference, doc in zip(references, docs, strict=True)
    ]
    labels = [reference["is_fact"] == "yes" for reference in references]
    print(f"{len(rows)} rows, {sum(labels)} facts, {rows.count(None)} without an event")
    for name, is_selected in FILTERS.items():
        selected = [
            label for row, label in zip(rows, labels, strict=True) if row and is_selected(row)
        ]
        print(
            f"{name}: precision {sum(selected) / len(selected):.1%} of {len(selected)} rows, "
            f"recall {sum(selected) / sum(labels):.1%}"
        )


if __name__ == "__main__":
    run_command(evaluate_facts)
