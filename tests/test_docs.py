"""Every example in the README and docs runs, and prints the output that the page shows."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import nullcontext
from doctest import ELLIPSIS, NORMALIZE_WHITESPACE, OutputChecker
from pathlib import Path

import pytest
import srsly

from spacy_srl.formats.corpus import read_documents
from tests.helpers import ROOT, import_or_skip

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CODE_BLOCK = re.compile(
    r"^```(\w*)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.DOTALL | re.MULTILINE
)
RELATIVE_LINK = re.compile(r"\]\((?!http)([^)#]+)#?([^)]*)\)")


def find_code_blocks(page, language):
    """Return the code and the expected output of each block of `language` in `page`."""
    blocks = CODE_BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(code, output) for tag, code, output in blocks if tag == language]


def parametrize_pages(language):
    pages = [page for page in PAGES if find_code_blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@parametrize_pages("python")
@pytest.mark.slow
def test_python_examples_print_documented_output(page, capsys):
    namespace = {"__name__": "example"}
    for code, expected in find_code_blocks(page, "python"):
        for module_name in re.findall(r"^import (pandas|pyarrow)", code, re.MULTILINE):
            import_or_skip(module_name)
        exec(code, namespace)
        stdout = capsys.readouterr().out
        if expected:
            assert stdout == expected
        else:
            assert bool(stdout) == ("print(" in code)


def run_bash(code):
    search_path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    cluster = nullcontext()
    if "$SCHEDULER" in code:
        cluster = import_or_skip("distributed").LocalCluster(
            n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        )
    with cluster:
        variables = {"PATH": search_path, "SCHEDULER": getattr(cluster, "scheduler_address", "")}
        command = ["bash", "-e", "-o", "pipefail", "-c", code]
        return subprocess.check_output(command, env=os.environ | variables, encoding="utf-8")


def contains_news_frames(path):
    """Return whether the output at `path` contains a frame of the example news articles."""
    if path.is_dir():
        table = import_or_skip("pyarrow.parquet").read_table(path)
        return "buy.01" in str(table["frames"].to_pylist())
    if path.suffix in (".csv", ".html"):
        return "buy.01" in path.read_text(encoding="utf-8")
    return "buy.01" in [frame.roleset for doc, _ in read_documents(path) for frame in doc._.srl]


@pytest.mark.skipif(sys.platform == "win32", reason="the examples are written for bash")
@parametrize_pages("bash")
@pytest.mark.slow
def test_shell_examples_print_documented_output_and_write_files(page):
    """In the documented output, `...` matches any text."""
    for code, expected in find_code_blocks(page, "bash"):
        stdout = run_bash(code)
        matches = OutputChecker().check_output(expected, stdout, ELLIPSIS | NORMALIZE_WHITESPACE)
        assert matches, stdout
        output_paths = re.findall(r"(?:--output|convert \S+) (\S+)", code)
        assert expected or output_paths
        assert [path for path in output_paths if not contains_news_frames(Path(path))] == []


@parametrize_pages("console")
def test_project_examples_use_defined_commands_and_variables(page):
    """CI runs the install commands, and tests/training runs the workflows on a tiny corpus."""
    project = srsly.read_yaml(ROOT / "project.yml")
    names = {*project["workflows"], *(command["name"] for command in project["commands"])}
    text = page.read_text(encoding="utf-8")
    assert set(re.findall(r"spacy project run ([\w-]+)", text)) <= names
    assert set(re.findall(r"--vars\.(\w+)", text)) <= project["vars"].keys()


def find_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve_to_files_and_anchors(page):
    for target, anchor in RELATIVE_LINK.findall(page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target
        if anchor:
            assert anchor in find_anchors(page.parent / target)


@pytest.mark.slow
def test_error_handler_example_runs_in_worker_processes():
    blocks = find_code_blocks(ROOT / "docs/scale.md", "python")
    (code,) = [code for code, _ in blocks if "set_error_handler" in code]
    Path("example.py").write_text(code, encoding="utf-8")
    program = (
        "from example import nlp; "
        "print([len(doc._.srl) for doc in nlp.pipe(['She left.'] * 2, n_process=2)])"
    )
    stdout = subprocess.check_output([sys.executable, "-c", program], text=True, timeout=240)
    assert stdout.splitlines()[-1] == "[1, 1]"
