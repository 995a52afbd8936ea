"""Conversion between Docs and CoNLL documents."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from spacy_srl.annotations.accessors import (
    Selection,
    is_collection,
    iter_doclikes,
    iter_merged_doclikes,
)
from spacy_srl.annotations.doc_conversion import (
    build_labeled_sentence,
    convert_passage_to_sentence,
    convert_sentences_to_doc,
    get_passages,
)
from spacy_srl.annotations.frame_context import get_frame_contexts
from spacy_srl.core.errors import FormatError, SrlError
from spacy_srl.core.propositions import LabeledSentence
from spacy_srl.formats.conll_columns import format_conll_sentence, read_conll
from spacy_srl.preprocessing.long_sentences import MAX_SENTENCE_WORDS
from spacy_srl.preprocessing.tokenization import get_blank_english

_DOCUMENT_HEADER = re.compile(r"#begin document \(?(.*?)\)?(; part 0+)?\s*")
_NONZERO_PART_SUFFIX = re.compile(r"; part 0*[1-9]\d*\s*$")


def _iter_sentences(doclike: Doc | Span) -> Iterator[LabeledSentence]:
    """Yield the sentences of `doclike`, and each item of a long list with its stem.

    A sentence has a cell for each word and predicate, so a whole list would take quadratic space.
    """
    for passage in get_passages(doclike):
        contexts = get_frame_contexts(passage) if len(passage.span) > MAX_SENTENCE_WORDS else []
        if len(contexts) > 1:
            yield from (build_labeled_sentence(item.tokens, item.frames) for item in contexts)
        else:
            yield convert_passage_to_sentence(passage)


def _format_document(selection: Selection, document_name: str) -> str:
    """Return the sentences of `selection` as one CoNLL-2012 document."""
    body = "".join(
        format_conll_sentence(replace(sentence, document=document_name))
        for doclike in iter_merged_doclikes(selection)
        for sentence in _iter_sentences(doclike)
    )
    return f"#begin document ({document_name}); part 000\n{body}#end document\n"


def to_conll(doc: Selection, document: str = "doc") -> str:
    """Convert frames and trees to CoNLL-2012 columns.

    Args:
        doc: A labeled Doc, a span, a frame or an event, or an iterable of these.
        document: The document name. If `doc` is an iterable, a number is appended for each Doc.

    Returns:
        The text of one CoNLL document per Doc.

    Raises:
        SrlError: If `doc` is not labeled.
    """
    document_name = "_".join(document.split()) or "doc"
    if not is_collection(doc):
        return _format_document(doc, document_name)
    groups = groupby(iter_doclikes(doc), lambda doclike: doclike.doc)
    return "".join(
        _format_document(doclikes, f"{document_name}-{document_number}")
        for document_number, (_, doclikes) in enumerate(groups, 1)
    )


def _split_at_headers(lines: Iterable[str]) -> Iterator[tuple[int, str | None, Iterator[str]]]:
    """Split `lines` at each header that starts a new document.

    Yield the first line number, the name in the header (None before the first header) and the
    lines of each section.
    """
    section_key: tuple[int, str | None] = (1, None)

    def get_section_key(numbered_line: tuple[int, str]) -> tuple[int, str | None]:
        nonlocal section_key
        line_number, line = numbered_line
        if (header := _DOCUMENT_HEADER.fullmatch(line)) and not _NONZERO_PART_SUFFIX.search(line):
            section_key = line_number, header[1]
        return section_key

    for (line_number, header_name), group in groupby(enumerate(lines, 1), get_section_key):
        yield line_number, header_name, (line for _, line in group)


def _group_sentences_by_document(
    lines: Iterable[str], source_name: object
) -> Iterator[tuple[str, list[LabeledSentence]]]:
    """Yield the name and the sentences of each document in `lines`, including empty ones."""
    for line_number, header_name, section_lines in _split_at_headers(lines):
        sentences = read_conll(section_lines, source_name, line_number)
        if first_sentence := next(sentences, None):
            groups = groupby(chain([first_sentence], sentences), lambda sentence: sentence.document)
            for name, group in groups:
                if name == "-" and header_name != "-":
                    yield from ((name, [sentence]) for sentence in group)
                else:
                    yield name, list(group)
        elif header_name:
            yield header_name, []


def read_conll_docs(
    lines: Iterable[str], vocab: Vocab, source_name: object
) -> Iterator[tuple[str, Doc]]:
    """Yield the name and the Doc of each document in `lines`. Errors start with `source_name`.

    In a layout without a document column, each sentence is a document with the name `-`.
    """
    for name, sentences in _group_sentences_by_document(lines, source_name):
        try:
            yield name, convert_sentences_to_doc(vocab, sentences)
        except SrlError as error:
            first_words = " ".join(sentences[0].words[:8])
            raise FormatError(f"{source_name}, near {first_words!r}: {error}") from None


def from_conll(text: str, vocab: Vocab | None = None) -> list[Doc]:
    """Parse CoNLL-2005, CoNLL-2012 or PropBank-release columns.

    Args:
        text: The content of a CoNLL file.
        vocab: The vocabulary of the Docs. The default is that of a blank English pipeline.

    Returns:
        One Doc per document, with its frames and trees. In a layout without a document column,
        each sentence is a document.

    Raises:
        FormatError: If the layout is unknown, a bracket is unmatched or a role is invalid.
    """
    vocab = get_blank_english().vocab if vocab is None else vocab
    lines = text.removeprefix("\ufeff").split("\n")
    return [doc for _, doc in read_conll_docs(lines, vocab, "CoNLL")]
