"""The `spacy-srl package` command."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_srl.cli.options import OverwriteOption
from spacy_srl.core.logging import make_printable
from spacy_srl.learning.export.wheel import build_wheel


def package(
    model: Annotated[str, typer.Argument(help="Package the model in this directory.")],
    name: Annotated[str, typer.Option(help="Name the package en_NAME.")] = "srl",
    output: Annotated[
        Path, typer.Option("--output", "-o", help="Write the wheel under this directory.")
    ] = Path("packages"),
    overwrite: OverwriteOption = False,
) -> None:
    """Build a wheel of a model, which spacy.load opens by name. This needs the `train` extra.

    Example: spacy-srl package my-model --name srl_bio
    """
    wheel_path = build_wheel(model, name, output, overwrite=overwrite)
    typer.echo(
        f'Install {make_printable(str(wheel_path))} with pip, and call spacy.load("en_{name}").'
    )
