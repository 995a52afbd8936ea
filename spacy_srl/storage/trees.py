"""Encode and decode sentence records, which hold the constituency trees."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from spacy.tokens import Doc, Span

from spacy_srl.core.batch import Parse
from spacy_srl.core.errors import FormatError
from spacy_srl.core.trees import Tree
from spacy_srl.preprocessing.normalization import normalize_word
from spacy_srl.preprocessing.word_alignment import Word
from spacy_srl.storage import user_data
from spacy_srl.storage.lists import get_list_part, matches_sentence
from spacy_srl.storage.sentence_alignment import AlignedSentence, get_preset_boundaries
from spacy_srl.storage.user_data import (
    CANDIDATES_PREFIX,
    SENTENCE_PREFIX,
    Record,
    compute_checksum,
    is_whitespace,
)
from spacy_srl.storage.words import extract_words

MAX_TREE_WORDS = 500

type StoredTree = tuple[list[int], list[int], Tree, Record]
"""The start and end offsets of a sentence's words, its tree, and its record."""


def encode_tree(text: str, sentence: AlignedSentence) -> dict[str, Any]:
    """Return the record of the parsed `sentence`, whose offsets refer to `text`."""
    assert sentence.parse
    parse, tree, char_offset = sentence.parse, sentence.parse.tree, sentence.start_char
    record = {
        "check": compute_checksum(text[char_offset : sentence.end_char]),
        "starts": tuple([start - char_offset for start in sentence.starts]),
        "ends": tuple([end - char_offset for end in sentence.ends]),
        "tags": tree.tags,
        "constituents": tuple(tree.constituents),
        "clauses": parse.clauses,
        "supplied": parse.is_supplied,
        "shallow": parse.is_shallow,
    }
    if sentence.list_context:
        record["list"] = tuple(sentence.list_context[1])
    return record


def write_tree(doc: Doc, text: str, sentence: AlignedSentence) -> None:
    """Store the parse of `sentence` in `doc`, whose text is `text`."""
    record = encode_tree(text, sentence)
    user_data.put_record(doc, SENTENCE_PREFIX, sentence.start_char, record["check"], record)


def restore_sentence_record(doc: Doc, text: str, char_offset: int, record: Record) -> None:
    """Store a sentence `record` that was read from JSON, unless `text` differs at `char_offset`.

    Raise `TypeError` or `ValueError` if it is malformed.
    """
    record = user_data.migrate_record(SENTENCE_PREFIX, record)
    starts, ends = tuple(map(int, record["starts"])), tuple(map(int, record["ends"]))
    tags = tuple(map(str, record["tags"]))
    constituents = tuple([(int(i), int(j), str(label)) for i, j, label in record["constituents"]])
    clauses = tuple([(int(start), int(end)) for start, end in record["clauses"]])
    spans = [*clauses, *((start, end) for start, end, _ in constituents)]
    if not 0 < len(starts) == len(ends) == len(tags) or not all(
        0 <= start < end <= len(tags) for start, end in spans
    ):
        raise ValueError(f"the parse at {char_offset} in `analysis` does not match its words")
    if matches_sentence(text, char_offset, record):
        fields = {
            key: record[key] for key in ("check", "supplied", "shallow", "list") if key in record
        }
        fields |= {"starts": starts, "ends": ends, "tags": tags}
        fields |= {"constituents": constituents, "clauses": clauses}
        user_data.put_record(doc, SENTENCE_PREFIX, char_offset, record["check"], fields)


def iter_stored_trees(doc: Doc, text: str, text_offset: int = 0) -> Iterator[StoredTree]:
    """Yield the trees stored for `text`. Their leaves are the surface forms of the words.

    `text` is `doc.text`, or whole sentences of it that start at `text_offset`.
    """
    records = user_data.iter_records_between(
        doc, SENTENCE_PREFIX, text_offset, text_offset + len(text)
    )
    for char_offset, record in records:
        starts, ends = (
            [char_offset + offset for offset in record[key]] for key in ("starts", "ends")
        )
        if matches_sentence(text, char_offset - text_offset, record):
            words = [
                text[start - text_offset : end - text_offset]
                for start, end in zip(starts, ends, strict=True)
            ]
            constituents = [(start, end, label) for start, end, label in record["constituents"]]
            yield starts, ends, Tree(words, list(record["tags"]), constituents), record


def iter_span_trees(span: Span) -> Iterator[StoredTree]:
    """Yield the trees of the sentences that lie entirely in `span`."""
    return iter_stored_trees(span.doc, span.text, span.start_char)


def read_trees(doc: Doc) -> list[Tree]:
    """Return the tree of each parsed sentence in `doc`. This is the getter of `Doc._.srl_trees`."""
    return [tree for _, _, tree, _ in iter_stored_trees(doc, doc.text)]


def read_parsed_sentences(doc: Doc, text: str) -> list[AlignedSentence]:
    """Return the sentences of `doc` that have a tree, with the words normalized for the stages."""
    sentences = []
    for starts, ends, tree, record in iter_stored_trees(doc, text):
        list_part = get_list_part(record)
        list_context = list_part and (starts[0] - record["starts"][0], list_part)
        tree.words = list(map(normalize_word, tree.words))
        clauses = [(start, end) for start, end in record["clauses"]]
        if empty_indices := {index for index, word in enumerate(tree.words) if not word}:
            tree = tree.remove_words(empty_indices)
            clauses = tree.find_clauses()
            starts, ends = (
                [offset for index, offset in enumerate(offsets) if index not in empty_indices]
                for offsets in (starts, ends)
            )
        if tree.words:
            parse = Parse(
                tree, clauses, is_supplied=record["supplied"], is_shallow=record["shallow"]
            )
            sentences.append(
                AlignedSentence(tree.words, starts, ends, parse, list_context=list_context)
            )
    return sentences


def _convert_tree(source: object, sentence_number: int) -> Tree:
    """Validate `source`, which is a `Tree` or an object whose `str` is a bracketed tree."""
    try:
        tree = source if isinstance(source, Tree) else Tree.from_string(str(source))
        if tree is source:
            # A `Tree` that the user constructed is validated by a round trip through a string.
            round_trip = Tree.from_string(str(replace(tree, words=["w"] * len(tree.words))))
            if round_trip.constituents != list(tree.constituents):
                raise FormatError("its constituents cross, or are not in preorder")
    except (ValueError, IndexError) as error:
        raise FormatError(
            f"The tree of sentence {sentence_number} is malformed: {error}."
        ) from None
    if len(tree.words) > MAX_TREE_WORDS:
        raise FormatError(
            f"The tree of sentence {sentence_number} has more than {MAX_TREE_WORDS} words."
        )
    return tree


def _align_tree(
    text: str, words: Sequence[Word], tree: Tree, sentence_number: int
) -> AlignedSentence:
    """Pair `tree` with `words`. Raise `FormatError` if a leaf differs from its word."""
    for index, leaf in enumerate(tree.words):
        if index == len(words):
            actual = "no more words"
        elif normalize_word(leaf) != words[index].text:
            actual = repr(text[words[index].start : words[index].end])
        else:
            continue
        raise FormatError(
            f"The tree of sentence {sentence_number} ({' '.join(tree.words[:8])!r}) has {leaf!r} "
            f"as word {index + 1}, where the Doc has {actual}."
        )
    sentence = AlignedSentence.from_words(words)
    sentence.parse = Parse.from_tree(tree, is_supplied=True)
    return sentence


def _align_with_stored_sentences(
    text: str, stored_sentences: Sequence[AlignedSentence], trees: Sequence[Tree]
) -> list[AlignedSentence]:
    """Align `trees` with the words of `stored_sentences`.

    The trees of a list repeat its stem, so they cannot be aligned with the Doc's words in order.
    """
    sentences = []
    for sentence_number, (stored, tree) in enumerate(zip(stored_sentences, trees, strict=True), 1):
        words = list(map(Word, stored.words, stored.starts, stored.ends, strict=True))
        sentence = _align_tree(text, words, tree, sentence_number)
        sentences.append(replace(sentence, list_context=stored.list_context))
    return sentences


def _align_with_doc(doc: Doc, text: str, trees: Sequence[Tree]) -> list[AlignedSentence]:
    """Align `trees` with the words of `doc` or, if the counts differ, with its tokens."""
    token_starts, token_ends = user_data.get_token_offsets(doc)
    words = extract_words(text, token_starts, token_ends)
    if sum(len(tree.words) for tree in trees) != len(words):
        words = [
            Word(normalize_word(text[start:end]), start, end)
            for start, end in zip(token_starts, token_ends, strict=True)
            if text[start:end].strip()
        ]
    forced_starts, _ = get_preset_boundaries(doc, token_starts, words)
    sentences, start = [], 0
    for sentence_number, tree in enumerate(trees, 1):
        end = start + len(tree.words)
        sentences.append(_align_tree(text, words[start:end], tree, sentence_number))
        if not forced_starts.isdisjoint(range(start + 1, end)):
            raise FormatError(
                f"The tree of sentence {sentence_number} crosses a sentence boundary of the Doc."
            )
        start = end
    if trees and start < len(words):
        remaining_text = text[words[start].start :][:40]
        raise FormatError(
            f"The trees end with sentence {len(trees)}, but the Doc continues: {remaining_text!r}."
        )
    return sentences


def write_trees(doc: Doc, trees: Iterable[object]) -> None:
    """Replace the trees of `doc`, and delete its candidates. This sets `Doc._.srl_trees`.

    Args:
        doc: The Doc to modify.
        trees: A `Tree`, an NLTK tree or a bracketed string for each sentence. The leaves are the
            Doc's tokens without whitespace, or the words of the Doc's current trees.

    Raises:
        FormatError: A tree is malformed or does not match the text. `doc` is then unchanged.
    """
    if isinstance(trees, str | Tree):
        trees = [trees]
    new_trees = [_convert_tree(tree, number) for number, tree in enumerate(trees, 1)]
    text = doc.text
    stored_sentences = read_parsed_sentences(doc, text)
    stored_lengths = [len(sentence.words) for sentence in stored_sentences]
    has_same_lengths = stored_lengths == [len(tree.words) for tree in new_trees]
    if has_same_lengths and any(sentence.list_context for sentence in stored_sentences):
        sentences = _align_with_stored_sentences(text, stored_sentences, new_trees)
    else:
        sentences = _align_with_doc(doc, text, new_trees)
    # An unchanged tree keeps its record, so that its chart can still be restored.
    stored_trees = {
        tuple(starts): (tree, record) for starts, _, tree, record in iter_stored_trees(doc, text)
    }
    user_data.clear_records(doc, SENTENCE_PREFIX, CANDIDATES_PREFIX)
    for sentence in sentences:
        tree, record = stored_trees.get(tuple(sentence.starts), (None, {}))
        if sentence.parse and tree == sentence.parse.tree:
            user_data.put_record(
                doc, SENTENCE_PREFIX, sentence.start_char, record["check"], dict(record)
            )
        else:
            write_tree(doc, text, sentence)


def supply_trees(doc: Doc, sentences: Iterable[tuple[Span, object | None]]) -> None:
    """Store the tree of each of `sentences` that has one. Its leaves are the span's tokens."""
    text, sentences_to_write = doc.text, []
    for sentence_number, (span, source) in enumerate(sentences, 1):
        if source is None:
            continue
        words = [
            Word(normalize_word(token.text), token.idx, token.idx + len(token))
            for token in span
            if not is_whitespace(token)
        ]
        tree = _convert_tree(source, sentence_number)
        if len(tree.words) < len(words):
            raise FormatError(f"The tree of sentence {sentence_number} lacks some of its words.")
        sentences_to_write.append(_align_tree(text, words, tree, sentence_number))
    char_ranges = [(sentence.start_char, sentence.end_char) for sentence in sentences_to_write]
    user_data.delete_records(doc, SENTENCE_PREFIX, char_ranges)
    for sentence in sentences_to_write:
        write_tree(doc, text, sentence)
