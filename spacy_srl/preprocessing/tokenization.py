"""Run spaCy's English tokenizer in time that is linear in the length of the text."""

import re
import threading
from collections.abc import Callable, Iterator
from functools import cache

from spacy.lang.en import English
from spacy.tokens import Doc

MAX_RUN_LENGTH = 200
"""The longest run of non-whitespace characters that spaCy receives. Its tokenizer takes at least
quadratic time in the length of a run."""
LONG_RUN = re.compile(rf"(?<!\S)\S{{{MAX_RUN_LENGTH + 1},}}")
_TOKEN_IN_LONG_RUN = re.compile(
    r"(?:https?://|ftp://|www\.)[!#-;=?-~]*[\w/=]|\w+(?:['\u2019]\w+)?|\S"
)
_private_english_lock = threading.Lock()


@cache
def get_blank_english() -> English:
    """Return the shared blank pipeline, whose vocabulary is the default for new Docs."""
    return English()


@cache
def _get_private_english() -> English:
    """Return the blank pipeline that only `tokenize_english` uses.

    No Doc with its vocabulary outlives a call, so each call can free the strings that it adds.
    """
    return English()


def iter_token_offsets(tokenizer: Callable[[str], Doc], text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end character offset of each token that `tokenizer` finds in `text`.

    A run of more than `MAX_RUN_LENGTH` characters bypasses `tokenizer`, and is split into URLs,
    words and single characters.
    """
    shortened_text = LONG_RUN.sub("x", text)
    long_runs, removed_length = LONG_RUN.finditer(text), 0
    next_run = next(long_runs, None)
    for token in tokenizer(shortened_text):
        start = token.idx + removed_length
        if next_run and start == next_run.start():
            yield from (part.span() for part in _TOKEN_IN_LONG_RUN.finditer(text, *next_run.span()))
            removed_length += len(next_run[0]) - 1
            next_run = next(long_runs, None)
        else:
            yield start, start + len(token)


def tokenize_english(text: str) -> list[tuple[int, int]]:
    """Return the start and end character offset of each of spaCy's English tokens in `text`."""
    with _private_english_lock, _get_private_english().memory_zone():
        return list(iter_token_offsets(_get_private_english().tokenizer, text))
