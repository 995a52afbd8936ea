"""Reader for plain text, in which each paragraph or each line is a record."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from spacy_srl.preprocessing.list_detection import LIST_MARKER
from spacy_srl.preprocessing.list_stems import is_possible_list_stem
from spacy_srl.preprocessing.markup_masking import update_open_fence
from spacy_srl.readers.records import MAX_TEXT_LENGTH, Record, build_text_record

_SOFT_LENGTH_LIMIT = 50_000
"""A longer paragraph ends at the next line that ends a sentence, so that input can be streamed."""
_SENTENCE_END = re.compile(r"""[.!?]["'\u201d\u2019)]*\s*$""")


@dataclass
class _ParagraphBuffer:
    """The lines that have been read of the current paragraph."""

    first_line_number: int
    lines: list[str] = field(default_factory=list)
    char_count: int = 0
    open_fence: str = ""
    """The delimiter of the Markdown code block that is open, or an empty string."""
    has_list: bool = False
    """Whether a list item has followed a list stem."""
    last_nonblank_line: str = ""

    def add_line(self, line: str) -> None:
        """Append `line`, and update the code block and list state."""
        self.lines.append(line)
        self.char_count += len(line) + 1
        self.open_fence = update_open_fence(self.open_fence, line)
        if line.strip():
            self.has_list |= _is_list_item(line) and is_possible_list_stem(self.last_nonblank_line)
            self.last_nonblank_line = line

    def accepts_line(self, line: str) -> bool:
        """Return whether `line` continues the paragraph.

        A blank line neither ends a code block nor separates list items from their stem.
        """
        if self.char_count + len(line) > MAX_TEXT_LENGTH:
            return False
        if self.open_fence:
            return True
        if self.has_list or is_possible_list_stem(self.last_nonblank_line):
            return bool(self.lines[-1].strip()) or not line.strip() or _is_list_item(line)
        return bool(line.strip()) and not (
            self.char_count > _SOFT_LENGTH_LIMIT
            and _SENTENCE_END.search(self.last_nonblank_line[-20:])
        )

    def finish_paragraph(self) -> tuple[int, str]:
        """Remove trailing blank lines, and return the first line number and the text."""
        while not self.lines[-1].strip():
            self.lines.pop()
        return self.first_line_number, "\n".join(self.lines)


def _is_list_item(line: str) -> bool:
    """Return whether `line` starts with a bullet or an item number."""
    return bool(LIST_MARKER.match(line.lstrip()))


def iter_paragraphs(numbered_lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Yield the first line number and the text of each paragraph in `numbered_lines`."""
    buffer = None
    for line_number, line in numbered_lines:
        if buffer and not buffer.accepts_line(line):
            yield buffer.finish_paragraph()
            buffer = None
        if buffer or line.strip():
            buffer = buffer or _ParagraphBuffer(line_number)
            buffer.add_line(line)
    if buffer:
        yield buffer.finish_paragraph()


def read_text_records(
    lines: Iterable[str], source_name: str, *, split_lines: bool
) -> Iterator[Record]:
    """Yield a record per paragraph in `lines`, or per non-blank line if `split_lines` is true.

    The field `offset` counts the preceding characters. A line break is one character, as it is in
    the record's text and in a file that Python opens in text mode.
    """
    line_starts: deque[tuple[int, int]] = deque()

    def iter_numbered_lines() -> Iterator[tuple[int, str]]:
        char_offset = 0
        for line_number, raw_line in enumerate(lines, 1):
            line = raw_line.rstrip("\r\n")
            if line.strip():
                line_starts.append((line_number, char_offset))
            char_offset += len(line) + 1
            yield line_number, line

    numbered_lines = iter_numbered_lines()
    numbered_texts = (
        ((line_number, line) for line_number, line in numbered_lines if line.strip())
        if split_lines
        else iter_paragraphs(numbered_lines)
    )
    for line_number, text in numbered_texts:
        while line_starts[0][0] < line_number:
            line_starts.popleft()
        fields = {"file": source_name, "line": line_number, "offset": line_starts[0][1]}
        yield build_text_record(f"{source_name}:{line_number}", text, fields)
