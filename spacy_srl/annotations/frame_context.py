"""Select the tokens that the output formats write with each frame.

For a list item, these are the stem and that item, so that the output size is not quadratic in the
length of the list.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple

from spacy.tokens import Span, Token

from spacy_srl.annotations.doc_conversion import Passage
from spacy_srl.annotations.frames import Frame
from spacy_srl.storage.sentence_alignment import get_covering_span
from spacy_srl.storage.user_data import SENTENCE_PREFIX, Record, is_whitespace, iter_records
from spacy_srl.storage.windows import merge_window_records


class FrameContext(NamedTuple):
    """Frames, and the possibly discontinuous text that they occur in."""

    spans: Sequence[Span]
    frames: Sequence[Frame]

    @property
    def start_char(self) -> int:
        """The offset in the Doc's text at which the first span starts."""
        return self.spans[0].start_char

    @property
    def tokens(self) -> list[Token]:
        """The tokens of all the spans."""
        return list(chain.from_iterable(self.spans))

    @property
    def text(self) -> str:
        """The texts of the spans, joined by spaces."""
        return " ".join([span.text for span in self.spans])


def _iter_contiguous_spans(passage_span: Span, token_indices: Iterable[int]) -> Iterator[Span]:
    """Group the `token_indices` in `passage_span` into spans, which may include whitespace."""
    doc = passage_span.doc
    start, *later_indices = sorted(
        index for index in token_indices if passage_span.start <= index < passage_span.end
    )
    end = start + 1
    for index in later_indices:
        if index > end + 1 or (index == end + 1 and not is_whitespace(doc[end])):
            yield doc[start:end]
            start = index
        end = index + 1
    yield doc[start:end]


def _build_item_context(
    passage_span: Span, char_offset: int, record: Record, frames: Sequence[Frame]
) -> FrameContext:
    """Select the words of the sentence `record` at `char_offset`, and the tokens of `frames`."""
    spans = [
        get_covering_span(passage_span.doc, char_offset + start, char_offset + end)
        for start, end in zip(record["starts"], record["ends"], strict=True)
    ]
    spans += [argument.span for frame in frames for argument in frame.arguments]
    token_indices = {token.i for frame in frames for token in (frame.predicate, *frame.particles)}
    token_indices.update(*(range(span.start, span.end) for span in spans))
    return FrameContext(list(_iter_contiguous_spans(passage_span, token_indices)), frames)


def get_frame_contexts(passage: Passage) -> list[FrameContext]:
    """Return one context for `passage` or, if it is a list, one for each item with frames."""
    span, frames = passage
    records = merge_window_records(iter_records(span, SENTENCE_PREFIX))
    items = [(char_offset, record) for char_offset, record in records if "list" in record]
    if len(items) < 2 or not frames:
        return [FrameContext([span], frames)]
    item_boundaries = [char_offset for char_offset, _ in items[1:]]
    groups = groupby(frames, lambda frame: bisect_right(item_boundaries, frame.predicate.idx))
    return [_build_item_context(span, *items[index], list(group)) for index, group in groups]
