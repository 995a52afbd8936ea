"""Mask Markdown syntax and decode HTML entities, preserving the offsets of all other characters."""

import html
import re
from collections.abc import Iterator

from spacy_srl.preprocessing.code_blocks import FENCE_LINE, iter_fenced_code, iter_indented_code

PADDING_CHARACTER = "\u034f"
"""Pads a replacement to the length of the text that it replaces. Normalization removes it."""
HTML_ENTITY = re.compile(r"&(?:amp;)?(?:[A-Za-z][A-Za-z\d]{1,30}|#\d{1,7}|#[xX][\dA-Fa-f]{1,6});")
_INLINE_MARKUP_PATTERNS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # A block quotation.
        r"^[ \t]{0,3}((?:>[ \t]?)+)",
        # Inline code.
        r"(?<![`\w])(`{1,2})[^`\s](?:(?!'')[^`\n]){0,200}(\1)(?![`\w])",
        # A link or an image.
        r'(!?\[)[^\[\]]{1,300}(\]\([^()\s]{1,2000}(?:\([^()\s]{0,99}\))?(?: "[^"\n]{0,200}")?\))',
        # Emphasis with several asterisks, with one asterisk, and with underscores or tildes.
        r"(?<![\w*])(\*{2,3})(?=[^\s*])(?:[^*]|\*(?!\*)){1,500}?(?<=[^\s*])(\*{2,3})(?![\w*])",
        r"(?<![\w*])(\*)(?=[^\s*])[^*]{1,500}(?<=\S)(\*)(?![\w*])",
        r"(?<![\w~/])(_{1,3}|~~)(?=[^\s_~])[^_~]{1,500}(?<=\S)(\1)(?![\w~])",
    )
]
"""The groups of each pattern capture the characters to mask."""
_BOXED_LINE = re.compile(r"^[ \t]{0,8}([*#])[ \t].{30,200}[ \t](\1)\r?$", re.MULTILINE)
_ANY_MARKUP_CHARACTER = re.compile(r"[*_`~>]|\]\(")


def update_open_fence(open_fence: str, line: str) -> str:
    """Return the code fence that is open after `line`, given the `open_fence` before it.

    The empty string means that no code block is open.
    """
    match = FENCE_LINE.fullmatch(line)
    line_fence = match and (match["backticks"] or match["tildes"])
    if not line_fence:
        return open_fence
    closes_block = open_fence and line_fence.startswith(open_fence)
    return "" if closes_block else open_fence or line_fence


def _mask_spans(text: str, spans: Iterator[tuple[int, int]]) -> str:
    """Replace the non-whitespace characters of `text` within the sorted `spans` with spaces."""
    parts, previous_end = [], 0
    for start, end in spans:
        parts += [text[previous_end:start], re.sub(r"\S", " ", text[start:end])]
        previous_end = end
    return "".join([*parts, text[previous_end:]])


def mask_code_blocks(text: str) -> str:
    """Replace the fenced and indented code blocks of `text` with spaces."""
    if "```" in text or "~~~" in text:
        text = _mask_spans(text, iter_fenced_code(text))
    if "    " in text or "\t" in text:
        text = _mask_spans(text, iter_indented_code(text))
    return text


def mask_box_borders(text: str) -> str:
    """Replace the side borders of a box in `text`, as around a license notice, with spaces."""
    if text.isprintable():
        return text
    borders = (line.span(group) for line in _BOXED_LINE.finditer(text) for group in (1, 2))
    return _mask_spans(text, borders)


def mask_inline_markup(text: str) -> str:
    """Replace the Markdown syntax of emphasis, code, links and quotations in `text` with spaces."""
    if not _ANY_MARKUP_CHARACTER.search(text):
        return text
    for pattern in _INLINE_MARKUP_PATTERNS:
        groups = range(1, pattern.groups + 1)
        spans = (match.span(group) for match in pattern.finditer(text) for group in groups)
        text = _mask_spans(text, spans)
    return text


def decode_entity(entity: re.Match[str]) -> str:
    """Return the character of the HTML `entity`, even if it was escaped twice.

    An entity name that HTML does not define is returned unchanged.
    """
    character = html.unescape(entity[0].replace("&amp;", "&")) if entity[0] != "&amp;" else "&"
    return character if len(character) <= 2 else entity[0]


def unescape_entities(text: str) -> str:
    """Replace each HTML entity in `text` with its character. Offsets are not preserved."""
    return HTML_ENTITY.sub(decode_entity, text) if "&" in text else text


def _decode_padded_entity(entity: re.Match[str]) -> str:
    """Return the character of `entity`, padded to the length of `entity`."""
    character, length = decode_entity(entity), len(entity[0])
    return " " * length if character.isspace() else character.ljust(length, PADDING_CHARACTER)


def decode_entities(text: str) -> str:
    """Replace each HTML entity in `text` with its character, padded to the same length."""
    return HTML_ENTITY.sub(_decode_padded_entity, text)
