"""The public `Summary` object, and the files that it writes."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from html import escape
from itertools import batched, chain
from pathlib import Path
from typing import Any, get_args

from spacy_srl.core.errors import SrlError
from spacy_srl.core.files import write_atomically
from spacy_srl.core.logging import make_printable
from spacy_srl.formats.rows import format_csv_rows
from spacy_srl.summary.aggregation import Corpus
from spacy_srl.summary.categories import DESCRIPTION_BY_CATEGORY, Category
from spacy_srl.summary.graphml import write_graphml
from spacy_srl.summary.page import render_page
from spacy_srl.summary.tables import TableName, build_table_query

type Row = dict[str, Any]

TABLE_NAMES: tuple[TableName, ...] = get_args(TableName.__value__)
TABLE_SUFFIXES = (".csv", ".tsv", ".parquet")
_OUTPUT_SUFFIXES = (".html", ".graphml", *TABLE_SUFFIXES)
_CSV_BATCH_ROW_COUNT = 10_000
_PRINTED_ROW_COUNT = 10


def validate_output_path(path: Path) -> None:
    """Raise `SrlError` unless a summary can be written to `path`."""
    if path.suffix.lower() not in _OUTPUT_SUFFIXES:
        raise SrlError(f"The output {path} must end in one of {', '.join(_OUTPUT_SUFFIXES)}.")
    if not path.parent.is_dir():
        raise SrlError(f"The directory of the output {path} does not exist.")
    if path.exists() and not path.is_file():
        raise SrlError(f"The output {path} is not a regular file.")


class Summary:
    """Who does what to whom in a corpus, as `summarize` returns it. Jupyter displays its page.

    Each table is a list of dicts with the most frequent first, which is computed on first use.
    The events are in a temporary directory, which is deleted with this object.

    Attributes:
        document_count: The number of documents that were read.
    """

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._database = corpus.database
        self.document_count = corpus.document_count

    def _build_query(self, table: TableName) -> str:
        if table not in TABLE_NAMES:
            raise SrlError(f"table must be one of {', '.join(TABLE_NAMES)}, not {table!r}.")
        return build_table_query(table, self._corpus.group_by)

    def iter_rows(self, table: TableName = "triples", limit: int | None = None) -> Iterator[Row]:
        """Stream the rows of a table, without holding them in memory.

        Args:
            table: The name of a table attribute, other than `categories`.
            limit: The maximum number of rows, or None for all.
        """
        query = self._build_query(table)
        return self._database.iter_rows(query if limit is None else f"{query} LIMIT {limit:d}")

    @cached_property
    def triples(self) -> list[Row]:
        """The facts, by `subject`, `lemma`, `object` and group."""
        return list(self.iter_rows("triples"))

    @cached_property
    def actors(self) -> list[Row]:
        """The actors, each with its counts and the `names` that were merged into it."""
        return list(self.iter_rows("actors"))

    @cached_property
    def actions(self) -> list[Row]:
        """The facts, by `subject`, `lemma` and group."""
        return list(self.iter_rows("actions"))

    @cached_property
    def objects(self) -> list[Row]:
        """The facts, by `lemma`, `object` and group."""
        return list(self.iter_rows("objects"))

    @cached_property
    def speech(self) -> list[Row]:
        """What is said, by `speaker`, `lemma`, `content` and group."""
        return list(self.iter_rows("speech"))

    @cached_property
    def non_facts(self) -> list[Row]:
        """The denied, refused, planned and unconfirmed events, by `status`, triple and group."""
        return list(self.iter_rows("non_facts"))

    @cached_property
    def categories(self) -> list[Row]:
        """The `count` and `description` of each `category`. Every event is in exactly one."""
        rows = self._database.iter_rows("SELECT category, count(*) AS n FROM events GROUP BY ALL")
        counts = {row["category"]: row["n"] for row in rows}
        return [
            {"category": category.value, "count": counts.get(category, 0), "description": text}
            for category, text in DESCRIPTION_BY_CATEGORY.items()
        ]

    @property
    def fact_count(self) -> int:
        """The number of facts, which is the sum of `count` in `triples`."""
        return sum(row["count"] for row in self.categories if row["category"] == Category.FACT)

    def _describe_counts(self) -> str:
        """Return one line with the number of documents, and of events in each category."""
        counts = [f"{row['category']} {row['count']:,}" for row in self.categories if row["count"]]
        noun = "document" if self.document_count == 1 else "documents"
        return f"{self.document_count:,} {noun}. Events: {', '.join(counts) or 'none'}."

    def to_html(self) -> str:
        """Return the source of the page, which is under 10 MB and needs no network."""
        return render_page(self._corpus, self.categories)

    def _write_csv(self, path: Path, table: TableName, delimiter: str) -> None:
        header = self._database.get_column_types(self._build_query(table))
        rows = chain[Iterable[object]](
            [header.keys()], (row.values() for row in self.iter_rows(table))
        )
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            for batch in batched(rows, _CSV_BATCH_ROW_COUNT, strict=False):
                file.write(format_csv_rows(batch, delimiter))

    def _write_graphml(self, path: Path) -> None:
        with path.open("w", encoding="utf-8") as file:
            write_graphml(
                file,
                self.iter_rows("actors"),
                self._database.get_column_types(self._build_query("actors")),
                self.iter_rows("triples"),
                self._database.get_column_types(self._build_query("triples")),
            )

    def write(self, path: str | Path, table: TableName = "triples") -> None:
        """Write the page, the graph or a table, according to the file extension.

        Args:
            path: A `.html`, `.graphml`, `.csv`, `.tsv` or `.parquet` file. It is overwritten.
            table: The table to write to a `.csv`, `.tsv` or `.parquet` file.

        Raises:
            SrlError: If the file extension or `table` is unknown.
            OSError: If `path` cannot be written.
        """
        path = Path(path)
        validate_output_path(path)
        with write_atomically(path) as temporary_path:
            match path.suffix.lower():
                case ".html":
                    temporary_path.write_text(self.to_html(), encoding="utf-8", newline="")
                case ".graphml":
                    self._write_graphml(temporary_path)
                case ".parquet":
                    self._database.write_parquet(self._build_query(table), temporary_path)
                case suffix:
                    self._write_csv(temporary_path, table, "\t" if suffix == ".tsv" else ",")

    def __str__(self) -> str:
        """Return the counts, the main actors and the most frequent facts, for a terminal."""
        lines = [self._describe_counts()]
        actors = self.iter_rows("actors", _PRINTED_ROW_COUNT)
        if actor_lines := [
            f"{row['subject_count']:7,} {row['speech_count']:7,}  {make_printable(row['actor'])}"
            for row in actors
            if row["subject_count"] + row["speech_count"]
        ]:
            lines += ["", "   does    says  actor", *actor_lines]
        query = f"{build_table_query('triples', None)} LIMIT {_PRINTED_ROW_COUNT}"
        if triple_lines := [
            f"{row['count']:7,}  "
            + make_printable(" | ".join(row[key] or "-" for key in ("subject", "lemma", "object")))
            for row in self._database.iter_rows(query)
        ]:
            lines += ["", "  count  subject | lemma | object", *triple_lines]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Summary of {self._describe_counts()}>"

    def _repr_html_(self) -> str:
        source = escape(self.to_html(), quote=False).replace("'", "&#39;")
        return (
            '<iframe title="Summary of the corpus" sandbox="allow-scripts" '
            f"style=\"width:100%;height:760px;border:0\" srcdoc='{source}'></iframe>"
        )
