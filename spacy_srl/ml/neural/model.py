"""The default model: one encoder pass for each sentence, and heads that share its word vectors."""

from collections.abc import Iterator, Sequence
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from spacy_srl.core.batch import Batch, Candidates, Parse, Spans, Words
from spacy_srl.core.probabilities import calibrate_probability, compute_sigmoid, round_probabilities
from spacy_srl.core.ragged import FloatArray, IntArray, concatenate_columns
from spacy_srl.ml.base_model import BaseModel, compute_eligible_mask
from spacy_srl.ml.model_archive import ModelArchive
from spacy_srl.ml.neural.batch_indices import RolesetInputs, compute_cell_index, compute_span_logits
from spacy_srl.ml.neural.encoder_session import EncoderSession
from spacy_srl.ml.neural.encoding import Encoder, Encoding
from spacy_srl.ml.neural.identifier_cache import (
    IdentifierOutput,
    read_identifier_output,
    write_identifier_output,
)
from spacy_srl.ml.neural.onnx_session import OnnxSession
from spacy_srl.ml.neural.span_projection import enumerate_argument_spans, project_logits
from spacy_srl.propbank.lexicon import Sense
from spacy_srl.stages.candidate_pruning import PruningRule

GRAPH_NAMES = ("encoder", "chart", "detector", "identifier", "classifier")
_MIN_IDENTIFIER_LOGIT = -3.5
"""Only spans with a higher logit are classified."""
_MAX_STEPS_PER_CALL = 2500
"""The limit on predicates times words in one call of the identifier, which bounds its memory."""
_MIN_BUCKET_SIZE = 24
_MIN_LENGTH_RATIO = 0.88
"""To limit padding, a bucket of at least `_MIN_BUCKET_SIZE` predicates ends before a sentence
that is shorter than this fraction of its longest."""


def _find_foreign_parses(batch: Batch, encoding: Encoding) -> list[bool]:
    """Return, for each sentence of `batch`, whether its parse differs from that of `encoding`."""
    pairs = zip(batch.parses, encoding.parses, strict=True)
    return [not parse.matches_parse(model_parse) for parse, model_parse in pairs]


def _iter_predicate_buckets(lengths: Sequence[int]) -> Iterator[slice]:
    """Yield slices of predicates to run together, given the `lengths` of their sentences."""
    start = max_length = 0
    for index, length in enumerate(lengths):
        bucket_size = index - start
        is_too_short = bucket_size >= _MIN_BUCKET_SIZE and length < _MIN_LENGTH_RATIO * max_length
        if is_too_short or max(max_length, length) * bucket_size > _MAX_STEPS_PER_CALL:
            yield slice(start, index)
            start, max_length = index, 0
        max_length = max(max_length, length)
    yield slice(start, len(lengths))


def _gather_states(
    states: FloatArray, spans: Spans, word_indices: IntArray
) -> tuple[FloatArray, FloatArray]:
    """Return the states at the endpoints of `spans`, and at the predicates' `word_indices`.

    `states` has shape [predicate_count, step_count, state_width].
    """
    endpoints = np.array([spans.starts, spans.ends - 1]).T
    return (
        states[spans.predicate_indices[:, None], endpoints],
        states[np.arange(len(word_indices)), word_indices],
    )


class NeuralModel(BaseModel):
    """A parser and role scorer that runs the ONNX graphs in `archive`."""

    has_parser = True
    makes_charts = True
    default_pruning = "chart"

    def __init__(self, archive: ModelArchive) -> None:
        super().__init__(archive)
        self.sessions = {
            name: (EncoderSession if name == "encoder" else OnnxSession)(
                archive.contents[f"{name}.onnx"]
            )
            for name in GRAPH_NAMES
        }
        self.encoder = Encoder(archive, self.sessions)
        self._encodings = WeakKeyDictionary[Words, Encoding]()
        self._identifier_outputs = WeakKeyDictionary[Candidates, IdentifierOutput]()

    def get_input_size(self, words: Sequence[str]) -> int:
        return self.encoder.subword_tokenizer.count_subwords(words)

    def get_encoding(self, words: Words) -> Encoding:
        """Return the encoding of `words`, which is cached for the lifetime of `words`."""
        encoding = self._encodings.get(words)
        return encoding or self._encodings.setdefault(words, self.encoder.encode_batch(words))

    def parse(self, words: Words) -> list[Parse]:
        return self.get_encoding(words).parses

    def predict_kind_probabilities(self, batch: Batch) -> FloatArray:
        return self.get_encoding(batch.words).detector_output.kind_probabilities

    def identify_candidates(self, batch: Batch, pruning_rule: PruningRule) -> Candidates:
        if not batch.predicates.kinds:
            return batch.candidates
        spans = pruning_rule(batch)
        span_indices, output = self._score_spans(batch, spans, prune=True)
        candidates = Candidates(
            spans.select_rows(span_indices), round_probabilities(compute_sigmoid(output.logits))
        )
        self._identifier_outputs[candidates] = output
        if self._can_cache_identifier(batch):
            batch = batch.replace_candidates(candidates)
            write_identifier_output(batch, self.archive.checksum, output)
        return candidates

    def _can_cache_identifier(self, batch: Batch) -> bool:
        """Return whether `batch` has sentence caches, and logits that depend only on its words.

        With another parser's tree, a span's logit also depends on the other candidates.
        """
        return bool(batch.words.caches) and not any(
            _find_foreign_parses(batch, self.get_encoding(batch.words))
        )

    def _get_identifier_output(self, batch: Batch) -> IdentifierOutput:
        """Return the identifier's output for the candidates of `batch`, cached if possible."""
        output = self._identifier_outputs.get(batch.candidates)
        if output is None and self._can_cache_identifier(batch):
            output = read_identifier_output(batch, self.archive.checksum)
        return output or self._score_spans(batch, batch.candidates.spans, prune=False)[1]

    def _score_spans(
        self, batch: Batch, spans: Spans, *, prune: bool
    ) -> tuple[IntArray, IdentifierOutput]:
        """Score `spans` with the identifier. With `prune`, select only those to be classified.

        Return the indices of the selected spans, with shape [selected_count], and their output.
        """
        encoding = self.get_encoding(batch.words)
        sentence_indices, word_indices = batch.predicates[:2]
        cell_offsets = encoding.indices.cell_offsets[sentence_indices]
        lengths = encoding.indices.lengths[sentence_indices]
        needs_projection = np.array(_find_foreign_parses(batch, encoding))[sentence_indices]
        cells = cell_offsets[spans.predicate_indices] + compute_cell_index(spans.starts, spans.ends)
        priors = encoding.priors
        if needs_projection.any() or np.isnan(priors[cells]).any():
            priors = self.encoder.compute_all_priors(encoding)
        is_eligible = compute_eligible_mask(spans, batch.predicates)
        span_indices, outputs = [], []
        for bucket in _iter_predicate_buckets(lengths.tolist()):
            bucket_words = word_indices[bucket]
            states, boundary_logits = self._run_identifier(
                encoding, sentence_indices[bucket], bucket_words
            )
            get_logits = partial(compute_span_logits, boundary_logits, priors, cell_offsets[bucket])
            rows = slice(*spans.predicate_indices.searchsorted([bucket.start, bucket.stop]))
            bucket_spans = Spans(
                spans.predicate_indices[rows] - bucket.start, spans.starts[rows], spans.ends[rows]
            )
            logits = get_logits(*bucket_spans)
            for index in needs_projection[bucket].nonzero()[0].tolist():
                all_spans = enumerate_argument_spans(index, bucket_words, lengths[bucket][index])
                project_logits(logits, bucket_spans, get_logits(*all_spans), all_spans)
            is_likely = is_eligible[rows] & (logits > _MIN_IDENTIFIER_LOGIT)
            selected = (is_likely | (not prune)).nonzero()[0]
            gathered = _gather_states(states, bucket_spans.select_rows(selected), bucket_words)
            span_indices.append(selected + rows.start)
            outputs.append(IdentifierOutput(logits[selected], *gathered))
        return np.concatenate(span_indices), concatenate_columns(outputs)

    def _run_identifier(
        self, encoding: Encoding, sentence_indices: IntArray, word_indices: IntArray
    ) -> list[FloatArray]:
        """Run the identifier for the predicates at `word_indices` in `sentence_indices`.

        Return the states [predicate_count, step_count, state_width], and the boundary logits
        [predicate_count, step_count, step_count] of each pair of a first and a last word.
        """
        indices = encoding.indices
        start_row, end_row = indices.row_offsets[[sentence_indices[0], sentence_indices[-1] + 1]]
        inputs = indices.build_identifier_inputs(sentence_indices, word_indices, start_row)
        vectors = encoding.vectors[start_row:end_row]
        return self.sessions["identifier"](vectors=vectors, **inputs.to_onnx_inputs())

    def _build_roleset_inputs(self, batch: Batch) -> RolesetInputs:
        """List each predicate's candidate rolesets. A preset roleset is the only candidate."""
        lexicon, predicates, sentences = self.lexicon, batch.predicates, batch.words.sentences
        senses_per_predicate = [
            [Sense(lexicon.roleset_ids.get(roleset, -1), 0, ())]
            if roleset
            else lexicon.find_senses(sentences[sentence_index], word_index, kind)
            for (sentence_index, word_index), kind, roleset in zip(
                batch.get_predicate_positions(), predicates.kinds, predicates.rolesets, strict=True
            )
        ]
        return RolesetInputs.from_senses(senses_per_predicate)

    def _add_happened_scores(self, batch: Batch, probabilities: FloatArray | None) -> Batch:
        """Set each predicate's calibrated `happened` from `probabilities` [word_count], if any."""
        if probabilities is None:
            return batch
        predicates = batch.predicates
        flat_indices = batch.words.offsets[predicates.sentence_indices] + predicates.word_indices
        scores = round_probabilities(probabilities[flat_indices]).tolist()
        if calibration := self.archive.manifest.get("happened_calibration"):
            scores = [calibrate_probability(score, *calibration) for score in scores]
        predicates = predicates._replace(happened=scores)
        return batch.replace_predicates(predicates).replace_candidates(batch.candidates)

    def classify_candidates(self, batch: Batch) -> Batch:
        if not batch.predicates.kinds:
            return batch
        encoding, spans = self.get_encoding(batch.words), batch.candidates.spans
        identifier_output = self._get_identifier_output(batch)
        sentence_indices, word_indices = batch.predicates[:2]
        roleset_ids, probabilities = self.sessions["classifier"](
            vectors=encoding.vectors,
            predicates=encoding.indices.first_word_rows[sentence_indices] + word_indices,
            predicate_states=identifier_output.predicate_states,
            owners=spans.predicate_indices,
            ends=encoding.indices.compute_endpoint_rows(
                sentence_indices[spans.predicate_indices], spans.starts, spans.ends
            ),
            end_states=identifier_output.endpoint_states,
            scores=identifier_output.logits,
            **self._build_roleset_inputs(batch).to_onnx_inputs(),
        )
        batch = self._add_happened_scores(batch, encoding.detector_output.happened_probabilities)
        rolesets = [
            self.lexicon.rolesets[roleset_id - 1] if roleset_id else ""
            for roleset_id in roleset_ids.tolist()
        ]
        return self._add_classification(batch, rolesets, probabilities)
