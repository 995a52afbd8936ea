"""The temporary DuckDB database that holds a corpus's events, within a fixed memory limit."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from compression import zstd
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import srsly

from spacy_srl.core.errors import SrlError

_MEMORY_LIMIT = "900MB"
"""Beyond this, DuckDB spills to the temporary directory."""
_MAX_THREAD_COUNT = 4
"""Each thread needs a share of `_MEMORY_LIMIT`."""
_FETCH_ROW_COUNT = 10_000

type RowWriter = Callable[[Mapping[str, Any]], object]


def _close_database(connection: duckdb.DuckDBPyConnection, directory: Path) -> None:
    connection.close()
    shutil.rmtree(directory)


@contextmanager
def _translate_io_errors() -> Iterator[None]:
    try:
        yield
    except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
        raise SrlError(
            f"The summary's database failed: {error}\nIts temporary files are in "
            f"{tempfile.gettempdir()}. Set TMPDIR to use another directory."
        ) from None


class Database:
    """A database in a private temporary directory, which is deleted with this object."""

    def __init__(self) -> None:
        self._directory = Path(tempfile.mkdtemp(prefix="spacy-srl-"))
        self._connection = duckdb.connect(
            self._directory / "summary.duckdb",
            config={
                "memory_limit": _MEMORY_LIMIT,
                "threads": min(os.process_cpu_count() or 1, _MAX_THREAD_COUNT),
                # DuckDB would otherwise download extensions into the home directory.
                "autoinstall_known_extensions": False,
            },
        )
        weakref.finalize(self, _close_database, self._connection, self._directory)
        self.execute("SET enable_progress_bar = false")

    def execute(self, sql: str, parameters: object = None) -> None:
        """Run the statements in `sql`."""
        with _translate_io_errors():
            self._connection.execute(sql, parameters)

    def run_script(self, name: str) -> None:
        """Run the file `name` of this package."""
        self.execute(Path(__file__).with_name(name).read_text(encoding="utf-8"))

    def iter_rows(self, sql: str, parameters: object = None) -> Iterator[dict[str, Any]]:
        """Yield the result of the query `sql`, which is streamed."""
        with _translate_io_errors(), self._connection.cursor() as cursor:
            cursor.execute("SET enable_progress_bar = false").execute(sql, parameters)
            columns = [description[0] for description in cursor.description]
            while rows := cursor.fetchmany(_FETCH_ROW_COUNT):
                yield from (dict(zip(columns, row, strict=True)) for row in rows)

    def get_column_types(self, sql: str) -> dict[str, str]:
        """Return the SQL type of each column of the query `sql`."""
        relation = self._connection.sql(sql)
        return dict(zip(relation.columns, map(str, relation.types), strict=True))

    def write_parquet(self, sql: str, path: Path) -> None:
        """Write the result of the query `sql` to the Parquet file `path`."""
        with _translate_io_errors():
            self._connection.sql(sql).write_parquet(str(path.absolute()), compression="zstd")

    @contextmanager
    def create_table(self, table: str, type_by_column: Mapping[str, str]) -> Iterator[RowWriter]:
        """Yield a function that appends a row to the new `table`, which exists after the block.

        The rows pass through a file, because DuckDB's documentation advises against bulk INSERTs.
        """
        path = self._directory / f"{table}.jsonl.zst"
        with zstd.open(path, "wt", level=1, encoding="ascii") as file:
            yield lambda row: file.write(srsly.json_dumps(row) + "\n")
        self.execute(
            f"CREATE TABLE {table} AS FROM read_json($path, columns = $columns, "
            "format = 'newline_delimited', hive_partitioning = false)",
            {"path": str(path), "columns": dict(type_by_column)},
        )
        path.unlink()

    def load_table(
        self, table: str, type_by_column: Mapping[str, str], rows: Iterable[Mapping[str, Any]]
    ) -> None:
        """Create `table` from `rows`."""
        with self.create_table(table, type_by_column) as write_row:
            for row in rows:
                write_row(row)
