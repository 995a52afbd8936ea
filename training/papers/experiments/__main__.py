"""Repeat the papers' experiments, and write the results as a Markdown page."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from spacy_srl.learning.evaluation import filter_verb_propositions, read_gold_sentences
from training.command import run_command
from training.papers.experiments import argument_marks, inference, syntax
from training.papers.experiments.runner import ExperimentRunner

_TEXT_DIRECTORY = Path(__file__).parent


def run_experiments(
    corpus: Path,
    parsers: Path,
    page: Path,
    checkpoint: Annotated[
        Path | None, typer.Option(help="The benepar checkpoint of the literal pipeline.")
    ] = None,
) -> None:
    """Evaluate on the EWT test set in CORPUS, with the three parsers in PARSERS, and write PAGE."""
    gold_sentences = filter_verb_propositions(read_gold_sentences(corpus / "ewt-test.conll"))
    runner = ExperimentRunner(gold_sentences)
    plain_parser = (parsers / "plain").resolve()
    benepar_parser = checkpoint.resolve() if checkpoint and checkpoint.exists() else plain_parser
    experiments: list[Callable[[], str]] = [
        lambda: syntax.compare_full_and_shallow_parsing(runner),
        lambda: syntax.compare_pruning_rules(runner),
        lambda: inference.compare_constraint_groups(runner),
        lambda: inference.compare_joint_systems(runner, str(plain_parser)),
        lambda: argument_marks.compare_marked_parsers(runner, parsers.resolve()),
        lambda: argument_marks.evaluate_literal_pipeline(runner, str(benepar_parser)),
    ]
    introduction, departures = (
        (_TEXT_DIRECTORY / f"{name}.md").read_text(encoding="utf-8")
        for name in ("introduction", "departures")
    )
    sections = [run_experiment() for run_experiment in tqdm(experiments, "experiments")]
    page.write_text("\n".join([introduction, *sections, departures]), encoding="utf-8")


if __name__ == "__main__":
    run_command(run_experiments)
