"""Documents with gold or pseudo-labeled clusters, as the coreference network is trained on them."""

import random
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import srsly

from spacy_srl.core.ragged import FloatArray, IntArray
from spacy_srl.coreference.features import MAX_MENTION_WIDTH
from spacy_srl.preprocessing.normalization import normalize_word

TARGET_COUNT = 3
"""The number of clusters over which a mention's target probability can be distributed."""
NO_PRONOUN = -1
_OPENING_CROP_PROBABILITY = 0.35


class Document(NamedTuple):
    """A document's words and its labeled mentions."""

    sentences: Sequence[Sequence[str]]
    mentions: IntArray
    """Shape [mention_count, 3], sorted: the start word, the exclusive end word, the cluster ID."""
    mention_probabilities: FloatArray
    """Shape [mention_count]."""
    target_clusters: IntArray
    target_probabilities: FloatArray
    """Shape [mention_count, TARGET_COUNT]: the clusters that a mention may refer back to."""
    is_litbank: bool = False
    """LitBank labels singletons, but only some types of entity."""
    pronoun_index: int = NO_PRONOUN
    """In GAP, the only pronoun whose links are labeled."""

    @classmethod
    def from_record(cls, record: Mapping[str, Any], *, is_litbank: bool = False) -> Self:
        """Convert `record`, which has `sentences` and may have `clusters` or GAP's labels."""
        clusters = record.get("clusters") or []
        if "pronoun" in record:
            names = record["names"]
            clusters = [
                [record["pronoun"], *(name[:2] for name in names if name[2])],
                *([name[:2]] for name in names if not name[2]),
            ]
        cluster_ids = {
            (start, end): cluster_id
            for cluster_id, cluster in enumerate(clusters)
            for start, end in cluster
            if end - start <= MAX_MENTION_WIDTH
        }
        rows = sorted((*span, cluster_id) for span, cluster_id in cluster_ids.items())
        mentions = np.array(rows, np.int64).reshape(-1, 3)
        return cls(
            [[normalize_word(word) or "*" for word in words] for words in record["sentences"]],
            mentions,
            np.ones(len(mentions), np.float32),
            mentions[:, 2:].repeat(TARGET_COUNT, 1),
            np.eye(1, TARGET_COUNT, dtype=np.float32).repeat(len(mentions), 0),
            is_litbank,
            record["pronoun"][0] if "pronoun" in record else NO_PRONOUN,
        )

    @property
    def word_count(self) -> int:
        """The number of words in all the sentences."""
        return sum(map(len, self.sentences))

    def get_clusters(self) -> list[list[tuple[int, int]]]:
        """Return the word ranges of each cluster that has at least two mentions."""
        clusters: dict[int, list[tuple[int, int]]] = {}
        for start, end, cluster_id in self.mentions.tolist():
            clusters.setdefault(cluster_id, []).append((start, end))
        return [cluster for cluster in clusters.values() if len(cluster) > 1]

    def crop_sentences(self, word_limit: int, rng: random.Random) -> Self:
        """Return a random run of sentences with at most `word_limit` words, or one sentence."""
        offsets = list(accumulate(map(len, self.sentences), initial=0))
        if offsets[-1] <= word_limit:
            return self
        first = 0
        if rng.random() >= _OPENING_CROP_PROBABILITY:
            start_count = sum(offsets[-1] - offset > 0.8 * word_limit for offset in offsets)
            first = rng.randrange(start_count)
        start = offsets[first]
        last = max(first + 1, sum(offset <= start + word_limit for offset in offsets) - 1)
        is_inside = (self.mentions[:, 0] >= start) & (self.mentions[:, 1] <= offsets[last])
        return self._replace(
            sentences=self.sentences[first:last],
            mentions=self.mentions[is_inside] - [start, start, 0],
            mention_probabilities=self.mention_probabilities[is_inside],
            target_clusters=self.target_clusters[is_inside],
            target_probabilities=self.target_probabilities[is_inside],
        )


def read_records(corpus_directory: Path, name: str) -> list[dict[str, Any]]:
    """Return the records of the file `name`.jsonl in `corpus_directory`."""
    return list(srsly.read_jsonl(corpus_directory / f"{name}.jsonl"))
