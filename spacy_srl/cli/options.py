"""Arguments and options that several commands share."""

import codecs
import sys
from enum import Enum
from pathlib import Path
from typing import Annotated, Any

import typer

from spacy_srl.core.errors import SrlError
from spacy_srl.engine.options import SHIPPED_MODELS
from spacy_srl.jobs.pipeline import PipelineOptions
from spacy_srl.readers.dispatch import INPUT_FORMAT_BY_SUFFIX, STDIN, Reader

_INPUT_FORMATS = INPUT_FORMAT_BY_SUFFIX.values()
InputFormat = Enum("InputFormat", {name: name for name in _INPUT_FORMATS})  # type: ignore[misc]
_MODEL_HELP = (
    "Use this model: neural, linear, shallow, joint, a model directory, or a spaCy pipeline with "
    "an srl component."
)

CorpusArgument = Annotated[
    Path,
    typer.Argument(
        help="Read annotations from this file or directory, as brackets, CoNLL, JSON Lines or "
        ".spacy."
    ),
]
FilesArgument = Annotated[
    list[Path] | None,
    typer.Argument(
        help="Read these files or directories. With none, or with -, read standard input.",
        show_default=False,
    ),
]
InputFormatOption = Annotated[
    InputFormat | None,
    typer.Option(help="Read this format. The default follows each file's extension, or is text."),
]
TextColumnOption = Annotated[
    str, typer.Option(help="Read the text from this column or JSON field.")
]
LinesOption = Annotated[
    bool,
    typer.Option(
        "--lines", help="Treat each line of plain text as a record, instead of each paragraph."
    ),
]
EncodingOption = Annotated[
    str | None,
    typer.Option(
        help="Decode the input with this encoding, such as cp1252. The default is UTF-8, or "
        "UTF-16 after a byte order mark."
    ),
]
QuotedOption = Annotated[
    bool | None,
    typer.Option(
        "--quoted/--no-quoted",
        help="Set whether quotation marks delimit the cells of a CSV or TSV file. By default, "
        "this is detected from the content.",
        show_default=False,
    ),
]
ModelOption = Annotated[str, typer.Option("--model", "-m", help=_MODEL_HELP)]
OptionalModelOption = Annotated[
    str | None,
    typer.Option(
        "--model", "-m", help=f"{_MODEL_HELP} The default is neural. It implies --relabel."
    ),
]
RelabelOption = Annotated[
    bool,
    typer.Option(
        "--relabel", help="Label the output of an earlier job again, ignoring its frames."
    ),
]
ProcessesOption = Annotated[
    int, typer.Option("--processes", "-j", min=1, help="Use this number of worker processes.")
]
ThreadsOption = Annotated[
    int | None, typer.Option(min=1, help="Use this number of threads in each process.")
]
OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Replace the output if it exists.")
]


def resolve_model_name(model: str) -> str:
    """Return `model`, as an absolute path if it is a directory, so that any worker can find it."""
    is_directory = model not in (*SHIPPED_MODELS, "joint") and Path(model).is_dir()
    return str(Path(model).resolve()) if is_directory else model


def resolve_input_paths(files: list[Path] | None) -> list[Path]:
    """Return `files`, or else standard input. Raise `SrlError` if that is a terminal."""
    if not files and sys.stdin.isatty():
        raise SrlError("There is no input. Pass files, or pipe text in. See --help.")
    return files or [STDIN]


def build_reader(
    input_format: InputFormat | None,
    text_column: str,
    encoding: str | None,
    *,
    lines: bool,
    quoted: bool | None,
    coref: bool,
) -> Reader:
    """Return the reader for these options. Raise `SrlError` if `encoding` is unknown."""
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise SrlError(
            f"--encoding {encoding!r} is unknown. Try utf-8, cp1252 or utf-16."
        ) from None
    return Reader(
        input_format=input_format and input_format.value,
        text_column=text_column,
        encoding=encoding,
        lines=lines,
        quoted=quoted,
        coref=coref,
    )


def build_pipeline_options(
    model: str | None,
    threads: int | None,
    *,
    coref: bool,
    relabel: bool,
    predicates: str | None = None,
) -> PipelineOptions:
    """Return the pipeline for these options. `model` and `predicates` each imply `relabel`."""
    config: dict[str, Any] = {"model": resolve_model_name(model or "neural")}
    if predicates:
        config["predicates"] = [kind.strip() for kind in predicates.split(",")]
    if threads:
        config["threads"] = threads
    return PipelineOptions(config, coref, relabel or bool(model or predicates))
