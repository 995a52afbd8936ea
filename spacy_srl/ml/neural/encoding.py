"""The predicate-independent part of the neural model: word vectors, detector and chart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, groupby, pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from spacy_srl.core.batch import Parse, Words
from spacy_srl.core.batching import iter_batch_slices
from spacy_srl.core.chart_decoding import MIN_CLAUSE_PROBABILITY, Chart
from spacy_srl.core.ragged import (
    BoolArray,
    FloatArray,
    IntArray,
    concatenate_columns,
    iter_segment_slices,
)
from spacy_srl.core.trees import Tree, is_clause
from spacy_srl.ml.model_archive import ModelArchive
from spacy_srl.ml.neural.batch_indices import BatchIndices
from spacy_srl.ml.neural.onnx_session import OnnxSession
from spacy_srl.ml.neural.subwords import TOKENIZER_FILE, SubwordTokenizer

MIN_BOUNDARY_PROBABILITY = 0.01
"""The chart skips a span unless a phrase is likelier than this to start and end where it does."""
_MAX_CELLS_PER_CALL = 6000
"""Keeps the working set of one call of the chart graph in the CPU cache."""
_MAX_SUBWORDS_PER_CALL = 2000


class DetectorOutput(NamedTuple):
    """The outputs of detector.onnx. A model of format 1 has only `kind_probabilities`."""

    kind_probabilities: FloatArray
    """Shape [word_count, 1 + kind_count]. Column 0 is for a word that is not a predicate."""
    happened_probabilities: FloatArray | None = None
    """Shape [word_count]."""
    boundary_probabilities: FloatArray | None = None
    """Shape [word_count, 2]: that a multi-word phrase starts at the word, and that one ends."""


class _ChartOutput(NamedTuple):
    """The outputs of chart.onnx."""

    tag_ids: IntArray
    """Shape [row_count]."""
    priors: FloatArray
    """Shape [scored_span_count]."""
    plausible_indices: IntArray
    """Shape [plausible_count]: the scored spans that may be constituents."""
    label_logits: FloatArray
    """Shape [plausible_count, label_count]."""


class _SentenceEncoding(NamedTuple):
    """One sentence's slices of the fields of `Encoding`."""

    vectors: FloatArray
    priors: FloatArray
    parse: Parse
    detector_columns: list[FloatArray | None]


@dataclass(eq=False)
class Encoding:
    """Everything that the neural model computes from the words of a batch alone."""

    indices: BatchIndices
    vectors: FloatArray
    """Shape [row_count, width]."""
    detector_output: DetectorOutput
    priors: FloatArray
    """Shape [cell_count]: each span's logit as an argument of any predicate. NaN if skipped."""
    parses: list[Parse]

    def iter_sentences(self, word_offsets: IntArray) -> Iterator[_SentenceEncoding]:
        """Yield the slices of each sentence. `word_offsets` has shape [sentence_count + 1]."""
        all_offsets = self.indices.row_offsets, self.indices.cell_offsets, word_offsets
        for parse, rows, cells, words in zip(
            self.parses, *map(iter_segment_slices, all_offsets), strict=True
        ):
            columns = [None if column is None else column[words] for column in self.detector_output]
            yield _SentenceEncoding(self.vectors[rows], self.priors[cells], parse, columns)

    @classmethod
    def from_sentences(cls, sentences: Sequence[_SentenceEncoding]) -> Self:
        """Concatenate `sentences`, which may come from different batches."""
        vectors, priors, parses, detector_rows = zip(*sentences, strict=True)
        columns: list[Any] = [
            None if parts[0] is None else np.concatenate(parts)
            for parts in zip(*detector_rows, strict=True)
        ]
        return cls(
            BatchIndices([len(parse.tree.words) for parse in parses]),
            np.concatenate(vectors),
            DetectorOutput(*columns),
            np.concatenate(priors),
            list(parses),
        )


class Encoder:
    """Run the encoder, detector and chart graphs in `sessions`."""

    def __init__(self, archive: ModelArchive, sessions: dict[str, OnnxSession]) -> None:
        self.subword_tokenizer = SubwordTokenizer(archive.contents[TOKENIZER_FILE].decode())
        self._sessions = sessions
        self._lexicon = archive.lexicon
        self._cache_key = archive.checksum, "encoding"
        self._tags = np.array(archive.manifest["tags"], object)
        self._labels = np.array(archive.manifest["constituents"], object)
        is_clause_label = np.array([is_clause(label) for label in self._labels])
        self._clause_weights = is_clause_label - MIN_CLAUSE_PROBABILITY

    def encode_batch(self, words: Words) -> Encoding:
        """Encode and parse the sentences of `words`, except those that `words.caches` has."""
        caches, key = words.caches, self._cache_key
        if not caches:
            return self._compute_encoding(words)
        if missing_indices := [index for index, cache in enumerate(caches) if key not in cache]:
            missing_words = Words([words.sentences[index] for index in missing_indices])
            sentences = self._compute_encoding(missing_words).iter_sentences(missing_words.offsets)
            for index, sentence in zip(missing_indices, sentences, strict=True):
                caches[index][key] = sentence
        return Encoding.from_sentences([cache[key] for cache in caches])

    def _compute_encoding(self, words: Words) -> Encoding:
        """Run the three graphs on every sentence of `words`."""
        indices = BatchIndices([len(sentence) for sentence in words.sentences])
        vectors = np.concatenate(self.compute_vectors(words.sentences))
        word_rows = indices.compute_word_rows()
        detector_output = self._run_detector(words, vectors[word_rows])
        fenceposts = indices.compute_fenceposts()
        scored_cells = _compute_scoring_mask(fenceposts, word_rows, detector_output).nonzero()[0]
        chart_output = self._run_chart(indices, vectors, fenceposts[:, scored_cells])
        priors = np.full(fenceposts.shape[1], np.nan, np.float32)
        priors[scored_cells] = chart_output.priors
        plausible_fenceposts = fenceposts[:, scored_cells[chart_output.plausible_indices]]
        parses = self._decode_parses(words, indices, chart_output, plausible_fenceposts)
        return Encoding(indices, vectors, detector_output, priors, parses)

    def compute_all_priors(self, encoding: Encoding) -> FloatArray:
        """Return the priors of `encoding` including skipped cells, with shape [cell_count]."""
        indices = encoding.indices
        return self._run_chart(indices, encoding.vectors, indices.compute_fenceposts()).priors

    def compute_vectors(self, sentences: Sequence[Sequence[str]]) -> list[FloatArray]:
        """Run only the encoder. Each sentence's result has shape [1 + word_count + 1, width].

        Only sentences with the same number of subwords are batched together. With no padding and
        fixed int8 scales, a sentence's vectors are bit-identical in any batch.
        """
        sequences = list(map(self.subword_tokenizer.encode_sentence, sentences))
        lengths = [len(sequence.codes) for sequence in sequences]
        sorted_indices = sorted(range(len(lengths)), key=lengths.__getitem__)
        vectors = {}
        for length, group in groupby(sorted_indices, lengths.__getitem__):
            bucket = list(group)
            for batch_slice in iter_batch_slices([length] * len(bucket), _MAX_SUBWORDS_PER_CALL):
                batch = [sequences[index] for index in bucket[batch_slice]]
                inputs = self.subword_tokenizer.build_encoder_inputs(batch, length)
                (rows,) = self._sessions["encoder"](**inputs)
                for index, (_, positions) in zip(bucket[batch_slice], batch, strict=True):
                    vectors[index], rows = rows[: len(positions)], rows[len(positions) :]
        return [vectors[index] for index in range(len(sequences))]

    def _run_detector(self, words: Words, word_vectors: FloatArray) -> DetectorOutput:
        """Run the detector on `word_vectors`, which has shape [word_count, width]."""
        get_pos_bits = self._lexicon.get_pos_bits
        pos_bits = [get_pos_bits(word) for sentence in words.sentences for word in sentence]
        session = self._sessions["detector"]
        outputs = session(vectors=word_vectors, aliases=np.array(pos_bits))
        named_outputs = dict(zip(session.output_names, outputs, strict=True))
        return DetectorOutput(outputs[0], named_outputs.get("happened"), named_outputs.get("edges"))

    def _run_chart(
        self, indices: BatchIndices, vectors: FloatArray, fenceposts: IntArray
    ) -> _ChartOutput:
        """Score the spans between `fenceposts` [2, span_count], a few sentences at a time."""
        row_offsets = indices.row_offsets.tolist()
        span_offsets = np.maximum.accumulate(fenceposts[0]).searchsorted(row_offsets).tolist()
        span_counts = [end - start for start, end in pairwise(span_offsets)]
        outputs = []
        for sentences in iter_batch_slices(span_counts, _MAX_CELLS_PER_CALL):
            base_row, base_span = row_offsets[sentences.start], span_offsets[sentences.start]
            left, right = fenceposts[:, base_span : span_offsets[sentences.stop]] - base_row
            tag_ids, priors, plausible_indices, label_logits = self._sessions["chart"](
                vectors=vectors[base_row : row_offsets[sentences.stop]], left=left, right=right
            )
            outputs.append(
                _ChartOutput(tag_ids, priors, plausible_indices + base_span, label_logits)
            )
        return concatenate_columns(outputs)

    def _decode_parses(
        self, words: Words, indices: BatchIndices, chart_output: _ChartOutput, fenceposts: IntArray
    ) -> list[Parse]:
        """Decode each sentence's best tree. `fenceposts` has shape [2, plausible_count]."""
        preorder = np.lexsort((-fenceposts[1], fenceposts[0]))
        fenceposts, logits = fenceposts[:, preorder], chart_output.label_logits[preorder]
        best_label_ids = 1 + logits[:, 1:].argmax(1)
        best_logits = logits[:, 1:].max(1)
        # The weighted sum is positive where the clause labels exceed MIN_CLAUSE_PROBABILITY.
        softmax_numerators = np.exp(logits - np.maximum(best_logits, 0)[:, None])
        is_confident_clause = ((softmax_numerators * self._clause_weights).sum(1) > 0).tolist()
        row_offsets = indices.row_offsets
        span_offsets = fenceposts[0].searchsorted(row_offsets)
        span_counts = span_offsets[1:] - span_offsets[:-1]
        starts, ends = (fenceposts - row_offsets[:-1].repeat(span_counts)).tolist()
        # The garbage collector untracks tuples of atomic values, but never lists.
        spans = tuple(zip(starts, ends, self._labels[best_label_ids].tolist(), strict=True))
        margins = tuple(best_logits.tolist())
        tags = tuple(self._tags[chart_output.tag_ids].tolist())
        parses = []
        for sentence, first_row, (start, end) in zip(
            words.sentences,
            indices.first_word_rows.tolist(),
            pairwise(span_offsets.tolist()),
            strict=True,
        ):
            chart = Chart(spans[start:end], margins[start:end])
            sentence_tags = tags[first_row : first_row + len(sentence)]
            tree = Tree(sentence, sentence_tags, chart.decode_trees()[0])
            clauses = [span[:2] for span in compress(chart.spans, is_confident_clause[start:end])]
            parses.append(Parse(tree, tuple(clauses), chart))
        return parses


def _compute_scoring_mask(
    fenceposts: IntArray, word_rows: IntArray, detector_output: DetectorOutput
) -> BoolArray:
    """Return which cells are single words or have likely boundaries, with shape [cell_count]."""
    left, right = fenceposts
    is_boundary = np.ones((2, word_rows[-1] + 1), bool)
    if (probabilities := detector_output.boundary_probabilities) is not None:
        is_boundary[:, word_rows] = probabilities.T > MIN_BOUNDARY_PROBABILITY
    mask: BoolArray = (is_boundary[0][left + 1] & is_boundary[1][right]) | (right - left == 1)
    return mask
