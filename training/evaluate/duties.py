"""Compare the output of `examples/licence_duties.py` with model-labeled verdicts on its rows.

Each row of `judged_duties.tsv` gives a contract, the character offset of a predicate, the checksum
of the line that was judged, and the verdict. A line that has since changed is printed for review.
"""

import runpy
from collections import Counter
from pathlib import Path

import spacy

from spacy_srl.storage.user_data import compute_checksum
from training.command import run_command
from training.evaluate.events import read_references

REFERENCE_PATH = Path(__file__).with_name("judged_duties.tsv")
EXAMPLE_PATH = Path(__file__).parents[2] / "examples" / "licence_duties.py"


def evaluate_duties(contracts: Path, model: str = "neural") -> None:
    """CONTRACTS is the directory that contains the contracts 00.txt to 79.txt."""
    references = read_references(REFERENCE_PATH)
    find_duties = runpy.run_path(str(EXAMPLE_PATH))["find_duties"]
    nlp = spacy.blank("en")
    nlp.add_pipe("srl", config={"model": model})
    lines = {
        (file_name, duty.event.frame.predicate.idx): str(duty)
        for file_name in {reference["file"] for reference in references}
        for duty in find_duties(nlp((contracts / file_name).read_text(encoding="utf-8")))
    }
    counts = Counter[str]()
    for reference in references:
        line = lines.get((reference["file"], int(reference["start"])))
        if line is None:
            counts["missing"] += 1
        elif f"{compute_checksum(line):08x}" != reference["checksum"]:
            counts["changed"] += 1
            print(f"{reference['file']}:{reference['start']}: {line}")
        else:
            counts["correct" if reference["is_correct"] == "yes" else "incorrect"] += 1
    print(*(f"{count} {name}" for name, count in counts.most_common()), sep=", ")


if __name__ == "__main__":
    run_command(evaluate_duties)
