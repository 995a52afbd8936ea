"""Parser for one line of the bracket format: `bind.01: [ARG0: MDM2] [V: binds] [ARG1: p53].`"""

import re
from collections import Counter
from typing import NamedTuple

from spacy_srl.core.errors import FormatError
from spacy_srl.preprocessing.tokenization import tokenize_english
from spacy_srl.propbank.roles import CORE_ROLES, FUNCTION_NAMES, ROLE_PATTERN, normalize_role
from spacy_srl.syntax.morphology import generate_lemma_candidates

VERB_ROLE = "V"
_LEXEME = re.compile(
    r"\\(?P<escaped>[][\\#:])|\[ ?(?P<label>[A-Za-z][\w -]{0,20}?) ?: ?|(?P<literal>.)", re.DOTALL
)
_APPROXIMATE_ROLE = r"(?:[RC]-)?(?:V|ARG ?[0-9AM]|A[0-9]|AM-[A-Z]+)(?:-[A-Z]+)?"
_ROLE_WITHOUT_COLON = re.compile(rf"\[ ?({_APPROXIMATE_ROLE})[ ;=]+[^] ]", re.IGNORECASE)
_ROLE_WITHOUT_BRACKET = re.compile(
    r"(?<![\w-])(?:[RC]-)?(?:ARG[0-9AM](?:-[A-Z]+)?) ?:", re.IGNORECASE
)
_ROLESET_PREFIX = re.compile(
    r"(?P<lemma>[^\s[]+?)(?:\.(?P<sense>\d+|LV|XX|YY))?(?P<separator> ?: ?| )", re.IGNORECASE
)


class BracketSpan(NamedTuple):
    """The character range of a sentence that one pair of labeled brackets encloses."""

    start: int
    end: int
    role: str


class BracketLine(NamedTuple):
    """One parsed line. The offsets of `spans` refer to `text`, which has no markup."""

    roleset: str
    """Empty if the line has no roleset prefix."""
    text: str
    spans: list[BracketSpan]


def escape_markup(text: str) -> str:
    """Escape the characters of `text` that the parser would interpret as markup."""
    escaped_text = re.sub(r"[][\\]", r"\\\g<0>", text)
    return _ROLE_WITHOUT_BRACKET.sub(lambda match: match[0].replace(":", "\\:"), escaped_text)


def _parse_role(label: str) -> str:
    """Return the canonical role for `label`, which may differ in case and in separators."""
    role = normalize_role(re.sub(r"[ _-]+", "-", label.upper()))
    role = re.sub(r"ARG-(?=[0-9AM])", "ARG", role)
    if role in (VERB_ROLE, f"C-{VERB_ROLE}"):
        return VERB_ROLE
    function_tag = role.partition("ARGM")[2].removeprefix("-")
    if not ROLE_PATTERN.fullmatch(role) or ("ARGM" in role and function_tag not in FUNCTION_NAMES):
        raise FormatError(
            f"{label!r} is not V, nor a role such as ARG0 or ARGM-TMP. If the brackets are part of "
            "the sentence, escape them as \\[ and \\]"
        )
    return role


def _parse_markup(markup: str) -> tuple[str, list[BracketSpan]]:
    """Split `markup` into the plain sentence and its labeled spans.

    A pair of brackets without a label, as in `[12]`, is part of the sentence.
    """
    text, spans = "", []
    # Each entry is a start offset and a role, which is empty for a literal bracket.
    open_brackets: list[tuple[int, str]] = []
    for lexeme in _LEXEME.finditer(markup):
        open_role = next((role for _, role in open_brackets if role), "")
        if lexeme["label"] and open_role:
            raise FormatError(f"[{open_role}: is not closed before {lexeme[0].strip()}")
        if lexeme["label"]:
            open_brackets.append((len(text), _parse_role(lexeme["label"])))
        elif lexeme["literal"] and (match := _ROLE_WITHOUT_BRACKET.match(markup, lexeme.start())):
            raise FormatError(f"{match[0]} needs square brackets, as in [{match[0]} its words]")
        elif lexeme["literal"] == "[":
            if match := _ROLE_WITHOUT_COLON.match(markup, lexeme.start()):
                raise FormatError(f"[{match[1]} needs a colon after it")
            open_brackets.append((len(text), ""))
            text += "["
        elif lexeme["literal"] == "]":
            if not open_brackets:
                raise FormatError(
                    f"the ] after {text[-20:]!r} has no opening bracket. Escape it as \\]"
                )
            start, role = open_brackets.pop()
            if role:
                spans.append(BracketSpan(start, len(text.rstrip()), role))
                text += " " * _needs_separator(text[start:], markup[lexeme.end() :])
            else:
                text += "]"
        elif not (lexeme[0] == " " and text[-1:] in ("", " ")):
            text += lexeme["escaped"] or lexeme[0]
    if open_brackets:
        start, _ = open_brackets[0]
        raise FormatError(f"the [ before {text[start:][:20].lstrip('[')!r} is never closed")
    return text.rstrip(), spans


def _is_inside_token(text: str, char_offset: int) -> bool:
    """Return whether `char_offset` lies between two alphanumeric characters of one token."""
    is_joined = 0 < char_offset < len(text) and text[char_offset - 1 : char_offset + 1].isalnum()
    return is_joined and all(char_offset != start for start, _ in tokenize_english(text))


def _needs_separator(span_text: str, remaining_markup: str) -> bool:
    """Return whether `span_text` and a span directly after it would merge into one token.

    Words that only brackets separate are two words, so they need a space unless the tokenizer
    splits them anyway.
    """
    next_span = re.match(r"\[[\w -]+: ?([^] ]+)", remaining_markup)
    return bool(next_span and _is_inside_token(span_text + next_span[1], len(span_text)))


def _validate_spans(text: str, spans: list[BracketSpan]) -> None:
    """Raise `FormatError` unless `spans` form one valid frame over `text`."""
    role_counts = Counter(span.role for span in spans)
    if VERB_ROLE not in role_counts:
        raise FormatError("no [V: …] marks the predicate. Each frame must be on a single line")
    for start, end, role in spans:
        if start >= end:
            raise FormatError(f"[{role}: ] has no words")
        if _is_inside_token(text, start) or _is_inside_token(text, end):
            raise FormatError(f"[{role}: {text[start:end]}] starts or ends inside a word")
        if role in CORE_ROLES and role_counts[role] > 1:
            raise FormatError(
                f"{role} occurs more than once. Use C-{role} for a continuation, and a separate "
                "line for each predicate"
            )


def _parse_roleset_prefix(text: str, verb_words: list[str]) -> tuple[str, int]:
    """Return the roleset at the start of `text`, and the offset at which the sentence starts.

    A short form such as `bind:` or `bind.1:` must be a lemma of one of `verb_words`, because a
    sentence can start with `Note:`.
    """
    prefix = _ROLESET_PREFIX.match(text)
    if not prefix:
        return "", 0
    lemma, sense = prefix["lemma"].lower(), (prefix["sense"] or "").upper().replace("YY", "yy")
    matches_verb = any(
        lemma.split("_")[0] in generate_lemma_candidates(word.lower()) for word in verb_words
    )
    if ":" not in prefix["separator"]:
        if sense and matches_verb:
            raise FormatError(f"the roleset {prefix[0].strip()} needs a colon after it")
        return "", 0
    if matches_verb or (len(sense) > 1 and not lemma.isdigit()):
        return f"{lemma}.{sense.zfill(2)}" if sense else "", prefix.end()
    return "", 0


def parse_bracket_line(line: str) -> BracketLine:
    """Parse the frame in `line`. Raise `FormatError` for a syntax error."""
    text, spans = _parse_markup(" ".join(line.split()))
    _validate_spans(text, spans)
    verb_words = [
        word for start, end, role in spans if role == VERB_ROLE for word in text[start:end].split()
    ]
    roleset, offset = _parse_roleset_prefix(text[: spans[0].start], verb_words)
    shifted_spans = [BracketSpan(start - offset, end - offset, role) for start, end, role in spans]
    return BracketLine(roleset, text[offset:], shifted_spans)
