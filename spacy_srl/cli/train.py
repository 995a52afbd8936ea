"""The `spacy-srl train` command."""

from enum import Enum
from pathlib import Path
from typing import Annotated, get_args

import typer

from spacy_srl.cli.options import OverwriteOption
from spacy_srl.learning.finetuning import train as finetuning

_LABELS_CHOICES = get_args(finetuning.LabelsOption)
LabelsChoice = Enum("LabelsChoice", {name: name for name in _LABELS_CHOICES})  # type: ignore[misc]


def train(
    annotations: Annotated[
        list[Path],
        typer.Argument(
            help="Read annotations from these files or directories, as brackets, CoNLL, JSON Lines "
            "or .spacy."
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="Write the new model to this directory.")
    ],
    dev: Annotated[
        Path | None,
        typer.Option(
            help="Evaluate on these annotations. By default, a fraction of the training data is "
            "held out."
        ),
    ] = None,
    model: Annotated[
        str,
        typer.Option(
            "--model",
            "-m",
            help="Start from this model: neural, a model directory, or a spaCy pipeline.",
        ),
    ] = "neural",
    labels: Annotated[
        LabelsChoice | None,
        typer.Option(
            help="Set which predicates the annotations cover. By default, this is inferred from "
            "their content."
        ),
    ] = None,
    passes: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="Train for this number of epochs. The default depends on the number of sentences.",
        ),
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Fine-tune a model on your own corrections or annotations.

    The command prints F1 before and after fine-tuning, and how much of the model's output on
    general text has changed. If it is interrupted, the same command resumes it. It needs the
    `train` extra.

    Example: spacy-srl train corrections.txt -o my-model
    """
    report = finetuning.train(
        annotations,
        output,
        dev=dev,
        model=model,
        labels=labels.value if labels else "auto",
        passes=passes,
        overwrite=overwrite,
    )
    typer.echo(report)
