"""The `label` job that writes a directory of Parquet partitions, on a Dask cluster or locally.

Workers write only to a temporary directory that belongs to one run. The run that holds the output
lock moves each finished partition to the output directory, under a name that depends only on the
input. Each record is therefore written exactly once, even if a task runs twice, is killed midway
or outlives its job.
"""

import re
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet
from tqdm import tqdm

from spacy_srl.core.errors import SrlError
from spacy_srl.core.files import list_files, write_atomically
from spacy_srl.core.logging import log_message
from spacy_srl.jobs.arrow import add_output_columns
from spacy_srl.jobs.checkpoint import load_job_state, lock_output, read_job_state, save_job_state
from spacy_srl.jobs.labeling import label_records
from spacy_srl.jobs.part_manifest import PartManifest
from spacy_srl.jobs.pipeline import PipelineOptions, compute_fingerprint
from spacy_srl.jobs.process_executor import MapFunction
from spacy_srl.jobs.schema_inference import ColumnType, find_common_type
from spacy_srl.jobs.sharding import Shard, read_shard, write_shards
from spacy_srl.readers.dispatch import Reader, Source
from spacy_srl.readers.file_discovery import log_paths
from spacy_srl.readers.output_detection import JOB_FILE_NAME, PART_NAME
from spacy_srl.readers.records import Record

_TEMPORARY_DIRECTORY_PREFIX = ".run-"
_TEMPORARY_DIRECTORY_NAME = re.compile(re.escape(_TEMPORARY_DIRECTORY_PREFIX) + "[0-9a-f]{32}")


@dataclass(frozen=True)
class PartitionJob:
    """The settings that are sent to each worker. The methods are the tasks that workers run."""

    reader: Reader
    options: PipelineOptions
    fingerprint: str
    """The result of `compute_fingerprint`, which must be the same in every worker."""

    def shard_source(self, task: tuple[Source, Path]) -> list[Shard]:
        """Split a source into shards. `task` is the source and the path prefix of its shards."""
        source, path_prefix = task
        return write_shards(source, self.reader, path_prefix)

    def label_shard(self, schema: pa.Schema, has_clusters: bool, task: tuple[Path, str]) -> str:
        """Label a shard, write its partition in the same directory, and return the file name.

        `schema` has the input columns of all shards, and `has_clusters` is whether any of them has
        stored clusters. `task` is the path of the shard and the file name of the partition.
        """
        shard_path, partition_name = task
        if compute_fingerprint(self.options) != self.fingerprint:
            raise SrlError("The workers differ in their model or their version of spacy-srl.")
        batch, records = read_shard(shard_path, schema, self.reader.text_column)

        def iter_until_cancelled() -> Iterator[Record]:
            for record in records:
                # A job deletes its shards when it stops.
                if not shard_path.exists():
                    raise SrlError("The job was stopped.")
                yield record

        labeled_batch = add_output_columns(
            batch,
            label_records(iter_until_cancelled(), self.options),
            self.reader.text_column,
            include_clusters=has_clusters or self.options.coref,
        )
        with write_atomically(shard_path.with_name(partition_name)) as temporary_path:
            parquet.write_table(pa.table(labeled_batch), temporary_path)
        return partition_name


def _infer_schema(shards: Sequence[Shard]) -> pa.Schema:
    """Return a schema that represents every column of every one of `shards`."""
    types_by_column: dict[str, set[ColumnType]] = {}
    for shard in shards:
        for name, column_type in shard.column_types.items():
            types_by_column.setdefault(name, set()).add(column_type)
    return pa.schema((name, find_common_type(types)) for name, types in types_by_column.items())


@contextmanager
def _create_temporary_directory(output_directory: Path) -> Iterator[Path]:
    """Yield a new hidden directory in `output_directory`, after deleting those of killed runs."""

    def delete_temporary_directories() -> None:
        for directory in output_directory.iterdir():
            if _TEMPORARY_DIRECTORY_NAME.fullmatch(directory.name):
                shutil.rmtree(directory, ignore_errors=True)

    delete_temporary_directories()
    temporary_directory = output_directory / f"{_TEMPORARY_DIRECTORY_PREFIX}{uuid.uuid4().hex}"
    temporary_directory.mkdir()
    try:
        yield temporary_directory
    finally:
        delete_temporary_directories()


def _prepare_output_directory(directory: Path, job_id: str, *, overwrite: bool) -> None:
    """Delete stale partitions from `directory`, and record that `job_id` is in progress.

    Partitions of the same `job_id` are kept, unless that job finished and `overwrite` is true.
    A file that spacy-srl did not write is never deleted or replaced.
    """
    state_path, manifest = directory / JOB_FILE_NAME, PartManifest(directory)
    previous_state = read_job_state(state_path)
    tables = [path for path in list_files(directory).files if path.suffix.lower() == ".parquet"]
    if "job" not in previous_state and (tables or state_path.exists()):
        raise SrlError(
            f"{directory} contains {[*tables, state_path][0].name}, which spacy-srl did not write. "
            "Choose another --output."
        )
    is_empty = all(path.name.startswith(".") for path in directory.iterdir())
    state = load_job_state(state_path, job_id, directory, overwrite=overwrite or is_empty)
    if previous_state.get("version") == 1:
        manifest.add_legacy_parts()
    manifest.verify_parts()
    if not state or (overwrite and state.get("finished")):
        save_job_state(state_path, None)
        manifest.delete_parts()
    save_job_state(state_path, job_id, finished=False)
    other_tables = [
        path for path in tables if path.parent != directory or not PART_NAME.fullmatch(path.name)
    ]
    log_paths("Kept", other_tables, "not from spacy-srl, but other programs read it with the parts")


def _log_partition_errors(partition_path: Path) -> int:
    """Log each value in the `error` column of `partition_path`, and return their count."""
    with parquet.ParquetFile(partition_path) as file:
        errors = file.read(["error"]).column(0).drop_null().to_pylist()
    for error in errors:
        log_message(error)
    return len(errors)


def _shard_sources(
    sources: Sequence[Source], job: PartitionJob, directory: Path, map_tasks: MapFunction
) -> list[Shard]:
    """Write the shards of `sources` to `directory`, and return them in input order."""
    path_prefixes = (directory / f"{index:09}" for index in range(len(sources)))
    results = map_tasks(job.shard_source, zip(sources, path_prefixes, strict=True))
    shards_by_source = sorted(filter(None, results), key=lambda shards: shards[0].path)
    return [shard for shards in shards_by_source for shard in shards]


def run_partition_job(
    sources: Sequence[Source],
    output_directory: Path,
    job: PartitionJob,
    job_id: str,
    map_tasks: MapFunction,
    *,
    overwrite: bool,
) -> int:
    """Write the partitions that `output_directory` lacks, and return the number of bad records."""
    if output_directory.is_file():
        raise SrlError(f"Parquet is written to a directory, but {output_directory} is a file.")
    output_directory.mkdir(parents=True, exist_ok=True)
    with (
        lock_output(output_directory),
        _create_temporary_directory(output_directory.resolve()) as temporary_directory,
    ):
        _prepare_output_directory(output_directory, job_id, overwrite=overwrite)
        # All partitions must have the same schema, so sharding finishes before labeling starts.
        shards = _shard_sources(sources, job, temporary_directory, map_tasks)
        digit_count = max(5, len(str(len(shards))))
        names = [f"part-{index:0{digit_count}}.parquet" for index in range(len(shards))]
        tasks = [
            (shard.path, name)
            for shard, name in zip(shards, names, strict=True)
            if not (output_directory / name).exists()
        ]
        has_clusters = any(shard.has_clusters for shard in shards)
        label_shard = partial(job.label_shard, _infer_schema(shards), has_clusters)
        written_names = map_tasks(label_shard, tasks)
        existing_count = len(names) - len(tasks)
        if existing_count:
            log_message(f"Resuming with {existing_count} of {len(names)} parts written.")
        for name in tqdm(
            written_names, initial=existing_count, total=len(names), unit=" parts", disable=None
        ):
            PartManifest(output_directory).add_part(temporary_directory / name)
        save_job_state(output_directory / JOB_FILE_NAME, job_id, finished=True)
        return sum(_log_partition_errors(output_directory / name) for name in names)
