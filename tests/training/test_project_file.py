"""project.yml, as weasel parses it."""

import re
import subprocess
import sys

import pytest
import srsly
from weasel.cli.assets import convert_asset_url
from weasel.util import commands, load_project_config

from tests.helpers import ROOT
from training.command import strip_quotes
from training.corpora.verify import MEMBER_PATTERNS

RAW_PROJECT = srsly.read_yaml(ROOT / "project.yml")
PATH_PREFIX = "Ann's "
"""Starts the value of every variable, so that each path needs quoting."""
PATH_VARIABLES = RAW_PROJECT["vars"].keys() - {"workers"}
PROJECT = load_project_config(
    ROOT, overrides={f"vars.{name}": PATH_PREFIX + name for name in PATH_VARIABLES}
)
STEPS = {step["name"]: step for step in PROJECT["commands"]}


def split_command(line, *, is_windows):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(commands, "is_windows", is_windows)
        return commands.split_command(line)


def find_path_arguments(step):
    arguments = [part for line in step["script"] for part in split_command(line, is_windows=False)]
    return [argument for argument in arguments if argument.startswith(PATH_PREFIX)]


def test_assets_are_pinned_urls_of_verified_archives():
    expected = [f"assets/{name}.tar.gz" for name in MEMBER_PATTERNS]
    assert [asset["dest"] for asset in PROJECT["assets"]] == expected
    for asset in PROJECT["assets"]:
        url = convert_asset_url(asset["url"])
        assert re.fullmatch(r"https://codeload\.github\.com/[^/]+/[^/]+/tar\.gz/\w{40}", url)


@pytest.mark.parametrize("step_name", STEPS)
def test_step_gets_same_arguments_on_windows(step_name):
    assert find_path_arguments(STEPS[step_name])
    for line in STEPS[step_name]["script"]:
        windows_arguments = list(map(strip_quotes, split_command(line, is_windows=True)))
        assert windows_arguments == split_command(line, is_windows=False)


def test_step_accepts_quoted_windows_arguments():
    _, *arguments = split_command(STEPS["verify"]["script"][0], is_windows=True)
    result = subprocess.run([sys.executable, *arguments, "--pin"], cwd=ROOT, capture_output=True)
    assert b"Error: Ann's archives has no propbank-release" in result.stderr


@pytest.mark.parametrize("raw_step", RAW_PROJECT["commands"], ids=lambda step: step["name"])
def test_interpolation_does_not_merge_deps(raw_step):
    assert len(STEPS[raw_step["name"]]["deps"]) == len(raw_step["deps"])


@pytest.mark.parametrize("step_name", [name for name in STEPS if not STEPS[name].get("no_skip")])
def test_skippable_step_depends_on_code_and_every_input(step_name):
    step = STEPS[step_name]
    assert {"training", "spacy_srl"} <= set(step["deps"])
    assert all(line.startswith("python -B -m training.") for line in step["script"])
    prefixes = tuple(f"{path}/" for path in step["deps"] + step["outputs"])
    assert [path for path in find_path_arguments(step) if not f"{path}/".startswith(prefixes)] == []
