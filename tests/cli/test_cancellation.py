"""Parquet jobs that are cancelled, lose a worker or find their output locked."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import nullcontext
from pathlib import Path

import pytest

from spacy_srl import SrlError
from spacy_srl.cli import label
from spacy_srl.jobs.checkpoint import lock_output
from spacy_srl.jobs.process_executor import open_process_pool
from tests.cli.helpers import LABEL_COMMAND, write_records
from tests.helpers import EXAMPLE, ROOT, import_or_skip

pytestmark = pytest.mark.slow

parquet = import_or_skip("pyarrow.parquet")
JOB_ARGUMENTS = ("label", "a.jsonl", "-o", "out.parquet", "--overwrite")


def read_output_ids():
    return parquet.read_table("out.parquet")["id"].to_pylist()


def cancel_after_first_part(run_cli, monkeypatch):
    """Run a job that is cancelled after one part. Return its pending (function, task) pairs."""
    pending_calls = []

    def map_first_task(function, tasks):
        first_task, *remaining_tasks = tasks
        yield function(first_task)
        pending_calls.extend((function, task) for task in remaining_tasks)
        if remaining_tasks:
            raise SrlError("Cancelled.")

    write_records("a.jsonl", range(4), " " * 60_000 + "Hi")
    with monkeypatch.context() as patch:
        patch.setattr(label, "open_executor", lambda *_: nullcontext(map_first_task))
        run_cli(*JOB_ARGUMENTS, exit_code=2)
    assert read_output_ids() == [0]
    return pending_calls


def test_late_task_of_cancelled_job_does_not_change_output(run_cli, monkeypatch):
    pending_calls = cancel_after_first_part(run_cli, monkeypatch)
    write_records("a.jsonl", [7])
    run_cli(*JOB_ARGUMENTS)
    for function, task in pending_calls:
        with pytest.raises(OSError):
            function(task)
    assert pending_calls and read_output_ids() == [7]


def test_overwrite_resumes_unfinished_job_and_restarts_finished_job(run_cli, monkeypatch):
    cancel_after_first_part(run_cli, monkeypatch)
    assert "Resuming with 1 of" in run_cli(*JOB_ARGUMENTS).stderr
    assert "Resuming" not in run_cli(*JOB_ARGUMENTS).stderr
    assert read_output_ids() == [0, 1, 2, 3]


def test_job_with_locked_output_or_missing_column_preserves_parts(run_cli):
    write_records("a.jsonl", [1])
    run_cli(*JOB_ARGUMENTS)
    with lock_output(Path("out.parquet")):
        assert "Another job" in run_cli(*JOB_ARGUMENTS, exit_code=2).stderr
    assert "no column" in run_cli(*JOB_ARGUMENTS, "--text-column", "body", exit_code=2).stderr
    assert read_output_ids() == [1]


@pytest.mark.parametrize("file_name", ["part-00000.parquet", "part-00000-c000.snappy.parquet"])
def test_overwrite_rejects_dataset_of_another_program(run_cli, file_name):
    write_records("a.jsonl", [1])
    path = Path("out.parquet", file_name)
    path.parent.mkdir()
    path.write_text("unchanged")
    assert file_name in run_cli(*JOB_ARGUMENTS, exit_code=2).stderr
    assert list(path.parent.iterdir()) == [path] and path.read_text() == "unchanged"


def test_overwrite_deletes_only_recorded_parts(run_cli):
    write_records("a.jsonl", range(2), " " * 60_000 + "Hi")
    run_cli(*JOB_ARGUMENTS)
    write_records("a.jsonl", [7])
    other_path = Path("out.parquet/part-00009.parquet")
    shutil.copy("out.parquet/part-00000.parquet", other_path)
    assert other_path.name in run_cli(*JOB_ARGUMENTS, exit_code=2).stderr
    assert read_output_ids() == [0, 1, 0]
    other_path = other_path.rename("out.parquet/part-00009-c000.parquet")
    assert other_path.name in run_cli(*JOB_ARGUMENTS).stderr
    assert read_output_ids() == [7, 0]


def test_job_does_not_resume_modified_part(run_cli, monkeypatch):
    cancel_after_first_part(run_cli, monkeypatch)
    path = Path("out.parquet/part-00000.parquet")
    parquet.write_table(parquet.read_table(path)[:0], path)
    assert "was modified" in run_cli(*JOB_ARGUMENTS[:-1], exit_code=2).stderr
    assert read_output_ids() == []


def test_overwrite_replaces_output_of_first_release(run_cli):
    shutil.copytree(ROOT / "tests/data/parquet-1", "out.parquet")
    Path("a.jsonl").write_text("")
    assert "was not replaced" in run_cli(*JOB_ARGUMENTS, exit_code=2).stderr
    write_records("a.jsonl", [77])
    run_cli(*JOB_ARGUMENTS)
    assert read_output_ids() == [77]


def test_process_pool_with_killed_worker_raises_srl_error():
    with pytest.raises(SrlError, match="worker was killed"), open_process_pool(1, 1) as map_tasks:
        list(map_tasks(os._exit, [9]))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_sigterm_stops_workers_and_removes_temporary_files(run_cli):
    psutil = import_or_skip("psutil")
    write_records("a.jsonl", range(20_000), EXAMPLE)
    with subprocess.Popen([*LABEL_COMMAND, *JOB_ARGUMENTS[1:], "-j", "2"]) as process:
        while process.poll() is None and not list(Path().glob("out.parquet/part-*")):
            time.sleep(0.01)
        children = psutil.Process(process.pid).children()
        workers = [child for child in children if "spawn_main" in str(child.cmdline())]
        process.terminate()
        assert process.wait(240) == 128 + signal.SIGTERM
    assert [worker.is_running() for worker in workers] == [False, False]
    assert not list(Path().glob("out.parquet/.*"))
    output_ids = read_output_ids()
    assert output_ids == list(range(len(output_ids)))
