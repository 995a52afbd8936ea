import ast
import re
import subprocess
import sys
from importlib.metadata import metadata, requires

import pytest
from packaging.requirements import Requirement

from spacy_srl.learning.source_digest import iter_imported_names
from tests.helpers import ROOT

REQUIREMENTS = [
    requirement
    for requirement in map(Requirement, requires("spacy-srl"))
    if requirement.name != "spacy-srl"
]
FIRST_PARTY_PACKAGES = {"spacy_srl", "training", "benchmarks"}


@pytest.mark.parametrize("requirement", REQUIREMENTS, ids=lambda requirement: requirement.name)
def test_dependency_has_lower_and_upper_bound(requirement):
    assert {bound.operator for bound in requirement.specifier} in ({">=", "<"}, {"=="})


def test_imported_libraries_are_declared_dependencies():
    imported = {
        name.split(".")[0]
        for package in FIRST_PARTY_PACKAGES
        for path in (ROOT / package).rglob("*.py")
        for name in iter_imported_names(ast.parse(path.read_bytes()))
    }
    declared = {
        requirement.name.replace("scikit-learn", "sklearn").replace("-", "_")
        for requirement in REQUIREMENTS
    }
    assert imported - declared - sys.stdlib_module_names == FIRST_PARTY_PACKAGES


@pytest.mark.slow
def test_default_pytest_config_does_not_fail_on_warnings(tmp_path):
    test_path = tmp_path / "test_warning.py"
    test_path.write_text("import warnings\ndef test(): warnings.warn('old', DeprecationWarning)\n")
    command = [sys.executable, "-m", "pytest", "-c", ROOT / "pyproject.toml"]
    command += ["--rootdir", tmp_path, "--confcutdir", tmp_path, test_path]
    assert "1 passed, 1 warning" in subprocess.check_output(command, text=True)


def test_requires_python_matches_python_version_file():
    version = (ROOT / ".python-version").read_text(encoding="utf-8").strip()
    assert metadata("spacy-srl")["Requires-Python"] == f">={version}"


def test_install_commands_do_not_need_a_package_index():
    paths = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("spacy_srl/**/*.py")]
    install_by_name = re.compile(r'pip install "?spacy-srl(?!\S* @)')
    matching_paths = [
        path for path in paths if install_by_name.search(path.read_text(encoding="utf-8"))
    ]
    assert matching_paths == []
