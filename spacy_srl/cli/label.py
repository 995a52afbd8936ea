"""The `spacy-srl label` command."""

import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from spacy_srl.cli.options import (
    EncodingOption,
    FilesArgument,
    InputFormatOption,
    LinesOption,
    OptionalModelOption,
    OverwriteOption,
    ProcessesOption,
    QuotedOption,
    RelabelOption,
    TextColumnOption,
    ThreadsOption,
    build_pipeline_options,
    build_reader,
    resolve_input_paths,
)
from spacy_srl.cli.output_format import FORMATS, resolve_output_format
from spacy_srl.core.errors import SrlError
from spacy_srl.core.logging import log_message
from spacy_srl.jobs.checkpoint import compute_job_id
from spacy_srl.jobs.dask_executor import open_executor
from spacy_srl.jobs.output import OutputFormatter
from spacy_srl.jobs.pipeline import PipelineOptions, compute_fingerprint
from spacy_srl.jobs.stream import run_stream_job
from spacy_srl.jobs.uncertainty_sampling import select_uncertain_sentences
from spacy_srl.readers.dispatch import Reader, Source, validate_parquet_support
from spacy_srl.readers.file_discovery import find_sources, is_pipe, spool_pipes, validate_sources
from spacy_srl.readers.records import Record, build_text_record

OutputFormat = Enum("OutputFormat", {name: name for name in FORMATS})  # type: ignore[misc]


def label(
    files: FilesArgument = None,
    text: Annotated[
        list[str] | None,
        typer.Option("--text", "-t", help="Label this text. The option can be repeated."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="Write to this file, or to this directory for Parquet. The job can be resumed.",
        ),
    ] = None,
    format: Annotated[
        OutputFormat | None,
        typer.Option(
            "--format",
            "-f",
            help="Write this format. The default follows the extension of --output, or is text.",
        ),
    ] = None,
    input_format: InputFormatOption = None,
    text_column: TextColumnOption = "text",
    lines: LinesOption = False,
    encoding: EncodingOption = None,
    quoted: QuotedOption = None,
    model: OptionalModelOption = None,
    predicates: Annotated[
        str | None,
        typer.Option(help="Label these kinds of predicate. The default is verb,noun,adjective."),
    ] = None,
    relabel: RelabelOption = False,
    coref: Annotated[
        bool | None,
        typer.Option(
            "--coref/--no-coref",
            help="Set whether to resolve coreference. By default, it is resolved for triples and "
            "statements. JSON and Parquet store the clusters.",
            show_default=False,
        ),
    ] = None,
    trees: Annotated[
        bool, typer.Option("--trees", help="Add parse trees to the text, jsonl or html format.")
    ] = False,
    split: Annotated[
        bool,
        typer.Option(
            "--split", help="In triples, write a row for each conjunct of a subject or an object."
        ),
    ] = False,
    binary: Annotated[
        bool,
        typer.Option(
            "--binary", help="In statements, write minimal (subject, relation, object) triples."
        ),
    ] = False,
    least_sure: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="Write only the N sentences with the highest uncertainty."
        ),
    ] = None,
    processes: ProcessesOption = 1,
    threads: ThreadsOption = None,
    scheduler: Annotated[
        str | None,
        typer.Option(help="Run on the Dask scheduler at this address. The output is Parquet."),
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Label text with PropBank frames.

    The command reads plain text, JSON, CSV, Excel, Parquet and .spacy files, and copies ids and
    other columns to the output. If a job with --output is interrupted, the same command resumes it.

    The exit status is 0 if every record was labeled, 1 if some records were bad (each is reported,
    and the rest are written), and 2 if the job could not run or finish.

    Example: spacy-srl label articles/ -o events.csv
    """
    requested_format = format.value if format else "parquet" if scheduler else None
    output_format = resolve_output_format(requested_format, output)
    is_partitioned = output_format == "parquet" or bool(scheduler)
    if split and output_format != "triples":
        raise SrlError("--split needs --format triples, or an --output that ends in .csv or .tsv.")
    if binary and output_format != "statements":
        raise SrlError("--binary needs --format statements.")
    if least_sure and is_partitioned:
        raise SrlError("--least-sure cannot be combined with --scheduler or with Parquet output.")
    if text and output and output.exists() and not "".join(text).strip():
        raise SrlError("--text is empty, so --output was not replaced.")
    if text and files:
        raise SrlError("Pass either files or --text, not both.")
    if coref is None:
        coref = output_format in ("triples", "statements")
    reader = build_reader(
        input_format, text_column, encoding, lines=lines, quoted=quoted, coref=coref
    )
    sources = [] if text else find_sources(resolve_input_paths(files), reader, output)
    options = build_pipeline_options(
        model, threads, coref=coref, relabel=relabel, predicates=predicates
    )

    if is_partitioned:
        if output_format != "parquet" or not output or text or any(map(is_pipe, sources)):
            raise SrlError(
                "--scheduler and --format parquet need input files, and write Parquet to --output."
            )
        error_count = _write_partitions(
            sources,
            reader,
            options,
            output_directory=output,
            scheduler=scheduler,
            process_count=processes,
            overwrite=overwrite,
        )
    else:
        formatter = OutputFormatter(
            output_format,
            include_trees=trees,
            use_color=not output and sys.stdout.isatty() and not os.environ.get("NO_COLOR"),
            delimiter="\t" if output and output.suffix.lower() == ".tsv" else ",",
            split_conjuncts=split,
            is_binary=binary,
        )
        error_count = _write_stream(
            text or [],
            sources,
            reader,
            options,
            formatter,
            output_path=output,
            process_count=processes,
            sample_size=least_sure,
            overwrite=overwrite,
        )
    if error_count:
        noun = "records" if error_count > 1 else "record"
        typer.echo(f"{error_count} bad {noun}; the rest were labeled.", err=True)
        raise typer.Exit(1)


def _validate_input(
    sources: list[Source], reader: Reader, options: PipelineOptions, replaced_path: Path | None
) -> None:
    """Call `validate_sources`, and tell the user if the job starts with stored frames."""
    record = validate_sources(sources, reader, replaced_path)
    if record and record.is_labeled and not options.relabel:
        log_message("Reading the input's stored frames. Pass --relabel to label it again.")


def _write_stream(
    texts: list[str],
    sources: list[Source],
    reader: Reader,
    options: PipelineOptions,
    formatter: OutputFormatter,
    *,
    output_path: Path | None,
    process_count: int,
    sample_size: int | None,
    overwrite: bool,
) -> int:
    """Label `texts` and `sources` to one output stream, and return the number of bad records.

    If `sample_size` is set, only that many sentences are written, by uncertainty sampling.
    """
    is_resumable = output_path and not texts and not any(map(is_pipe, sources))
    # A first pass finds the columns of a table, or validates the input before output is replaced.
    needs_first_pass = formatter.is_tabular or (output_path and output_path.exists())

    def iter_records() -> Iterator[Record]:
        for text_number, text in enumerate(texts, 1):
            yield build_text_record(f"text {text_number}" if len(texts) > 1 else "", text, {})
        for source in sources:
            yield from reader.read_records(source)

    with spool_pipes(sources, reader, is_multipass=bool(needs_first_pass)) as sources:
        if sources and not any(map(is_pipe, sources)):
            _validate_input(sources, reader, options, output_path if overwrite else None)
        if formatter.is_tabular:
            input_columns = dict.fromkeys(
                name for record in iter_records() if not record.error for name in record.fields
            )
            formatter = replace(formatter, input_columns=list(input_columns))
        settings = (reader, compute_fingerprint(options), formatter, formatter.header, sample_size)
        input_paths = [source.path for source in sources]
        job_id = compute_job_id(settings, input_paths) if is_resumable else None
        records = iter_records()
        if sample_size:
            records = select_uncertain_sentences(records, options, sample_size, process_count)
            process_count = 1
        return run_stream_job(
            records,
            options,
            formatter,
            process_count=process_count,
            output_path=output_path,
            job_id=job_id,
            overwrite=overwrite,
        )


def _write_partitions(
    sources: list[Source],
    reader: Reader,
    options: PipelineOptions,
    *,
    output_directory: Path,
    scheduler: str | None,
    process_count: int,
    overwrite: bool,
) -> int:
    """Label `sources` to Parquet files, and return the number of bad records."""
    validate_parquet_support()
    from spacy_srl.jobs.partitions import PartitionJob, run_partition_job

    _validate_input(sources, reader, options, output_directory if overwrite else None)
    # Absolute paths do not depend on the working directory of a worker.
    sources = [Source(source.path.absolute(), str(source.path.resolve())) for source in sources]
    with open_executor(scheduler, process_count) as map_tasks:
        if scheduler:
            (fingerprint,) = map_tasks(compute_fingerprint, [options])
        else:
            fingerprint = compute_fingerprint(options)
        job_id = compute_job_id((reader, fingerprint), [source.path for source in sources])
        job = PartitionJob(reader, options, fingerprint)
        return run_partition_job(
            sources, output_directory, job, job_id, map_tasks, overwrite=overwrite
        )
