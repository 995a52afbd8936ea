"""Alignment of factuality judgments with role-annotated sentences that have the same text.

The It Happened corpus is EWT's text with another tokenization. After alignment, one epoch over
that text trains both tasks.
"""

from collections.abc import Iterable, Iterator, Sequence

from spacy_srl.learning.data.examples import TrainingExample
from spacy_srl.learning.data.factuality import FactualitySentence
from training.corpora.convert import compute_fingerprint


def _iter_alignment_keys(words: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Yield a key for each of `words` that is independent of tokenization: its offset and text."""
    char_offset = 0
    for word in words:
        fingerprint = compute_fingerprint([word])
        yield char_offset, fingerprint
        char_offset += len(fingerprint)


def add_factuality_labels(
    examples: Iterable[TrainingExample], sentences: Iterable[FactualitySentence]
) -> None:
    """Set the factuality of `examples` in place, for the events of `sentences` that align."""
    sentences_by_text = {compute_fingerprint(sentence.words): sentence for sentence in sentences}
    for example in examples:
        if sentence := sentences_by_text.get(compute_fingerprint(example.words)):
            keys = list(_iter_alignment_keys(sentence.words))
            scores = {keys[word_index]: score for word_index, score in sentence.events}
            for word_index, key in enumerate(_iter_alignment_keys(example.words)):
                if key in scores:
                    example.factuality[word_index] = scores[key]
