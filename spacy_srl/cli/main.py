"""The entry point of the `spacy-srl` command."""

import functools
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

import spacy_srl
from spacy_srl.cli.convert import convert
from spacy_srl.cli.evaluate import evaluate
from spacy_srl.cli.label import label
from spacy_srl.cli.package import package
from spacy_srl.cli.summarize import summarize
from spacy_srl.cli.train import train
from spacy_srl.core.errors import SrlError
from spacy_srl.core.logging import log_message, log_once

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(is_requested: bool) -> None:
    """Print the version and exit if `is_requested` is true."""
    if is_requested:
        typer.echo(spacy_srl.__version__)
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Label English text with semantic roles: who did what to whom, when and where."""


@contextmanager
def _handle_sigterm() -> Iterator[None]:
    """Raise `SystemExit` on SIGTERM, so that workers stop and temporary files are deleted."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous_handler = signal.signal(
        signal.SIGTERM, lambda signal_number, _: sys.exit(128 + signal_number)
    )
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


def _add_error_handling(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap `command` to exit with status 2 on errors, without a traceback for expected ones."""

    @functools.wraps(command)
    def run_command(**options: Any) -> None:
        log_once.cache_clear()
        try:
            with _handle_sigterm():
                command(**options)
        except BrokenPipeError:
            # The consumer, such as `head`, has closed the pipe, which is not an error.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (SrlError, OSError) as error:
            for line in f"Error: {error}".split("\n"):
                log_message(line)
            raise typer.Exit(2) from None
        except typer.Exit:
            raise
        except Exception:
            # Python's default exit status, 1, would mean that the valid records were written.
            traceback.print_exc()
            raise typer.Exit(2) from None

    return run_command


for _command in (label, summarize, evaluate, convert, train, package):
    app.command()(_add_error_handling(_command))
