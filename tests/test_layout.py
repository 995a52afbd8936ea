"""docs/architecture.md lists the subpackages, and each imports only those listed before it."""

import ast
import re

from spacy_srl.learning.source_digest import iter_imported_names
from tests.helpers import ROOT

ARCHITECTURE_PAGE = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
PACKAGE_DIRECTORY = ROOT / "spacy_srl"
LAYERS = re.findall(r"^\| `(\w+)/` \|", ARCHITECTURE_PAGE.split("In `training/`")[0], re.MULTILINE)


def list_subdirectories(directory):
    return {path.name for path in directory.iterdir() if path.is_dir() and path.name[0] != "_"}


def test_architecture_page_lists_every_directory():
    assert set(LAYERS) == list_subdirectories(PACKAGE_DIRECTORY)
    parents = [ROOT / "training", *(PACKAGE_DIRECTORY / layer for layer in LAYERS)]
    nested_names = {name for parent in parents for name in list_subdirectories(parent)}
    assert [name for name in nested_names if f"`{name}/`" not in ARCHITECTURE_PAGE] == []


def test_subpackages_import_only_lower_layers():
    upward_imports = [
        (f"{layer}/{path.name}", name)
        for index, layer in enumerate(LAYERS)
        for path in (PACKAGE_DIRECTORY / layer).rglob("*.py")
        for name in iter_imported_names(ast.parse(path.read_bytes()))
        if re.match(rf"spacy_srl\.(?!{'|'.join(LAYERS[: index + 1])})|training|benchmarks", name)
    ]
    assert upward_imports == []
