"""Complete the sentences whose frames no model wrote, so that they give the same events.

Brackets, CoNLL, version 1 of the JSON format and a user's own frames lack some of what the event
rules need: the tree, `happened`, a predicate's kind, a light verb's noun, or the frames of a list's
stem. The default model supplies these on demand. Its results are never stored in the Doc.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import batched
from weakref import WeakKeyDictionary

from spacy.tokens import Doc

from spacy_srl.core.batch import Batch, Parse, Words
from spacy_srl.core.propositions import Proposition
from spacy_srl.engine.labeler import Labeler
from spacy_srl.engine.options import Options
from spacy_srl.preprocessing.normalization import normalize_word
from spacy_srl.preprocessing.sentence_segmentation import split_sentences
from spacy_srl.storage.frames import FrameRecord, encode_proposition
from spacy_srl.storage.propositions import iter_aligned_propositions
from spacy_srl.storage.sentence_alignment import AlignedSentence, align_segments, get_covering_span
from spacy_srl.storage.sentence_ranges import SentenceRange, iter_record_ranges
from spacy_srl.storage.trees import encode_tree
from spacy_srl.storage.words import extract_words

_SENTENCES_PER_BATCH = 64

type _Results = dict[tuple[str, ...], tuple[Parse, Sequence[Proposition]]]

_results_by_doc: WeakKeyDictionary[Doc, _Results] = WeakKeyDictionary()
"""The model's results for each Doc, keyed by the words of a sentence."""


@cache
def _load_labeler() -> Labeler:
    """Load the stages with their default options."""
    return Labeler(Options())


def _label_sentences(doc: Doc, sentences: Sequence[AlignedSentence]) -> None:
    """Set the `parse` and the `propositions` of `sentences`, which belong to `doc`."""
    results = _results_by_doc.setdefault(doc, {})
    new_sentences = {tuple(sentence.words) for sentence in sentences}.difference(results)
    for group in batched(sorted(new_sentences, key=len), _SENTENCES_PER_BATCH, strict=False):
        batch = _load_labeler()(Batch(Words(group), [None] * len(group)))
        for words, parse, propositions in zip(group, batch.parses, batch.propositions, strict=True):
            results[words] = Parse.from_tree(parse.tree), propositions
    for sentence in sentences:
        sentence.parse, sentence.propositions = results[tuple(sentence.words)]


def _needs_reanalysis(sentence_range: SentenceRange) -> bool:
    """Return whether `sentence_range` lacks a tree, or no model wrote its tree and frames."""
    record = sentence_range.tree_record
    return record is None or (
        record["supplied"]
        and "list" not in record
        and {frame.happened for frame in sentence_range.frame_records} == {None}
    )


def _segment_range(doc: Doc, sentence_range: SentenceRange, text: str) -> list[AlignedSentence]:
    """Return the segments of `sentence_range`, with offsets into its `text`."""
    if record := sentence_range.tree_record:
        starts, ends = record["starts"], record["ends"]
        texts = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        return [AlignedSentence([normalize_word(word) or "*" for word in texts], starts, ends)]
    span = get_covering_span(doc, sentence_range.start_char, sentence_range.end_char)
    starts = [token.idx - sentence_range.start_char for token in span]
    ends = [start + len(token) for start, token in zip(starts, span, strict=True)]
    words = extract_words(text, starts, ends)
    return align_segments(text, words, split_sentences(text, words, (), range(1, len(words))))


def _predict_frames(
    sentences: Sequence[AlignedSentence], text: str, char_offset: int
) -> dict[int, FrameRecord]:
    """Return the model's frames in `sentences` by offset. Their `text` starts at `char_offset`."""
    frames, lexicon = {}, _load_labeler().lexicon
    for offsets, proposition in iter_aligned_propositions(sentences):
        roleset = proposition.roleset
        names = [
            lexicon.get_role_name(roleset, argument.role) for argument in proposition.arguments
        ]
        frame = encode_proposition(text, offsets, proposition, names, lexicon.has_agent(roleset))
        frame.char_offset += char_offset
        frames[frame.char_offset] = frame
    return frames


def _complete_frames(
    frames: Sequence[FrameRecord], predicted: dict[int, FrameRecord], *, has_tree: bool
) -> list[FrameRecord]:
    """Return `frames` with `happened` from the `predicted` frames, and with light verbs' nouns.

    Unless the sentence `has_tree`, "verb" may be a format's default, so the predicted kind counts.
    """
    completed = {}
    for frame in frames:
        prediction = predicted.get(frame.char_offset, frame)
        completed[frame.char_offset] = replace(
            frame,
            kind=prediction.kind if frame.kind == "verb" and not has_tree else frame.kind,
            happened=prediction.happened if frame.happened is None else frame.happened,
        )
    light_verb_offsets = {frame.char_offset for frame in frames if frame.roleset.endswith(".LV")}
    for offset, prediction in predicted.items():
        if any(
            role == "ARGM-LVB" and offset + start in light_verb_offsets
            for start, _, _, role, *_ in prediction.arguments
        ):
            completed.setdefault(offset, prediction)
    return [frame for _, frame in sorted(completed.items()) if frame.may_be_event]


def _find_governors(predicted: dict[int, FrameRecord], predicate_offset: int) -> list[FrameRecord]:
    """Return the `predicted` frames that precede and govern the predicate at `predicate_offset`.

    In a format that repeats a list's stem for each item, only the first item has the stem's frames.
    """
    return [
        frame
        for offset, frame in predicted.items()
        if offset < predicate_offset
        and any(start <= predicate_offset - offset < end for start, end, *_ in frame.arguments)
    ]


def _iter_completed_ranges(
    sentence_range: SentenceRange, text: str, sentences: Sequence[AlignedSentence]
) -> Iterator[SentenceRange]:
    """Yield `sentence_range`, or its list items, with the results in `sentences` added."""
    start_char, has_tree = sentence_range.start_char, sentence_range.tree_record is not None
    predicted = _predict_frames(sentences, text, start_char)
    frames = _complete_frames(sentence_range.frame_records, predicted, has_tree=has_tree)
    if has_tree:
        ranges = [replace(sentence_range, frame_records=[])]
    elif len(sentences) == 1 and not sentences[0].list_context:
        # The range stays whole, because an argument may include characters that are not words.
        record = encode_tree(text, sentences[0]) | {
            "starts": sentences[0].starts,
            "ends": sentences[0].ends,
        }
        ranges = [replace(sentence_range, tree_record=record, frame_records=[])]
    else:
        records = [(start_char + item.start_char, encode_tree(text, item)) for item in sentences]
        ranges = list(iter_record_ranges(records))
    later_starts = [item_range.start_char for item_range in ranges[1:]]
    for frame in frames:
        ranges[bisect_right(later_starts, frame.char_offset)].frame_records.append(frame)
    if len(ranges) == 1 and frames and not has_tree:
        first_offset = min(frame.char_offset for frame in (*frames, *sentence_range.frame_records))
        ranges[0].governor_records = _find_governors(predicted, first_offset)
    yield from ranges


def reanalyze_ranges(
    doc: Doc, text: str, text_offset: int, ranges: Sequence[SentenceRange]
) -> list[SentenceRange]:
    """Return `ranges`, each with a tree. One that needs a tree and has no words is omitted.

    `text` starts at `text_offset` in `doc`.
    """
    inputs = {}
    for index, sentence_range in enumerate(ranges):
        if _needs_reanalysis(sentence_range):
            start, end = (
                sentence_range.start_char - text_offset,
                sentence_range.end_char - text_offset,
            )
            inputs[index] = text[start:end], _segment_range(doc, sentence_range, text[start:end])
    if not inputs:
        return list(ranges)
    _label_sentences(doc, [sentence for _, sentences in inputs.values() for sentence in sentences])
    completed: list[SentenceRange] = []
    for index, sentence_range in enumerate(ranges):
        if index not in inputs:
            completed.append(sentence_range)
        elif inputs[index][1]:
            completed += _iter_completed_ranges(sentence_range, *inputs[index])
    return completed
