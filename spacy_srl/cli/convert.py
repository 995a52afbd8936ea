"""The `spacy-srl convert` command."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_srl.cli.options import CorpusArgument, OverwriteOption
from spacy_srl.core.errors import SrlError
from spacy_srl.formats.corpus import read_documents, write_documents
from spacy_srl.jobs.checkpoint import lock_output


def convert(
    source: CorpusArgument,
    target: Annotated[
        Path,
        typer.Argument(
            help="Write to this file. Its extension selects the format: .conll, .jsonl, .json, "
            ".spacy, or .txt for brackets."
        ),
    ],
    overwrite: OverwriteOption = False,
) -> None:
    """Convert annotations, with their trees, between brackets, CoNLL, JSON Lines and .spacy.

    Example: spacy-srl convert ontonotes/train/ train.spacy
    """
    if source.is_dir() and target.resolve().is_relative_to(source.resolve()):
        raise SrlError(
            f"The target {target} is inside the source directory {source}, so it would be read "
            "too. Choose a target outside it."
        )
    with lock_output(target):
        if target.exists() and not overwrite:
            raise SrlError(
                f"{target} exists. Pass --overwrite to replace it, or choose another target."
            )
        write_documents(target, read_documents(source))
