"""Write and read the coreference clusters in `Doc.spans`.

A cluster is the span group `coref_clusters_N`. spaCy does not update a span group's token indices
when a Doc is retokenized, so clusters are read by the character offsets that the group stores.

`Doc.from_docs` concatenates the groups that share a key. A record in `Doc.user_data` marks where
each original Doc starts, which keeps their clusters apart. A `Span.id` would do so too, but a span
with an ID does not equal the same slice of its Doc.
"""

import struct
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import srsly
from spacy.tokens import Doc, Span, SpanGroup

from spacy_srl.core.errors import SrlError
from spacy_srl.storage import user_data
from spacy_srl.storage.sentence_alignment import get_covering_span

type CharRange = tuple[int, int]
type Cluster = list[CharRange]
"""The character ranges of the mentions of one entity, in text order."""

CLUSTER_KEY_PREFIX = "coref_clusters"
"""The prefix of the `Doc.spans` keys that a coreference component writes."""
_DOC_START_PREFIX = "srl_clusters:"
_SERIALIZED_SPAN = struct.Struct(">QQQllll")
"""A span in `SpanGroup.to_bytes`: ID, KB ID, label, token range and character range."""


def _read_char_ranges(group: SpanGroup) -> Cluster:
    """Return the stored character range of each span in `group`.

    Indexing the group raises `IndexError` if a stale token index exceeds the Doc's length.
    """
    spans = srsly.msgpack_loads(SpanGroup.to_bytes(group))["spans"]
    return [_SERIALIZED_SPAN.unpack(span)[-2:] for span in spans]


class _ClusterGroup(SpanGroup):
    """A span group whose spans keep covering their text after the Doc is retokenized."""

    def __getitem__(self, index: int) -> Span:
        try:
            stored = super().__getitem__(index)
        except IndexError:
            self._align_tokens()
            stored = super().__getitem__(index)
        span = get_covering_span(self.doc, stored.start_char, stored.end_char)
        span.label, span.kb_id, span.id = stored.label, stored.kb_id, stored.id
        return span

    def to_bytes(self) -> bytes:
        self._align_tokens()
        return super().to_bytes()

    def _align_tokens(self) -> None:
        """Recompute each span's token indices from its character range, which is unchanged."""
        message = srsly.msgpack_loads(super().to_bytes())
        for index, serialized_span in enumerate(message["spans"]):
            *labels, _, _, start_char, end_char = _SERIALIZED_SPAN.unpack(serialized_span)
            span = get_covering_span(self.doc, start_char, end_char)
            message["spans"][index] = _SERIALIZED_SPAN.pack(
                *labels, span.start, span.end, start_char, end_char
            )
        self.from_bytes(srsly.msgpack_dumps(message))

    def set_char_ranges(self, char_ranges: Iterable[CharRange]) -> None:
        """Replace the spans with `char_ranges`, which need not be on token boundaries."""
        spans = [_SERIALIZED_SPAN.pack(0, 0, 0, 0, 0, *char_range) for char_range in char_ranges]
        self.from_bytes(srsly.msgpack_dumps({"name": self.name, "attrs": {}, "spans": spans}))
        self._align_tokens()


def write_clusters(doc: Doc, clusters: Iterable[Iterable[Sequence[int]]]) -> None:
    """Replace the clusters of `doc`, and number them from 1 in order of their first mentions.

    Args:
        doc: The Doc to modify.
        clusters: For each cluster, the `(start_char, end_char)` of its mentions, in any order.

    Raises:
        SrlError: If a range is empty or lies outside the text. Then `doc` is unchanged.
    """
    sorted_clusters = sorted(sorted({(start, end) for start, end in ranges}) for ranges in clusters)
    _, char_count = user_data.get_char_range(doc)
    for cluster in sorted_clusters:
        for start, end in cluster:
            if not 0 <= start < end <= char_count:
                raise SrlError(
                    f"The coreference mention at characters [{start}, {end}) is empty or outside "
                    f"the text, which has {char_count} characters."
                )
    for key in [key for key in doc.spans if key.startswith(CLUSTER_KEY_PREFIX)]:
        del doc.spans[key]
    for number, cluster in enumerate(filter(None, sorted_clusters), 1):
        group = _ClusterGroup(doc, name=f"{CLUSTER_KEY_PREFIX}_{number}")
        group.set_char_ranges(cluster)
        doc.spans[group.name] = group
    user_data.clear_records(doc, _DOC_START_PREFIX)
    if char_count:
        checksum = user_data.compute_checksum(doc.text[:char_count])
        record = {"length": char_count, "check": checksum}
        user_data.put_record(doc, _DOC_START_PREFIX, 0, checksum, record)


def _iter_doc_starts(doc: Doc) -> Iterator[int]:
    """Yield the offset of each resolved Doc in `doc`. `Doc.from_docs` may have joined several."""
    for offset, record in user_data.iter_records(doc, _DOC_START_PREFIX):
        if user_data.locate_span(doc, "", offset, offset + record["length"], record["check"]):
            yield offset


def read_clusters(doc: Doc) -> list[Cluster]:
    """Return the clusters of `doc`, from any component, in order of their first mentions."""
    groups = [group for key, group in doc.spans.items() if key.startswith(CLUSTER_KEY_PREFIX)]
    is_joined = groups and any(
        offset for offset, _ in user_data.iter_records(doc, _DOC_START_PREFIX)
    )
    doc_starts = list(_iter_doc_starts(doc)) if is_joined else []
    return sorted(
        list(cluster)
        for group in groups
        for _, cluster in groupby(
            sorted(_read_char_ranges(group)), lambda mention: bisect_right(doc_starts, mention[0])
        )
    )


def has_clusters(doc: Doc) -> bool:
    """Return whether coreference was resolved in `doc`, even if no cluster was found."""
    has_groups = any(key.startswith(CLUSTER_KEY_PREFIX) for key in doc.spans)
    return has_groups or next(_iter_doc_starts(doc), None) is not None
