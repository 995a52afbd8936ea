"""Human judgments of event factuality, which `Frame.happened` predicts."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import srsly

from spacy_srl.core.batch import Batch, Words
from spacy_srl.engine.labeler import Labeler
from spacy_srl.learning.data.examples import TrainingExample


class FactualitySentence(NamedTuple):
    """A sentence with judgments. The field names are also the keys of its JSON record."""

    words: Sequence[str]
    """The normalized words."""
    events: Sequence[tuple[int, float]]
    """Sorted pairs of a word index and a score: 0 if it certainly did not happen, 1 if it did."""

    def to_example(self) -> TrainingExample:
        """Return a training example whose only labels are these judgments."""
        example = TrainingExample.from_words(self.words)
        for word_index, score in self.events:
            example.factuality[word_index] = score
        return example


def read_factuality_sentences(path: Path) -> list[FactualitySentence]:
    """Read the JSON Lines file `path`."""
    return [FactualitySentence(**record) for record in srsly.read_jsonl(path)]


def label_events(labeler: Labeler, sentences: Sequence[FactualitySentence]) -> Batch:
    """Run `labeler` on `sentences`, with their events as the given predicates."""
    predicates = [[word_index for word_index, _ in sentence.events] for sentence in sentences]
    return labeler(Batch(Words([sentence.words for sentence in sentences]), predicates))


def pair_factuality_scores(
    batch: Batch, sentences: Sequence[FactualitySentence]
) -> list[tuple[float, float]]:
    """Pair each event's predicted score in `batch` with its gold score in `sentences`."""
    gold_scores = [score for sentence in sentences for _, score in sentence.events]
    pairs = zip(batch.predicates.happened, gold_scores, strict=True)
    return [(predicted or 0.0, gold) for predicted, gold in pairs]
