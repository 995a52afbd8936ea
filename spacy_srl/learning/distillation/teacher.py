"""A teacher network, which fills in the unknown labels of training examples."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from spacy_srl.core.chart_decoding import MIN_SPAN_PROBABILITY
from spacy_srl.core.errors import SrlError
from spacy_srl.core.ragged import FloatArray, IntArray, compute_offsets, find_segment_offsets
from spacy_srl.learning.data.examples import (
    ARGUMENT_DTYPE,
    CONSTITUENT_DTYPE,
    PREDICATE_DTYPE,
    StructuredArray,
    TrainingExample,
)
from spacy_srl.learning.data.network_inputs import (
    EncoderInputs,
    PredicateInputs,
    WordInputs,
    move_to_device,
)
from spacy_srl.learning.devices import create_autocast, select_device
from spacy_srl.learning.network import Network, PredicateEncoding
from spacy_srl.ml.neural.batch_indices import BatchIndices, compute_cell_index

_MIN_LABEL_PROBABILITY = 0.01
"""Soft labels with a lower probability are omitted."""
_MIN_PREDICATE_PROBABILITY = 0.3
"""A word receives role labels if its probability of being a predicate exceeds this value."""


def _build_structured_array(dtype: np.dtype, *columns: Tensor | np.ndarray) -> StructuredArray:
    """Build an array of `dtype` whose leading fields are `columns`. Any other fields are 0."""
    rows = np.zeros(len(columns[0]), dtype)
    for field, column in zip(dtype.names or (), columns, strict=False):
        rows[field] = column.cpu().numpy() if isinstance(column, Tensor) else column
    return rows


def _split_rows(rows: np.ndarray, offsets: IntArray) -> list[StructuredArray]:
    """Split `rows` into one array per sentence. `offsets` has shape [sentence_count + 1]."""
    return [rows[start:end] for start, end in pairwise(offsets.tolist())]


def _compute_predicate_mask(kind_probabilities: FloatArray) -> np.ndarray:
    """Return which words to label as predicates: [word_count]."""
    return kind_probabilities[:, 0] < 1 - _MIN_PREDICATE_PROBABILITY


class Teacher:
    """Produce soft labels from the probabilities of `network`.

    Where an example has gold arguments or factuality, its target is
    `teacher_weight * predicted + (1 - teacher_weight) * gold`.
    """

    def __init__(self, network: Network, teacher_weight: float) -> None:
        self.labels = network.labels
        self.lexicon = network.lexicon
        self.teacher_weight = teacher_weight
        self._device = select_device()
        self.network = network.eval().to(self._device)

    def validate_labels(self, network: Network) -> None:
        """Raise `SrlError` unless `network` has the same labels and rolesets as the teacher."""
        if (network.labels, network.lexicon.rolesets) != (self.labels, self.lexicon.rolesets):
            raise SrlError(
                "The teacher and the student must have the same tags, roles and rolesets. "
                "Train them on the same corpora."
            )

    @torch.inference_mode()
    def label_batch(self, examples: Sequence[TrainingExample]) -> list[TrainingExample]:
        """Add soft labels to `examples`, preserving their gold trees, predicates and rolesets."""
        sentences = [example.words for example in examples]
        indices = BatchIndices(list(map(len, sentences)))
        word_inputs = WordInputs.from_sentences(sentences, indices, self.lexicon)
        word_inputs = move_to_device(word_inputs, self._device)
        fenceposts = word_inputs.fencepost_indices
        encoder_inputs = EncoderInputs.from_sentences(sentences, self.network.subword_tokenizer)
        with create_autocast(self._device):
            word_vectors = self.network.encode_words(move_to_device(encoder_inputs, self._device))
            label_logits, span_priors = self.network.score_chart(word_vectors, fenceposts)
            chart = label_logits.float().softmax(-1)
            constituents = _extract_constituents(chart, indices)
            labeled = self._add_word_labels(examples, word_vectors, word_inputs, constituents)
            is_single_word = fenceposts.diff(dim=0)[0] == 1
            candidate_mask = (chart[:, 0] < 1 - MIN_SPAN_PROBABILITY) | is_single_word
            labeled = self._add_role_labels(
                labeled, word_vectors, span_priors, indices, candidate_mask
            )
        vectors_per_sentence = _split_rows(word_vectors.half().cpu().numpy(), indices.row_offsets)
        return [
            self._merge_gold_arguments(example._replace(teacher_vectors=vectors), gold)
            for example, gold, vectors in zip(labeled, examples, vectors_per_sentence, strict=True)
        ]

    def _add_word_labels(
        self,
        examples: Sequence[TrainingExample],
        word_vectors: Tensor,
        inputs: WordInputs,
        constituents: Sequence[StructuredArray],
    ) -> list[TrainingExample]:
        """Add predicate kinds and factuality and, to examples without a tree, tags and spans."""
        logits = self.network.score_words(word_vectors[inputs.word_rows], inputs.pos_bits)
        word_offsets = compute_offsets(len(example.words) for example in examples)
        gold_predicate_indices = np.concatenate(
            [
                offset + example.predicates["word_index"]
                for offset, example in zip(word_offsets, examples, strict=False)
            ]
        )
        kinds = logits.kinds.float().softmax(-1).cpu().numpy()
        kinds[gold_predicate_indices, 0] = 0
        kinds /= kinds.sum(1, keepdims=True).clip(min=1e-30)
        gold_kinds = np.concatenate([example.kind_probabilities for example in examples])
        kinds = np.where(gold_kinds.any(1, keepdims=True), gold_kinds, kinds)

        factuality = np.concatenate([example.factuality for example in examples])
        if logits.factuality is not None:
            predicted = logits.factuality.float().sigmoid().cpu().numpy()
            factuality = self._interpolate_factuality(factuality, predicted, kinds)

        tag_ids = logits.tags.argmax(1).short().cpu().numpy()
        labeled = []
        for example, spans, (start, end) in zip(
            examples, constituents, pairwise(word_offsets.tolist()), strict=True
        ):
            if not example.has_tree:
                example = example._replace(tag_ids=tag_ids[start:end], constituents=spans)
            labeled.append(
                example._replace(
                    kind_probabilities=kinds[start:end], factuality=factuality[start:end]
                )
            )
        return labeled

    def _interpolate_factuality(
        self, gold: FloatArray, predicted: FloatArray, kind_probabilities: FloatArray
    ) -> FloatArray:
        """Return factuality [word_count]: NaN, except for predicates and words with `gold`."""
        soft_labels = np.where(_compute_predicate_mask(kind_probabilities), predicted, np.nan)
        interpolated = gold + self.teacher_weight * (predicted - gold)
        return np.where(np.isnan(gold), soft_labels, interpolated)

    def _add_role_labels(
        self,
        examples: Sequence[TrainingExample],
        word_vectors: Tensor,
        span_priors: Tensor,
        indices: BatchIndices,
        candidate_mask: Tensor,
    ) -> list[TrainingExample]:
        """Replace the predicates and arguments of `examples` with the teacher's.

        Gold rolesets are preserved. `candidate_mask` [cell_count] selects the possible arguments.
        """
        per_sentence = [
            _compute_predicate_mask(example.kind_probabilities).nonzero()[0] for example in examples
        ]
        sentence_indices = np.arange(len(examples)).repeat(list(map(len, per_sentence)))
        word_indices = np.concatenate(per_sentence)
        if not len(word_indices):
            return list(examples)
        inputs = PredicateInputs.from_sentences(
            [example.words for example in examples],
            indices,
            self.lexicon,
            (sentence_indices, word_indices),
            is_frame_example=np.zeros(len(word_indices), bool),
        )
        inputs = move_to_device(inputs, self._device)
        encoding = self.network.encode_predicates(word_vectors, span_priors, inputs)

        predicates = self._predict_rolesets(encoding, inputs, word_indices)
        predicate_offsets = find_segment_offsets(sentence_indices, len(examples))
        # These are views, so the gold rolesets are also written to `predicates`.
        predicates_per_sentence = _split_rows(predicates, predicate_offsets)
        for example, predicted in zip(examples, predicates_per_sentence, strict=True):
            if len(example.predicates):
                rows = predicted["word_index"].searchsorted(example.predicates["word_index"])
                predicted["roleset_id"][rows] = example.predicates["roleset_id"]
                predicted["probability"][rows] = 1

        predicate_indices, columns = self._predict_arguments(
            encoding, inputs, predicates, candidate_mask
        )
        local_indices = predicate_indices - predicate_offsets[sentence_indices[predicate_indices]]
        arguments_per_sentence = _split_rows(
            _build_structured_array(ARGUMENT_DTYPE, local_indices, *columns),
            predicate_indices.searchsorted(predicate_offsets),
        )
        return [
            example._replace(predicates=sentence_predicates, arguments=sentence_arguments)
            for example, sentence_predicates, sentence_arguments in zip(
                examples, predicates_per_sentence, arguments_per_sentence, strict=True
            )
        ]

    def _predict_rolesets(
        self,
        encoding: PredicateEncoding,
        inputs: PredicateInputs,
        word_indices: IntArray,
    ) -> StructuredArray:
        """Return a row of `PREDICATE_DTYPE` for each predicate, with its two best rolesets."""
        probabilities = self.network.score_rolesets(encoding, inputs).float().softmax(-1)
        top_probabilities, top_indices = probabilities.topk(min(2, probabilities.shape[1]))
        option_ids, _ = inputs.get_roleset_options()
        top_ids = option_ids.gather(1, top_indices)
        best_probabilities = top_probabilities[:, 0] / top_probabilities.sum(1)
        return _build_structured_array(
            PREDICATE_DTYPE, word_indices, top_ids[:, 0], top_ids[:, -1], best_probabilities
        )

    def _predict_arguments(
        self,
        encoding: PredicateEncoding,
        inputs: PredicateInputs,
        predicates: StructuredArray,
        candidate_mask: Tensor,
    ) -> tuple[IntArray, tuple[Tensor, ...]]:
        """Predict the soft role labels of `predicates`.

        Return each label's index into `predicates`, and its start, end, role id and probability.
        All have shape [label_count].
        """
        batch_cells = inputs.cell_offsets[:, None] + compute_cell_index(*inputs.spans)
        is_candidate = candidate_mask[batch_cells.clamp(max=len(candidate_mask) - 1)]
        is_likely = encoding.span_logits.float().sigmoid() > _MIN_LABEL_PROBABILITY
        is_selected = is_likely & encoding.eligible_mask & is_candidate
        predicate_indices, cell_indices = is_selected.nonzero(as_tuple=True)
        roleset_ids = torch.tensor(predicates["roleset_id"].astype(np.int64), device=self._device)
        role_logits = self.network.score_roles(
            encoding, inputs, roleset_ids, predicate_indices, cell_indices
        )
        probabilities = role_logits.float().softmax(-1)[:, 1:]
        span_indices, role_ids = (probabilities >= _MIN_LABEL_PROBABILITY).nonzero(as_tuple=True)
        starts, ends = inputs.spans[:, cell_indices[span_indices]]
        columns = starts, ends, role_ids, probabilities[span_indices, role_ids]
        return predicate_indices[span_indices].cpu().numpy(), columns

    def _merge_gold_arguments(
        self, labeled: TrainingExample, gold: TrainingExample
    ) -> TrainingExample:
        """Interpolate the arguments of `gold` with the teacher's in `labeled`.

        A frame file example has another annotation style, so it stays a separate predicate.
        """
        if not len(gold.predicates):
            return labeled
        gold_arguments, soft_arguments = gold.arguments.copy(), labeled.arguments.copy()
        predicates = labeled.predicates
        if gold.predicates["is_frame_example"].all():
            gold_arguments["predicate_index"] += len(predicates)
            predicates = np.concatenate([predicates, gold.predicates])
        else:
            gold_rows = predicates["word_index"].searchsorted(gold.predicates["word_index"])
            gold_arguments["predicate_index"] = gold_rows[gold_arguments["predicate_index"]]
            gold_arguments["probability"] = 1 - self.teacher_weight
            has_gold = np.isin(soft_arguments["predicate_index"], gold_rows)
            soft_arguments["probability"][has_gold] *= self.teacher_weight
        soft_arguments = soft_arguments[soft_arguments["probability"] > 0]
        arguments = np.concatenate([gold_arguments, soft_arguments])
        return labeled._replace(predicates=predicates, arguments=arguments)


def _extract_constituents(chart: Tensor, indices: BatchIndices) -> list[StructuredArray]:
    """Return each sentence's constituents from the probabilities [cell_count, label_count]."""
    cell_indices, columns = (chart[:, 1:] >= _MIN_LABEL_PROBABILITY).nonzero(as_tuple=True)
    label_ids, cells = columns + 1, cell_indices.cpu().numpy()
    offsets = cells.searchsorted(indices.cell_offsets)
    row_offsets = indices.row_offsets[:-1].repeat(np.diff(offsets))
    starts, ends = indices.compute_fenceposts()[:, cells] - row_offsets
    constituents = _build_structured_array(
        CONSTITUENT_DTYPE, starts, ends, label_ids, chart[cell_indices, label_ids]
    )
    return _split_rows(constituents, offsets)
