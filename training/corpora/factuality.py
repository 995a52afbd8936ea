"""Read the event factuality corpora It Happened and MegaVeridicality."""

from collections.abc import Iterator
from pathlib import Path

import srsly

from spacy_srl.core.trees import compute_boundary_map
from spacy_srl.learning.data.factuality import FactualitySentence
from spacy_srl.preprocessing.normalization import normalize_word

FACTUALITY_FILES = {
    "happened-train": "UDS_IH2/train.jsonl",
    "happened-dev": "UDS_IH2/dev.jsonl",
    "happened-test": "UDS_IH2/test.jsonl",
    "veridicality": "MV2/mv2-all/train.jsonl",
}
_MAX_LABEL = 3
"""The labels range from -3 (certainly did not happen) to 3 (certainly happened)."""


def read_factuality(directory: Path, split_name: str) -> Iterator[FactualitySentence]:
    """Yield the sentences of `split_name` in `directory`, with the labels scaled to [0, 1]."""
    for record in srsly.read_jsonl(directory / "glue_data" / FACTUALITY_FILES[split_name]):
        words = list(map(normalize_word, record["text"].split(" ")))
        empty_indices = {index for index, word in enumerate(words) if not word}
        new_indices = compute_boundary_map(len(words), empty_indices)
        events = {
            new_indices[word_index]: round(0.5 + target["label"] / (2 * _MAX_LABEL), 4)
            for target in record["targets"]
            if words[word_index := target["span1"][0]]
        }
        if events:
            yield FactualitySentence(list(filter(None, words)), sorted(events.items()))
