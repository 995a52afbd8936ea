"""Sampling of length-sorted training batches from several weighted datasets."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from spacy_srl.core.ragged import DoubleArray, IntArray, compute_offsets
from spacy_srl.learning.data.examples import TrainingExample

NO_EXAMPLE = -1
"""The second index of a batch row whose example is not concatenated with another."""
_BATCHES_PER_WINDOW = 48
"""Sentences are sorted by length within windows of this many batches."""
_CONCATENATION_PROBABILITY = 0.06
_MAX_CONCATENATED_SUBWORDS = 60
_DOUBLE_COST_LENGTH = 120
"""In a sentence of this many subwords, each subword takes twice the time and memory."""


class WeightedDataset(NamedTuple):
    """Training examples, and how often and until when they are sampled."""

    name: str
    examples: Sequence[TrainingExample]
    epochs: float
    end_fraction: float = 1.0
    """The fraction of the run by which all of the dataset's epochs are complete."""


def iter_length_sorted_batches(lengths: IntArray, batch_subwords: int) -> Iterator[IntArray]:
    """Yield batches of indices into `lengths`, with padded costs of about `batch_subwords`."""
    order = lengths.argsort(kind="stable")
    costs = lengths[order] * (1 + lengths[order] / _DOUBLE_COST_LENGTH)
    while len(order):
        next_costs = costs[:batch_subwords]
        padded_costs = next_costs * np.arange(1, len(next_costs) + 1)
        batch_size = max(1, padded_costs.searchsorted(batch_subwords, "right"))
        yield order[:batch_size]
        order, costs = order[batch_size:], costs[batch_size:]


class BatchSampler:
    """Interleave `datasets`. `count_subwords` returns the length of a sentence in subwords."""

    def __init__(
        self, datasets: Sequence[WeightedDataset], count_subwords: Callable[[Sequence[str]], int]
    ) -> None:
        self.datasets = datasets
        self.examples = [example for dataset in datasets for example in dataset.examples]
        self._dataset_offsets = compute_offsets(len(dataset.examples) for dataset in datasets)
        # The final 0 is the length at index `NO_EXAMPLE`.
        self._lengths = np.array([count_subwords(example.words) for example in self.examples] + [0])

    def sample_batches(
        self, phase: tuple[float, float], errors: DoubleArray, batch_subwords: int, seed: int
    ) -> list[IntArray]:
        """Sample the batches of `phase`, a start and an end as fractions of the run.

        A batch has shape [sentence_count, 2]: an index into `examples`, and either `NO_EXAMPLE` or
        the index of an example to append. `errors` has shape [example_count]. Within a dataset,
        examples with a larger error per subword are sampled more often.
        """
        rng = np.random.default_rng([seed, int(1000 * phase[0])])
        per_dataset = [
            self._sample_dataset(dataset_index, phase, errors, rng)
            for dataset_index in range(len(self.datasets))
        ]
        times, rows = map(np.concatenate, zip(*per_dataset, strict=True))
        rows = rows[times.argsort()]
        lengths = self._lengths[rows].sum(1) + 2
        window_ids = lengths.cumsum() // (_BATCHES_PER_WINDOW * batch_subwords)
        batches = []
        for window in np.split(np.arange(len(rows)), np.diff(window_ids).nonzero()[0] + 1):
            window_batches = [
                rows[window[indices]]
                for indices in iter_length_sorted_batches(lengths[window], batch_subwords)
            ]
            batches += [window_batches[index] for index in rng.permutation(len(window_batches))]
        return batches

    def _sample_dataset(
        self,
        dataset_index: int,
        phase: tuple[float, float],
        errors: DoubleArray,
        rng: np.random.Generator,
    ) -> tuple[DoubleArray, IntArray]:
        """Return the times [row_count] and the batch rows [row_count, 2] of one dataset.

        A time is a fraction of the run. The samples of each example are spread evenly over `phase`.
        """
        _, _, epochs, end_fraction = self.datasets[dataset_index]
        start, end = phase[0], max(phase[0], min(phase[1], end_fraction))
        example_indices = np.arange(*self._dataset_offsets[dataset_index : dataset_index + 2])
        weights = _compute_sampling_weights(errors[example_indices], self._lengths[example_indices])
        expected_counts = weights * epochs * (end - start) / end_fraction
        sample_counts = (expected_counts + rng.random(len(example_indices))).astype(np.int64)
        sample_offsets = (sample_counts.cumsum() - sample_counts).repeat(sample_counts)
        repetitions = np.arange(sample_counts.sum()) - sample_offsets
        jittered = repetitions + rng.random(len(repetitions))
        times = start + (end - start) * jittered / sample_counts.repeat(sample_counts)
        order = times.argsort()
        rows, retained = self._pair_examples(example_indices.repeat(sample_counts)[order], rng)
        return times[order][retained], rows[retained]

    def _pair_examples(
        self, example_indices: IntArray, rng: np.random.Generator
    ) -> tuple[IntArray, IntArray]:
        """Randomly select short, adjacent pairs of `example_indices` for concatenation.

        Return a batch row for each index, and the indices of the rows that were not appended to
        the preceding row.
        """
        rows = np.stack([example_indices, np.full_like(example_indices, NO_EXAMPLE)], 1)
        second_rows = np.arange(1, len(example_indices), 2)
        lengths = self._lengths[example_indices]
        is_short = lengths[second_rows - 1] + lengths[second_rows] <= _MAX_CONCATENATED_SUBWORDS
        is_selected = rng.random(len(second_rows)) < 2 * _CONCATENATION_PROBABILITY
        second_rows = second_rows[is_short & is_selected]
        rows[second_rows - 1, 1] = example_indices[second_rows]
        return rows, np.delete(np.arange(len(rows)), second_rows)


def _compute_sampling_weights(errors: DoubleArray, lengths: IntArray) -> DoubleArray:
    """Compute a weight for each example from its `errors`. The mean weight per subword is 1.

    The weights are clipped, so that every example is sampled and no noisy example dominates.
    """
    if not errors.any():
        return np.ones(len(errors))
    weights: DoubleArray = np.sqrt(errors / lengths * lengths.sum() / errors.sum()).clip(0.25, 2.5)
    weights /= np.average(weights, weights=lengths)
    return weights
