"""Conversion between Docs and JSON records with character offsets."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise
from operator import add
from typing import Any, overload

import numpy as np
from spacy.attrs import SENT_START
from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from spacy_srl.annotations.accessors import Selection, SelectionItem, is_collection, iter_doclikes
from spacy_srl.annotations.doc_conversion import get_passages, get_sentence_tree
from spacy_srl.annotations.frame_serialization import write_frames
from spacy_srl.annotations.frames import Argument, Frame
from spacy_srl.core.errors import FormatError, SrlError
from spacy_srl.formats.analysis import restore_analysis, serialize_analysis
from spacy_srl.preprocessing.tokenization import get_blank_english, tokenize_english
from spacy_srl.storage.clusters import has_clusters, read_clusters, write_clusters
from spacy_srl.storage.trees import supply_trees
from spacy_srl.storage.user_data import get_token_offsets

FORMAT_VERSION = 2
_VERSION_1_KEYS = ("version", "text", "tokens", "sentences", "frames")
RECORD_KEYS = (*_VERSION_1_KEYS, "analysis", "clusters")
_OFFSET_KEYS = ("start", "end", "tokens", "clusters")
_PROBABILITY_KEYS = ("score", "happened")


def get_record_keys(record: Mapping[str, Any]) -> tuple[str, ...]:
    """Return the keys that the version of `record` defines. Any other key is the user's column."""
    return _VERSION_1_KEYS if record.get("version", 1) == 1 else RECORD_KEYS


def serialize_frame(frame: Frame, text: str, origin: int = 0) -> dict[str, Any]:
    """Return `frame` as JSON data, with offsets into `text`.

    `text` is the text of the Doc from the character offset `origin` onward.
    """

    def serialize_range(start: int, end: int) -> dict[str, Any]:
        start, end = start - origin, end - origin
        return {"text": text[start:end], "start": start, "end": end}

    def serialize_token(token: Token) -> dict[str, Any]:
        return serialize_range(token.idx, token.idx + len(token))

    return {
        "predicate": serialize_token(frame.predicate),
        "roleset": frame.roleset,
        "kind": frame.kind,
        "score": frame.score,
        "happened": frame.happened,
        "particles": list(map(serialize_token, frame.particles)),
        "arguments": [
            {
                "role": argument.role,
                "name": argument.name,
                **serialize_range(argument.span.start_char, argument.span.end_char),
                "score": argument.score,
            }
            for argument in frame.arguments
        ],
    }


def serialize_clusters(doc: Doc, start_char: int, end_char: int) -> list[list[list[int]]]:
    """Return the mentions of each cluster in [`start_char`, `end_char`), with offsets from there.

    A cluster is omitted if the range leaves it only one of several mentions.
    """
    clusters = []
    for cluster in read_clusters(doc):
        mentions = [
            [start - start_char, end - start_char]
            for start, end in cluster
            if start_char <= start and end <= end_char
        ]
        if len(mentions) >= min(len(cluster), 2):
            clusters.append(mentions)
    return clusters


def _build_record(doclike: Doc | Span, include_trees: bool) -> dict[str, Any]:
    """Return the record of `doclike`. A span is extended to complete sentences."""
    doc, passages = doclike.doc, get_passages(doclike)
    full_span = None
    if isinstance(doclike, Doc):
        text, origin, token_offsets = doc.text, 0, zip(*get_token_offsets(doc), strict=True)
    else:
        full_span = doc[passages[0].span.start : passages[-1].span.end] if passages else doclike
        text, origin = full_span.text, full_span.start_char
        starts = [token.idx - origin for token in full_span]
        token_offsets = zip(starts, map(add, starts, map(len, full_span), strict=True), strict=True)
    sentences: list[dict[str, Any]] = [
        {"start": span.start_char - origin, "end": span.end_char - origin} for span, _ in passages
    ]
    if include_trees:
        for sentence, (span, _) in zip(sentences, passages, strict=True):
            if tree := get_sentence_tree(span):
                sentence["tree"] = str(tree)
    record = {
        "version": FORMAT_VERSION,
        "text": text,
        "tokens": [[start, end] for start, end in token_offsets if not text[start:end].isspace()],
        "sentences": sentences,
        "frames": [
            serialize_frame(frame, text, origin) for _, frames in passages for frame in frames
        ],
        "analysis": serialize_analysis(doclike, full_span),
    }
    if has_clusters(doc):
        record["clusters"] = serialize_clusters(doc, origin, origin + len(text))
    return record


@overload
def to_json(doc: SelectionItem, *, trees: bool = False) -> dict[str, Any]: ...  # type: ignore[overload-overlap]
@overload
def to_json(doc: Iterable[SelectionItem], *, trees: bool = False) -> list[dict[str, Any]]: ...
def to_json(doc: Selection, *, trees: bool = False) -> dict[str, Any] | list[dict[str, Any]]:
    """Convert frames to a JSON-serializable record, which `from_json` reads.

    Args:
        doc: A labeled Doc, a span, a frame or an event, or an iterable of these. The record of a
            span, a frame or an event contains only the sentences that it overlaps.
        trees: Whether to include the parse tree of each sentence.

    Returns:
        A dict with `version`, `text`, `tokens`, `sentences`, `frames` and `analysis`, or a list of
        such dicts if `doc` is an iterable. A Doc with coreference also has `clusters`. Offsets
        count characters from the start of `text`.

    Raises:
        SrlError: If `doc` is not labeled.
    """
    records = [_build_record(doclike, trees) for doclike in iter_doclikes(doc)]
    return records if is_collection(doc) else records[0]


def _read_token_offsets(record: Mapping[str, Any]) -> list[tuple[int, int]]:
    """Return the start and end offset of each token in `record`.

    If `record` has no `tokens`, use spaCy's, split at each frame offset that falls inside one.
    """
    text = record["text"]
    if "tokens" in record:
        return [(start, end) for start, end in record["tokens"]]
    frame_offsets = {
        char_range[key]
        for frame in record["frames"]
        for char_range in (frame["predicate"], *frame.get("particles", ()), *frame["arguments"])
        for key in ("start", "end")
    }
    token_offsets: list[tuple[int, int]] = []
    for start, end in tokenize_english(text):
        if not text[start:end].isspace():
            inner_offsets = sorted(frame_offsets.intersection(range(start + 1, end)))
            token_offsets += pairwise([start, *inner_offsets, end])
    return token_offsets


def _build_doc(vocab: Vocab, text: str, token_offsets: list[tuple[int, int]]) -> Doc:
    """Return `text` as a Doc with tokens at `token_offsets`.

    As in spaCy's tokenizer, a gap between tokens becomes a token, except for its first space.
    """
    words: list[str] = []
    spaces: list[bool] = []
    cursor = 0
    for start, end in [*token_offsets, (len(text), len(text))]:
        if not cursor <= start <= end <= len(text):
            raise FormatError(f"the token at {start} to {end} is out of order or outside the text")
        if words and cursor < start and text[cursor] == " ":
            spaces[-1], cursor = True, cursor + 1
        new_words = [word for word in (text[cursor:start], text[start:end]) if word]
        words += new_words
        spaces += [False] * len(new_words)
        cursor = end
    return Doc(vocab, words, spaces)


def _resolve_span(doc: Doc, char_range: Mapping[str, Any]) -> Span:
    """Return the span at the `start` and `end` of `char_range`, and verify its optional `text`."""
    start, end = char_range["start"], char_range["end"]
    span = doc.char_span(start, end) if 0 <= start < end else None
    if span is None:
        raise FormatError(f"characters {start} to {end} are not whole tokens of the text")
    if char_range.get("text", span.text) != span.text:
        raise FormatError(
            f"characters {start} to {end} are {span.text!r}, not {char_range['text']!r}"
        )
    return span


def _find_token_splits(record: Mapping[str, Any]) -> dict[tuple[int, int], list[int]]:
    """Map the offsets of each token that has several frames to the offsets at which to split it.

    A merged token can be the predicate of several frames, but `write_frames` accepts one frame per
    token. Such a token is therefore split before the frames are written, and merged afterward.
    """
    text = record["text"]
    frame_counts = Counter(
        (frame["predicate"]["start"], frame["predicate"]["end"]) for frame in record["frames"]
    )
    shared_tokens = {
        (start, end) for start, end in record.get("tokens", ()) if frame_counts[start, end] > 1
    }
    token_splits = {}
    for start, end in shared_tokens:
        nonspace_offsets = [i for i in range(start, end) if text[i].strip()]
        token_splits[start, end] = nonspace_offsets[1 : frame_counts[start, end]]
    return token_splits


def _deserialize_frames(
    record: Mapping[str, Any], doc: Doc, split_offsets: set[int]
) -> list[Frame]:
    """Return the frames of `record`. `split_offsets` are the starts of temporary tokens."""
    frames: list[Frame] = []
    predicate_indices: set[int] = set()
    for frame in record["frames"]:
        predicate_span = _resolve_span(doc, frame["predicate"])
        predicate = predicate_span[0]
        if predicate.i in predicate_indices:
            unused_tokens = (
                token
                for token in predicate_span
                if token.idx in split_offsets and token.i not in predicate_indices
            )
            predicate = next(unused_tokens, predicate)
        predicate_indices.add(predicate.i)
        arguments = [
            Argument(
                argument["role"],
                _resolve_span(doc, argument),
                argument.get("score", 1.0),
                argument.get("name", ""),
            )
            for argument in frame["arguments"]
        ]
        particle_spans = [
            predicate_span[1:],
            *(_resolve_span(doc, particle) for particle in frame.get("particles", ())),
        ]
        particles = [
            token for span in particle_spans for token in span if token.idx not in split_offsets
        ]
        roleset, happened = frame["roleset"], frame.get("happened")
        kind, score = frame.get("kind", "verb"), frame.get("score", 1.0)
        frames.append(Frame(predicate, roleset, arguments, kind, score, particles, happened))
    return frames


def _convert_offsets(value: Any, key: str = "") -> Any:
    """Return the JSON `value` under `key` with each integral float as an integer, except scores.

    pandas and R write the offset 12 as `12.0`.
    """
    if isinstance(value, list):
        return [item if type(item) in (int, str) else _convert_offsets(item, key) for item in value]
    if isinstance(value, dict):
        return {
            name: item if type(item) in (int, str) else _convert_offsets(item, name)
            for name, item in value.items()
        }
    if isinstance(value, float) and key not in _PROBABILITY_KEYS:
        if value.is_integer():
            return int(value)
        if key in _OFFSET_KEYS:
            raise FormatError(f"the offset {value} in {key!r} is not an integer")
    return value


def _deserialize_record(record: Mapping[str, Any], vocab: Vocab) -> Doc:
    """Return a Doc with the tokens, frames, sentence boundaries and trees of `record`."""
    token_splits = _find_token_splits(record)
    token_offsets = [
        offsets
        for start, end in _read_token_offsets(record)
        for offsets in pairwise([start, *token_splits.get((start, end), ()), end])
    ]
    doc = _build_doc(vocab, record["text"], token_offsets)
    split_offsets = {offset for offsets in token_splits.values() for offset in offsets}
    write_frames(doc, _deserialize_frames(record, doc, split_offsets))
    if token_splits:
        with doc.retokenize() as retokenizer:
            for start, end in token_splits:
                retokenizer.merge(_resolve_span(doc, {"start": start, "end": end}))
    sentences = [
        (_resolve_span(doc, sentence), sentence.get("tree"))
        for sentence in record.get("sentences", ())
    ]
    if sentences:
        start_indices = {0, *(span.start for span, _ in sentences[1:])}
        sent_starts: Any = np.array([1 if i in start_indices else -1 for i in range(len(doc))])
        doc.from_array([SENT_START], sent_starts.astype("uint64"))
    if analysis := record.get("analysis"):
        analysis = json.loads(analysis) if isinstance(analysis, str) else analysis
        restore_analysis(doc, record["text"], analysis)
    # A tree that equals the one from `analysis` is not the user's, so a pipeline may replace it.
    supply_trees(
        doc,
        [
            (span, tree if tree and tree != str(get_sentence_tree(span)) else None)
            for span, tree in sentences
        ],
    )
    if (clusters := record.get("clusters")) is not None:
        write_clusters(doc, clusters)
    return doc


def from_json(record: Mapping[str, Any], vocab: Vocab | None = None) -> Doc:
    """Build a labeled Doc from a record in the format of `to_json`.

    Args:
        record: The record. Only `text` and `frames` are required. Each frame needs `predicate`,
            `roleset` and `arguments`.
        vocab: The vocabulary of the Doc. The default is that of a blank English pipeline.

    Returns:
        The Doc, with its frames, and with the sentences and trees that `record` contains.

    Raises:
        FormatError: If a required field is missing, an offset does not match the text or the
            tokens, or the format version is not supported.
    """
    try:
        if record.get("version", 1) not in (1, FORMAT_VERSION):
            raise FormatError(
                f"the record has format version {record['version']}, but this release reads "
                f"versions up to {FORMAT_VERSION}: upgrade spacy-srl"
            )
        vocab = get_blank_english().vocab if vocab is None else vocab
        fields = {key: record[key] for key in get_record_keys(record) if key in record}
        return _deserialize_record(_convert_offsets(fields), vocab)
    except KeyError as error:
        raise FormatError(f"the record lacks the field {error}") from None
    except SrlError:
        raise
    except (TypeError, AttributeError, IndexError, ValueError) as error:
        raise FormatError(f"the record is not in spacy-srl's JSON format: {error}") from None
