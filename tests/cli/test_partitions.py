"""Partitioned Parquet jobs, locally and on a Dask cluster."""

import os
import subprocess
import time
from pathlib import Path

import pytest

from spacy_srl import to_json
from tests.cli.helpers import LABEL_COMMAND, write_records
from tests.helpers import EXAMPLE, import_or_skip

pytestmark = pytest.mark.slow

pa, parquet = import_or_skip("pyarrow"), import_or_skip("pyarrow.parquet")


def test_label_batch_adds_frames_and_error_columns(nlp):
    from spacy_srl.arrow import label_batch, output_schema

    batch = pa.record_batch({"id": [1, 2, 3], "text": [EXAMPLE, None, "a" * 1_000_001]})
    labeled_batch = label_batch(batch)
    assert labeled_batch.schema == output_schema(batch.schema) == label_batch(batch[:0]).schema
    assert labeled_batch["frames"].to_pylist() == [to_json(nlp(EXAMPLE))["frames"], [], None]
    assert labeled_batch["error"].is_valid().to_pylist() == [False, False, True]
    labeled_batch = label_batch(batch, coref=True)
    assert labeled_batch.schema == output_schema(batch.schema, coref=True)
    assert labeled_batch["clusters"].is_valid().to_pylist() == [True, True, False]


def test_parquet_job_merges_input_formats_and_rewrites_missing_part(run_cli):
    parquet.write_table(
        pa.table({"id": [1, 2], "TEXT": [EXAMPLE] * 2}), "a.parquet", row_group_size=1
    )
    Path("b.jsonl").write_text('{"id": 3, "tags": ["x"], "text": "She left."}\nbad\n')
    arguments = ("label", "a.parquet", "b.jsonl", "-f", "parquet", "-o", "out")
    assert "b.jsonl:2" in run_cli(*arguments, exit_code=1).stderr
    table = parquet.read_table("out")
    assert table["id"].to_pylist() == [1, 2, 3, None]
    assert table["tags"].to_pylist()[2] == '["x"]'
    Path("out/part-00001.parquet").unlink()
    run_cli(*arguments, exit_code=1)
    assert parquet.read_table("out") == table


def test_dask_job_with_killed_worker_writes_each_record_once(tmp_path):
    def count_parts():
        return len(list(tmp_path.glob("out/part-*")))

    distributed = import_or_skip("distributed")
    write_records(tmp_path / "in.jsonl", range(960), EXAMPLE + " " * 600)
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster,
        distributed.Client(cluster) as client,
    ):
        worker_pid, _ = client.run(os.getpid).values()
        arguments = ["in.jsonl", "-o", "out", "--coref", "--scheduler", cluster.scheduler_address]
        with subprocess.Popen([*LABEL_COMMAND, *arguments], cwd=tmp_path) as process:
            while process.poll() is None and count_parts() < 3:
                time.sleep(0.01)
            import_or_skip("psutil").Process(worker_pid).kill()
            part_count_at_kill = count_parts()
            assert process.wait(240) == 0
    assert part_count_at_kill < count_parts()
    table = parquet.read_table(tmp_path / "out")
    assert sorted(table["id"].to_pylist()) == list(range(960))
    assert {frames[0]["roleset"] for frames in table["frames"].to_pylist()} == {"lend.01"}
    assert table["clusters"].null_count == 0
    assert not list(tmp_path.glob("out/.*"))
