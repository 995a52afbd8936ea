"""Find the code blocks of Markdown text.

Indents, tildes and stray fences also occur in prose, and losing prose is worse than labeling code.
Only a closed fence that names a programming language is therefore trusted without its content.
"""

import re
from collections.abc import Iterator

from spacy_srl.syntax import function_words

FENCE_LINE = re.compile(
    r"[ \t>]*(?:(?P<backticks>`{3,})(?P<info>[^`]*)|(?P<tildes>~{3,4})[ \t]*(?P<tag>[\w+#-]*)\s*)"
)
_LANGUAGE_NAME = re.compile(r"(?!(?:te?xt|plain(?:text)?|markdown|md)$)[a-z][\w+#-]*")
_INDENTED_BLOCK = re.compile(r"(?:\A|(?<=\n\n)|(?<=\n\r\n))(?:(?: {4}|\t).*(?:\n|\Z))+(?![ \t]*\S)")
_PARAGRAPH = re.compile(r"(?:^[^\S\n]*\S.*\n?)+", re.MULTILINE)
_LINE = re.compile(r"\S.*")
_CODE_LINE = re.compile(
    r"^(?:[$%] \D|>>> |#include|//|import \w|from \S+ import |[\w.\[\]]+ ?[-+:]?= ?\S|</?\w+>)"
    r"|[{}]\s*$|\b[a-zA-Z_]\w+\((?!s\))[^()]*\)+[;:]?\s*$| --?[a-z][\w-]*(?:[ =]|$)"
)
_CODE_PREFIXES = ("#", "//", "/*", ">>> ", "<")
_PLAIN_WORD = re.compile(r"""[("\u201c]*[^\W\d_]+(?:(?:-+|['\u2019])[^\W\d_]+)*[)"\u201d,;:.!?]*""")
_SENTENCE = re.compile(r"""["\u201c]?[A-Z].* .*[^\s.][.!?]["\u201d)]*""")
_FUNCTION_WORDS = function_words.AUXILIARIES.union(
    function_words.DETERMINERS, function_words.PRONOUNS, function_words.PREPOSITIONS, ("to", "not")
)
_MAX_LINE_LENGTH = 200
"""Only this many characters of a line are classified."""


def _is_prose(line: str) -> bool:
    """Return whether `line` is shaped like a sentence, or mostly has words with function words."""
    if line.startswith(_CODE_PREFIXES):
        return False
    words = line[:_MAX_LINE_LENGTH].lower().split()
    plain_fraction = sum(bool(_PLAIN_WORD.fullmatch(word)) for word in words) / len(words)
    if plain_fraction >= 0.5 and _SENTENCE.fullmatch(f"{line[:40]}{line[40:][-10:]}"):
        return True
    return plain_fraction >= 0.6 and sum(word in _FUNCTION_WORDS for word in words) >= 2


def _iter_code_lines(
    text: str, start: int, end: int, *, is_fenced: bool
) -> Iterator[tuple[int, int]]:
    """Yield the offsets of the lines of code in the possible code block `text[start:end]`.

    A paragraph is code if half its lines look like code, or if it `is_fenced` and has no prose.
    Even then, a line of prose is not code.
    """
    for paragraph in _PARAGRAPH.finditer(text, start, end):
        lines = list(_LINE.finditer(text, *paragraph.span()))
        other_lines = [line for line in lines if not _is_prose(line[0].rstrip())]
        code_count = sum(
            bool(_CODE_LINE.search(line[0][:_MAX_LINE_LENGTH])) for line in other_lines
        )
        if 2 * code_count >= len(lines) or (is_fenced and other_lines == lines):
            yield from (line.span() for line in other_lines)


def iter_fenced_code(text: str) -> Iterator[tuple[int, int]]:
    """Yield the character offsets of the fences in `text`, and of the code that they enclose."""
    open_fence, has_language, block_start, line_end = "", False, 0, 0
    for line in text.splitlines(keepends=True):
        line_start, line_end = line_end, line_end + len(line)
        if not (match := FENCE_LINE.fullmatch(line)):
            continue
        fence, info = (
            match["backticks"] or match["tildes"],
            (match["info"] or match["tag"] or "").strip(),
        )
        if open_fence and not fence.startswith(open_fence) and has_language:
            continue
        is_closing = bool(open_fence) and fence.startswith(open_fence) and not info
        if is_closing and has_language:
            yield block_start, line_start
        elif open_fence:
            is_fenced = is_closing and fence[0] == "`"
            yield from _iter_code_lines(text, block_start, line_start, is_fenced=is_fenced)
        is_info_prose = info and _is_prose(info)
        yield (
            line_start,
            line_start + match.start("info") if is_info_prose and match["info"] else line_end,
        )
        open_fence, block_start = "" if is_closing else fence, line_end
        has_language = not is_info_prose and bool(_LANGUAGE_NAME.match(info))
    if open_fence:
        yield from _iter_code_lines(text, block_start, len(text), is_fenced=False)


def iter_indented_code(text: str) -> Iterator[tuple[int, int]]:
    """Yield the character offsets of the lines of code in the indented blocks of `text`."""
    for block in _INDENTED_BLOCK.finditer(text):
        yield from _iter_code_lines(text, *block.span(), is_fenced=False)
