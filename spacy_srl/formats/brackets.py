"""The human-editable bracket format: one line per frame, which contains its whole sentence."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from spacy_srl.annotations.accessors import Selection, iter_frame_contexts, iter_merged_doclikes
from spacy_srl.annotations.frame_context import FrameContext
from spacy_srl.annotations.frames import Frame
from spacy_srl.core.errors import FormatError
from spacy_srl.core.propositions import UNKNOWN_SENSE
from spacy_srl.evaluation.alignment import PARTIAL_KEY
from spacy_srl.formats.bracket_line import VERB_ROLE, BracketLine, escape_markup, parse_bracket_line
from spacy_srl.formats.json import from_json
from spacy_srl.preprocessing.tokenization import get_blank_english, tokenize_english
from spacy_srl.propbank.lexicon import PART_OF_SPEECH_BITS, load_default_lexicon
from spacy_srl.propbank.roles import get_predicate_kind
from spacy_srl.syntax.morphology import generate_lemma_candidates, guess_lemma

_MAX_REPORTED_ERRORS = 20
_ROLE_LABEL = re.compile(r"\[\s*(v|arg[\w -]+|a\d)\s*:", re.IGNORECASE)
_AUXILIARY_LEMMAS = frozenset({"be", "have", "do", "get", "will", "to", "not"})


def _insert_brackets(span: Span, labeled_ranges: Iterable[tuple[int, int, str]]) -> str:
    """Return the text of `span`, with brackets around the `labeled_ranges` that start in it.

    Each range is a start offset, an end offset and a role. The offsets refer to the Doc.
    """
    text, origin, markup, cursor = span.text, span.start_char, "", 0
    for start, end, role in labeled_ranges:
        if origin <= start < span.end_char:
            preceding, enclosed = text[cursor : start - origin], text[start - origin : end - origin]
            markup += f"{escape_markup(preceding)}[{role}: {escape_markup(enclosed)}]"
            cursor = end - origin
    return markup + escape_markup(text[cursor:])


def _format_frame(context: FrameContext, frame: Frame) -> str:
    """Return the line for `frame`, whose sentence is `context`."""
    ranges = [
        (argument.span.start_char, argument.span.end_char, argument.role)
        for argument in frame.arguments
    ]
    ranges += [
        (token.idx, token.idx + len(token), VERB_ROLE)
        for token in (frame.predicate, *frame.particles)
    ]
    ranges.sort()
    roleset = re.sub(r"^#", r"\\#", escape_markup(frame.roleset))
    return " ".join([f"{roleset}:", *(_insert_brackets(span, ranges) for span in context.spans)])


def to_brackets(text: Selection) -> str:
    """Convert frames to the bracket format, which `from_brackets` reads.

    Args:
        text: A labeled Doc, a span, a frame or an event, or an iterable of these.

    Returns:
        One line per frame, and a blank line after each sentence. A sentence without frames is
        written as a comment.

    Raises:
        SrlError: If `text` is not labeled.
    """
    lines = []
    for context in iter_frame_contexts(iter_merged_doclikes(text)):
        frame_lines = [_format_frame(context, frame) for frame in context.frames]
        lines += [*(frame_lines or [f"# {escape_markup(context.text)}"]), ""]
    return "".join(" ".join(line.split()) + "\n" for line in lines)


def has_brackets(lines: Iterable[str]) -> bool:
    """Return whether any of `lines` contains a bracket with a role label."""
    return any(map(_ROLE_LABEL.search, lines))


def _find_predicate_index(verb_words: list[str], roleset: str) -> int:
    """Return the index of the predicate in `verb_words`: that of *picked* in *was picked up*."""
    lemma_candidates = [generate_lemma_candidates(word.lower()) for word in verb_words]
    roleset_lemma = roleset.rpartition(".")[0].split("_")[0]
    roleset_matches = [
        i for i, lemmas in enumerate(lemma_candidates) if roleset_lemma and roleset_lemma in lemmas
    ]
    after_hyphen = [i for i in range(1, len(verb_words)) if verb_words[i - 1] == "-"]
    main_verbs = [
        i for i, lemmas in enumerate(lemma_candidates) if _AUXILIARY_LEMMAS.isdisjoint(lemmas)
    ]
    return [*roleset_matches, *after_hyphen[::-1], *main_verbs, 0][0]


def _guess_predicate_kind(word: str, roleset: str) -> str:
    """Guess the kind, which the format does not store. If `word` can be a verb, it is one."""
    pos_bits = load_default_lexicon().get_pos_bits(word)
    kind = next((kind for kind, bit in PART_OF_SPEECH_BITS.items() if pos_bits & bit), "verb")
    return get_predicate_kind(roleset, "") if kind == "verb" else kind


def _build_frame_record(line: BracketLine, text: str) -> dict[str, Any]:
    """Return the JSON frame of `line`, with offsets into `text`.

    `text` may differ from `line.text` only in its spaces.
    """
    nonspace_offsets = [i for i, character in enumerate(text) if character != " "]
    nonspace_counts = list(accumulate((character != " " for character in line.text), initial=0))
    spans = [
        (
            nonspace_offsets[nonspace_counts[start]],
            nonspace_offsets[nonspace_counts[end] - 1] + 1,
            role,
        )
        for start, end, role in line.spans
    ]
    verb_tokens = [
        (max(start, token_start), min(end, token_end))
        for token_start, token_end in tokenize_english(text)
        for start, end, role in spans
        if role == VERB_ROLE and start < token_end and token_start < end
    ]
    verb_words = [text[start:end] for start, end in verb_tokens]
    predicate_index = _find_predicate_index(verb_words, line.roleset)
    predicate_start, predicate_end = verb_tokens.pop(predicate_index)
    word = verb_words[predicate_index]
    kind = _guess_predicate_kind(word, line.roleset)
    default_roleset = f"{guess_lemma(word.lower(), is_verb=kind == 'verb')}.{UNKNOWN_SENSE}"
    return {
        "predicate": {"start": predicate_start, "end": predicate_end},
        "particles": [{"start": start, "end": end} for start, end in verb_tokens],
        "roleset": line.roleset or default_roleset,
        "kind": kind,
        "arguments": [
            {"start": start, "end": end, "role": role}
            for start, end, role in spans
            if role != VERB_ROLE
        ],
    }


@dataclass
class _SentenceBuilder:
    """Collects the frames of all lines that have the same sentence."""

    text: str
    frames: dict[int, tuple[int, dict[str, Any]]] = field(default_factory=dict)
    """The line number and the JSON frame, keyed by the character offset of the predicate."""

    def find_previous_line_number(self, line: BracketLine) -> int:
        """Return the number of the line that already annotates the predicate of `line`, or 0."""
        predicate_start = _build_frame_record(line, self.text)["predicate"]["start"]
        return self.frames.get(predicate_start, (0,))[0]

    def add_line(self, line_number: int, line: BracketLine) -> None:
        """Add the frame of `line`. Raise `FormatError` if its predicate has a different frame."""
        frame = _build_frame_record(line, self.text)
        first_line_number, first_frame = self.frames.setdefault(
            frame["predicate"]["start"], (line_number, frame)
        )
        if first_frame != frame:
            raise FormatError(
                f"line {first_line_number} gives this predicate another frame. Keep only one"
            )

    def build_doc(self, vocab: Vocab) -> Doc:
        """Return the sentence as a Doc that is marked as partially annotated."""
        record = {
            "text": self.text,
            "frames": [frame for _, frame in self.frames.values()],
            "sentences": [{"start": 0, "end": len(self.text)}],
        }
        doc = from_json(record, vocab)
        doc.user_data[PARTIAL_KEY] = True
        return doc


def _parse_sentences(lines: Iterable[str]) -> tuple[list[_SentenceBuilder], list[tuple[int, str]]]:
    """Return the sentences in `lines`, and the line number and message of each syntax error.

    Lines with the same words form one sentence, even if they are not adjacent. A predicate that
    recurs after a blank line starts a second copy of its sentence, as a corpus may contain.
    """
    sentences: list[_SentenceBuilder] = []
    errors: list[tuple[int, str]] = []
    sentence_by_key: dict[str, _SentenceBuilder] = {}
    last_blank_line_number = 0
    for line_number, raw_line in enumerate(lines, 1):
        # Concatenated files have a byte order mark at the start of each original file.
        markup = raw_line.lstrip("\ufeff").strip()
        if not markup:
            last_blank_line_number = line_number
        elif not markup.startswith("#"):
            try:
                line = parse_bracket_line(markup)
                key = line.text.replace(" ", "")
                sentence = sentence_by_key.get(key)
                if (
                    sentence is None
                    or 0 < sentence.find_previous_line_number(line) < last_blank_line_number
                ):
                    sentence = sentence_by_key[key] = _SentenceBuilder(line.text)
                    sentences.append(sentence)
                sentence.add_line(line_number, line)
            except FormatError as error:
                errors.append((line_number, str(error)))
    return sentences, errors


def read_bracket_docs(lines: Iterable[str], vocab: Vocab, source_name: object) -> Iterator[Doc]:
    """Return one Doc per sentence in `lines`.

    All syntax errors are raised as one `FormatError`, with `source_name` before each line number,
    before any Doc is built.
    """
    sentences, errors = _parse_sentences(lines)
    if errors:
        messages = [
            f"{source_name}:{line_number}: {message}."
            for line_number, message in errors[:_MAX_REPORTED_ERRORS]
        ]
        if len(errors) > _MAX_REPORTED_ERRORS:
            messages.append(f"Lines with syntax errors: {len(errors)} in all.")
        raise FormatError("\n".join(messages))
    return (sentence.build_doc(vocab) for sentence in sentences)


def from_brackets(text: str, vocab: Vocab | None = None) -> list[Doc]:
    """Parse frames in the bracket format.

    Args:
        text: Lines such as `sell.01: [ARG0: She] [V: sold] [ARG1: it].`
        vocab: The vocabulary of the Docs. The default is that of a blank English pipeline.

    Returns:
        One Doc per sentence.

    Raises:
        FormatError: If any line has a syntax error. The message lists lines and causes.
    """
    vocab = get_blank_english().vocab if vocab is None else vocab
    return list(read_bracket_docs(re.split(r"\r\n?|\n", text), vocab, "brackets"))
