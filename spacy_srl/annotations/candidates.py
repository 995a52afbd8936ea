"""Predicates and their candidate arguments, which users read and replace between the stages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from spacy.tokens import Doc, Span, Token

from spacy_srl.core.errors import SrlError
from spacy_srl.propbank.roles import PREDICATE_KINDS, ROLE_PATTERN
from spacy_srl.storage.candidates import (
    PredicateEntry,
    read_candidate_records,
    write_candidate_record,
)
from spacy_srl.storage.sentence_alignment import AlignedSentence, find_aligned_sentence
from spacy_srl.storage.trees import read_parsed_sentences
from spacy_srl.storage.user_data import validate_span


@dataclass(frozen=True, slots=True)
class CandidateSpan:
    """A span that may be an argument of a predicate.

    Attributes:
        span: The tokens of the candidate.
        score: The identifier's probability that the span is an argument.
        roles: The classifier's probability for each role. Empty until the classifier has run.
    """

    span: Span
    score: float = 1.0
    roles: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Candidates:
    """A predicate between two stages, with the spans that may be its arguments.

    Attributes:
        predicate: The predicate's token.
        spans: The candidate arguments.
        kind: "verb", "noun", "adjective" or "auxiliary".
        score: The probability that the token is a predicate.
        roleset: The PropBank sense. Empty until the classifier has run. The classifier keeps a
            roleset that is already set.
    """

    predicate: Token
    spans: Sequence[CandidateSpan] = field(default_factory=list)
    kind: str = "verb"
    score: float = 1.0
    roleset: str = ""


def _read_sentences(doc: Doc, text: str) -> list[AlignedSentence]:
    """Return the parsed sentences of `doc`, with their candidate records."""
    sentences = read_parsed_sentences(doc, text)
    read_candidate_records(doc, text, sentences)
    return sentences


def _get_entries(sentence: AlignedSentence) -> list[PredicateEntry]:
    """Return the stored predicates of `sentence`, including those among its inherited words."""
    return list(map(PredicateEntry.from_stored, sentence.candidate_record.get("predicates", ())))


def _decode_candidates(doc: Doc, sentence: AlignedSentence, entry: PredicateEntry) -> Candidates:
    """Convert `entry` from the words of `sentence` to the tokens of `doc`."""
    predicate = sentence.get_span(doc, entry.word_index, entry.word_index + 1)[0]
    spans = [
        CandidateSpan(sentence.get_span(doc, start, end), score, dict(roles))
        for start, end, score, roles in entry.candidates
    ]
    return Candidates(predicate, spans, entry.kind, entry.score, entry.roleset)


def read_candidates(doc: Doc) -> list[Candidates]:
    """Return the candidates of each predicate in `doc`. This gets `Doc._.srl_candidates`."""
    return [
        _decode_candidates(doc, sentence, entry)
        for sentence in _read_sentences(doc, doc.text)
        for entry in _get_entries(sentence)
        if entry.word_index >= sentence.inherited_word_count
    ]


def _encode_candidates(
    doc: Doc, sentences: Sequence[AlignedSentence], candidates: Candidates
) -> tuple[AlignedSentence, PredicateEntry]:
    """Validate `candidates`, and return the one of `sentences` that has them and their entry."""
    if not sentences:
        raise SrlError("Candidates need doc._.srl_trees. Run the `srl_parser` component first.")
    token, kind = candidates.predicate, candidates.kind
    description = f"The predicate at token {token.i}"
    predicate_span = validate_span(doc, token.doc[token.i : token.i + 1], description)
    sentence = find_aligned_sentence(sentences, predicate_span, description)
    word_index, _ = sentence.get_word_range(predicate_span, description)
    if kind not in PREDICATE_KINDS:
        raise SrlError(
            f"{description} has the kind {kind!r}. Choose from: {', '.join(PREDICATE_KINDS)}."
        )
    description, rows_by_range = f"A candidate of {token.text!r}", {}
    for candidate in candidates.spans:
        span = validate_span(doc, candidate.span, description)
        word_range = sentence.get_word_range(span, description)
        roles = {role: float(probability) for role, probability in candidate.roles.items()}
        if not all(
            ROLE_PATTERN.fullmatch(role) and 0 <= probability <= 1
            for role, probability in roles.items()
        ):
            raise SrlError(
                f"{description} needs roles such as ARG0 with probabilities, not {roles}."
            )
        rows_by_range[word_range] = (*word_range, float(candidate.score), roles)
    rows = [rows_by_range[word_range] for word_range in sorted(rows_by_range)]
    score = float(candidates.score)
    return sentence, PredicateEntry(word_index, kind, score, candidates.roleset, rows)


def write_candidates(doc: Doc, predicates: Iterable[Candidates]) -> None:
    """Replace the predicates and candidates of `doc`. This sets `Doc._.srl_candidates`.

    Args:
        doc: The Doc to modify, which must have trees.
        predicates: The candidates of each predicate.

    Raises:
        SrlError: A predicate or a candidate is invalid. `doc` is then unchanged.
    """
    text = doc.text
    sentences = _read_sentences(doc, text)
    entries_by_sentence: dict[AlignedSentence, dict[int, PredicateEntry]] = {
        sentence: {
            entry.word_index: entry
            for entry in _get_entries(sentence)
            if entry.word_index < sentence.inherited_word_count
        }
        for sentence in sentences
    }
    for candidates in predicates:
        sentence, entry = _encode_candidates(doc, sentences, candidates)
        entries_by_sentence[sentence][entry.word_index] = entry
    for sentence, entries in entries_by_sentence.items():
        sentence.candidate_record = {
            "happened": (),
            **sentence.candidate_record,
            "predicates": [tuple(entries[word_index]) for word_index in sorted(entries)],
        }
        write_candidate_record(doc, text, sentence)
