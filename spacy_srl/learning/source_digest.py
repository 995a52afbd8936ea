"""Hashing of a module's source code, so that an edit invalidates the module's cached results."""

import ast
import hashlib
from collections.abc import Collection, Iterator
from importlib import import_module
from pathlib import Path


def iter_imported_names(tree: ast.Module) -> Iterator[str]:
    """Yield the dotted names that `tree` imports in any scope: modules and their members."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield str(node.module)
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _find_source_file(module_name: str, packages: Collection[str]) -> Path | None:
    """Return the `.py` file of `module_name`, or None if it is not a module in `packages`."""
    package, *parts = module_name.split(".")
    if package not in packages:
        return None
    path = Path(import_module(package).__path__[0], *parts).with_suffix(".py")
    return path if path.is_file() else None


def compute_code_digest(module_name: str, packages: tuple[str, ...] = ("spacy_srl",)) -> str:
    """Hash the module `module_name` and the modules of `packages` that it imports transitively.

    The hash covers syntax trees, so comments and formatting do not affect it. Call this function
    at import time, because the files may be edited during a training run.

    Raises:
        ModuleNotFoundError: `module_name` has no source file in `packages`.
    """
    if not _find_source_file(module_name, packages):
        raise ModuleNotFoundError(
            f"Cannot hash module {module_name!r}: it has no source file in {', '.join(packages)}.",
            name=module_name,
        )
    syntax_trees: dict[str, ast.Module] = {}
    pending_names = [module_name]
    while pending_names:
        name = pending_names.pop()
        if name not in syntax_trees and (path := _find_source_file(name, packages)):
            syntax_trees[name] = ast.parse(path.read_bytes())
            pending_names += iter_imported_names(syntax_trees[name])
    dumps = sorted((name, ast.dump(tree)) for name, tree in syntax_trees.items())
    return hashlib.sha256(repr(dumps).encode()).hexdigest()
