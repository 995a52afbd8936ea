"""Run a function as the command line of a training step."""

import sys
from collections.abc import Callable

import typer

from spacy_srl.core.errors import SrlError


def strip_quotes(argument: str) -> str:
    """Remove the double quotes around `argument`, if it has them.

    On Windows, weasel passes on the quotes that delimit a path with spaces. A Windows path cannot
    contain a double quote.
    """
    return argument[1:-1] if argument.startswith('"') and argument.endswith('"') else argument


def run_command(command: Callable[..., None]) -> None:
    """Call `command` with the command-line arguments. An `SrlError` exits without a traceback."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(command)
    try:
        app([strip_quotes(argument) for argument in sys.argv[1:]])
    except SrlError as error:
        sys.exit(f"Error: {error}")
