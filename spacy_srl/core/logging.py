"""Messages to the user on standard error, and sanitization of text for a terminal."""

import re
import sys
from functools import cache

from tqdm import tqdm

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def make_printable(text: str) -> str:
    """Collapse `text` to one line, and replace terminal and bidirectional control characters."""
    return _CONTROL_CHARACTERS.sub("\ufffd", " ".join(text.split()))


def log_message(message: str) -> None:
    """Write `message` to standard error without disturbing a progress bar."""
    tqdm.write(make_printable(message), file=sys.stderr)


@cache
def log_once(message: str) -> None:
    """Log `message` at most once per process, since a job may read the same file repeatedly."""
    log_message(message)
