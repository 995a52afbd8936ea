"""The `spacy-srl summarize` command."""

from collections.abc import Iterable, Iterator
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
from spacy_srl.core.errors import SrlError
from spacy_srl.core.logging import log_message
from spacy_srl.jobs.sources import iter_records
from spacy_srl.jobs.stream import map_labeled_records
from spacy_srl.readers.records import Record
from spacy_srl.summary.aggregation import aggregate_records, reject_missing_columns
from spacy_srl.summary.aliases import Aliases, read_aliases
from spacy_srl.summary.extraction import ExtractedRecord, RecordExtractor
from spacy_srl.summary.result import TABLE_NAMES, TABLE_SUFFIXES, Summary, validate_output_path
from spacy_srl.summary.tables import TableName

Table = Enum("Table", {name: name for name in TABLE_NAMES})  # type: ignore[misc]


def summarize(
    files: FilesArgument = None,
    output: Annotated[
        list[Path] | None,
        typer.Option(
            "--output",
            "-o",
            help="Write a page (.html), a graph (.graphml) or a table (.csv, .tsv, .parquet). "
            "The option can be repeated.",
        ),
    ] = None,
    table: Annotated[
        list[Table] | None,
        typer.Option(
            help="Write this table instead of triples. With several table outputs, pass one "
            "for each, in the same order."
        ),
    ] = None,
    group_by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Divide the counts by the values of this column."),
    ] = None,
    aliases: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Merge or separate actors by this CSV file of name,actor rows."
        ),
    ] = None,
    coref: Annotated[
        bool, typer.Option(help="Resolve pronouns in each record that has no stored clusters.")
    ] = True,
    input_format: InputFormatOption = None,
    text_column: TextColumnOption = "text",
    lines: LinesOption = False,
    encoding: EncodingOption = None,
    quoted: QuotedOption = None,
    model: OptionalModelOption = None,
    relabel: RelabelOption = False,
    processes: ProcessesOption = 1,
    threads: ThreadsOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Count who does what to whom in a corpus.

    The command reads the same input as label. It also reads label's JSON Lines and Parquet output,
    without labeling it again. It prints the main counts.

    The exit status is 0 if every record was read, 1 if some records were bad (each is reported,
    and the rest are counted), and 2 if the job could not run or finish.

    Example: spacy-srl summarize news.jsonl --group-by year -o report.html
    """
    paths = resolve_input_paths(files)
    table_by_path = _assign_tables(output or [], [member.value for member in table or []])
    input_paths = {path.resolve() for path in (*paths, aliases) if path}
    for path in table_by_path:
        validate_output_path(path)
        if path.resolve() in input_paths:
            raise SrlError(f"--output {path} is also an input.")
        if path.exists() and not overwrite:
            raise SrlError(f"{path} already exists. Pass --overwrite to replace it.")
    reader = build_reader(
        input_format, text_column, encoding, lines=lines, quoted=quoted, coref=coref
    )
    extractor = RecordExtractor(group_by, Aliases(read_aliases(aliases) if aliases else {}))
    options = build_pipeline_options(model, threads, coref=coref, relabel=relabel)
    # Of the outputs, only a table could be mistaken for an input in an input directory.
    table_path = next(filter(_is_table_path, table_by_path), None)
    if all(path.is_file() or path.is_dir() for path in paths):
        _validate_columns(iter_records(paths, reader, table_path), extractor)
    error_count = 0

    def iter_extracted_records() -> Iterator[ExtractedRecord]:
        nonlocal error_count
        records, is_empty = iter_records(paths, reader, table_path), True
        for result, error in map_labeled_records(records, options, extractor, processes):
            if result is None:
                log_message(error)
                error_count += 1
            else:
                is_empty = False
                yield result
        if is_empty and error_count:
            raise SrlError("No record could be read.")

    corpus = aggregate_records(
        iter_extracted_records(),
        extractor,
        joins_paragraphs=not lines,
        show_progress=True,
    )
    summary = Summary(corpus)
    if not summary.fact_count:
        log_message("The corpus has no facts that name an actor, so the table of triples is empty.")
    for path, table_name in table_by_path.items():
        log_message(f"Writing {path}")
        summary.write(path, table_name)
    typer.echo(summary)
    if error_count:
        noun = "records" if error_count > 1 else "record"
        log_message(f"{error_count} bad {noun}; the rest were counted.")
        raise typer.Exit(1)


def _is_table_path(path: Path) -> bool:
    return path.suffix.lower() in TABLE_SUFFIXES


def _assign_tables(output_paths: list[Path], tables: list[TableName]) -> dict[Path, TableName]:
    """Return the table for each of `output_paths`. A page or a graph ignores its value."""
    table_paths = list(filter(_is_table_path, output_paths))
    if tables and len(tables) != len(table_paths):
        raise SrlError("Pass one --table for each --output that ends in .csv, .tsv or .parquet.")
    table_by_path = dict(zip(table_paths, tables, strict=False))
    return {path: table_by_path.get(path, "triples") for path in output_paths}


def _validate_columns(records: Iterable[Record], extractor: RecordExtractor) -> None:
    """Raise `SrlError` before any labeling if no valid record has a column of `extractor`."""
    missing_columns, has_records = extractor.columns, False
    for record in records if missing_columns else ():
        has_records |= not record.error
        missing_columns -= extractor.select_fields(record.fields).keys()
        if not missing_columns:
            return
    if has_records:
        reject_missing_columns(missing_columns)
