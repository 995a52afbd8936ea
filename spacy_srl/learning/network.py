"""The network: a benepar chart parser, and role labeling heads that share its word vectors.

In tensor shapes, a row is a word or a sentence's start or stop token, and a cell is a span of a
sentence. `BatchIndices` defines the order of both. `max_length` is the length in words of the
longest sentence that has a predicate, and `state_width` is twice `lstm_width`.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from spacy_srl.learning.config import ArchitectureConfig
from spacy_srl.learning.data.examples import LabelVocabulary
from spacy_srl.learning.data.network_inputs import EncoderInputs, PredicateInputs
from spacy_srl.ml.benepar import create_parser
from spacy_srl.ml.neural.batch_indices import compute_span_logits
from spacy_srl.ml.neural.subwords import SubwordTokenizer
from spacy_srl.preprocessing.normalization import CASE_COUNT
from spacy_srl.propbank.lexicon import MATCH_TYPE_COUNT, Lexicon
from spacy_srl.propbank.roles import NUMBERED_ROLES, PREDICATE_KINDS, get_base_role

MAX_DISTANCE = 24
"""Distances from the predicate are clipped to this many words before they are embedded."""
CORE_ROLES = NUMBERED_ROLES[:6]
BOUNDARY_BIAS = -2.5
PROBABILITY_FLOOR = 1e-3
_ROLESET_FEATURE_COUNT = 3 + 2 * len(CORE_ROLES)
_ROLESET_NAME_DROPOUT = 0.2
_POS_COMBINATION_COUNT = 8
"""The number of values of `Lexicon.get_pos_bits`."""


def build_roleset_feature_ids(lexicon: Lexicon) -> Tensor:
    """Build the feature ids of each roleset in `lexicon`: [1 + roleset_count, 15].

    The columns are the roleset's name, two VerbNet classes and, for each core role, its function
    tag and its VerbNet name. Row 0 is for unknown rolesets, and id 0 is a missing feature.
    """
    rows: list[list[str]] = []
    for roleset in lexicon.rolesets:
        roles = lexicon.get_roles(roleset)
        class_names = (name.split("-")[0] for name in lexicon.get_verbnet_classes(roleset))
        class_features = [f"class {name}" for name in dict.fromkeys(class_names)]
        row = [roleset, *[*class_features, "", ""][:2]]
        for role in CORE_ROLES:
            function, name = roles.get(role, ("absent" if roles else "", ""))
            row += [function and f"{role} {function}", name and f"{role} name {name}"]
        rows.append(row)
    features = dict.fromkeys(["", *(feature for row in rows for feature in row)])
    feature_ids = {feature: index for index, feature in enumerate(features)}
    id_rows = [[feature_ids[feature] for feature in row] for row in rows]
    return torch.tensor([[0] * _ROLESET_FEATURE_COUNT, *id_rows])


class WordLogits(NamedTuple):
    """The outputs of the per-word heads. A head that the network lacks has None."""

    tags: Tensor
    """[word_count, tag_count]"""
    kinds: Tensor
    """[word_count, 1 + kind_count]. Column 0 is for words that are not predicates."""
    factuality: Tensor | None
    """[word_count]"""
    boundaries: Tensor | None
    """[word_count, 2]: a multi-word phrase starts at the word, and one ends at it."""


class PredicateEncoding(NamedTuple):
    """The argument identifier's representation of the sentence of each predicate."""

    word_vectors: Tensor
    """[row_count, word_width]"""
    states: Tensor
    """[predicate_count, max_length, state_width]"""
    predicate_vectors: Tensor
    """[predicate_count, word_width + state_width]: the vector and state of the predicate word."""
    span_logits: Tensor
    """[predicate_count, max_cell_count]: the log-odds that each span is an argument."""
    eligible_mask: Tensor
    """[predicate_count, max_cell_count]: spans within the sentence that exclude the predicate."""


class Network(nn.Module):
    """The PyTorch model. Like the exported graphs, it takes the flat rows of `BatchIndices`.

    Each layer attribute needs an entry in `stored_names.STORED_LAYER_NAMES`.

    Args:
        encoder: The name or directory of a pretrained encoder.
        labels: The output vocabularies.
        lexicon: The rolesets to predict.
        architecture: The sizes and options of the heads.
        dropout: The dropout probability outside the encoder.
    """

    roleset_feature_ids: Tensor
    """[1 + roleset_count, 15]: the result of `build_roleset_feature_ids`."""
    core_role_matrix: Tensor
    """[core_role_count, role_count]: 1 where the core role is the base of the role."""
    custom_roleset_indices: Tensor
    """[1 + roleset_count]: each roleset's row in the custom embeddings, or 0 if it has none."""
    factuality_calibration: list[float] | None = None
    """The calibration of the model that the network was restored from, until it is refitted."""

    def __init__(
        self,
        encoder: str,
        labels: LabelVocabulary,
        lexicon: Lexicon,
        architecture: ArchitectureConfig,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.labels = labels
        self.lexicon = lexicon
        self.architecture = architecture
        self.dropout = dropout
        word_width, chart_width = architecture.word_width, architecture.chart_width
        identifier_width, state_width = architecture.identifier_width, 2 * architecture.lstm_width
        classifier_width, roleset_width = architecture.classifier_width, architecture.roleset_width

        self.parser: Any = create_parser(
            encoder, labels.tags, labels.constituents, width=word_width, hidden_width=chart_width
        )
        self.tokenizer_json: str = self.parser.retokenizer.tokenizer.backend_tokenizer.to_str()
        self.subword_tokenizer = SubwordTokenizer(self.tokenizer_json)
        if architecture.use_case_embeddings:
            self.add_case_embeddings()
        self.build_roleset_tables()

        # Predicate detection.
        self.detector_hidden = nn.Linear(word_width, chart_width)
        self.pos_embedding = nn.Embedding(_POS_COMBINATION_COUNT, chart_width)
        self.detector_output = nn.Linear(chart_width, 1 + len(PREDICATE_KINDS))
        self.add_word_heads(architecture)

        # Argument identification.
        self.span_prior = nn.Linear(chart_width, 1)
        self.constituent_weight = nn.Parameter(torch.tensor([0.5]))
        self.word_projection = nn.Linear(word_width, 2 * identifier_width)
        self.predicate_projection = nn.Linear(word_width, 2 * identifier_width)
        self.distance_embedding = nn.Embedding(2 * MAX_DISTANCE + 1, identifier_width)
        self.frame_example_embedding = nn.Parameter(torch.zeros(identifier_width))
        self.forward_lstm = _create_lstm(architecture)
        self.backward_lstm = _create_lstm(architecture)
        self.boundary_projection = nn.Linear(state_width, 2 * architecture.boundary_width)

        # Roleset disambiguation.
        feature_count = int(self.roleset_feature_ids.max()) + 1
        self.roleset_feature_embedding = nn.Embedding(feature_count, roleset_width, padding_idx=0)
        self.match_embedding = nn.Embedding(MATCH_TYPE_COUNT, roleset_width)
        self.sense_hidden = nn.Linear(word_width + state_width, classifier_width)
        self.sense_query = nn.Linear(classifier_width, roleset_width)

        # Argument classification.
        self.role_predicate_projection = nn.Linear(
            word_width + state_width + roleset_width, classifier_width
        )
        self.role_span_projection = nn.Linear(2 * (word_width + state_width), classifier_width)
        self.role_hidden = nn.Linear(classifier_width, classifier_width)
        self.role_output = nn.Linear(classifier_width, len(labels.roles))
        self.core_role_query = nn.Linear(classifier_width, roleset_width)
        self._initialize_weights()

    def build_roleset_tables(self) -> None:
        """Build the buffers and embeddings that depend on `lexicon` and `labels.roles`.

        Each custom roleset, which a user's annotations override, has an offset to its sense key
        and a key for each role. They are initialized to 0.
        """
        lexicon, roles, width = self.lexicon, self.labels.roles, self.architecture.roleset_width
        feature_ids = build_roleset_feature_ids(lexicon)
        self.register_buffer("roleset_feature_ids", feature_ids, persistent=False)
        matrix = [[get_base_role(role) == core_role for role in roles] for core_role in CORE_ROLES]
        self.register_buffer("core_role_matrix", torch.tensor(matrix).float(), persistent=False)
        if lexicon.custom_rolesets:
            rows = {roleset: row for row, roleset in enumerate(lexicon.custom_rolesets, 1)}
            indices = torch.tensor([rows.get(roleset, 0) for roleset in ("", *lexicon.rolesets)])
            self.register_buffer("custom_roleset_indices", indices, persistent=False)
            self.custom_sense_embedding = _create_zero_embedding(1 + len(rows), width)
            self.custom_role_embedding = _create_zero_embedding(1 + len(rows), len(roles) * width)

    @torch.no_grad()
    def _initialize_weights(self) -> None:
        for embedding in (self.pos_embedding, self.distance_embedding, self.match_embedding):
            embedding.weight.normal_(std=0.2)
        self.roleset_feature_embedding.weight[1:].normal_(std=0.03)
        self.span_prior.bias.zero_()
        self.role_output.bias.fill_(-3.0)
        self.parser.f_label[3].bias.fill_(-6.0)

    def add_word_heads(self, requested: ArchitectureConfig) -> None:
        """Add the boundary and factuality heads of `requested`, if the network lacks them.

        Models of format 1 lack both.
        """
        if requested.predict_boundaries and not hasattr(self, "phrase_boundary_output"):
            self.phrase_boundary_output = nn.Linear(self.architecture.chart_width, 2)
            self.architecture = replace(self.architecture, predict_boundaries=True)
        if (width := requested.factuality_width) and not hasattr(self, "factuality_output"):
            self.factuality_hidden = nn.Linear(self.architecture.word_width, width)
            self.factuality_output = nn.Linear(width, 1)
            self.architecture = replace(self.architecture, factuality_width=width)

    @torch.no_grad()
    def add_case_embeddings(self) -> None:
        """Reuse BERT's token type embeddings for capitalization, with no initial effect."""
        encoder = self.parser.pretrained_model
        first_embedding = encoder.embeddings.token_type_embeddings.weight[:1]
        encoder.embeddings.token_type_embeddings = nn.Embedding.from_pretrained(
            first_embedding.repeat(CASE_COUNT, 1)
        )
        encoder.config.type_vocab_size = CASE_COUNT
        self.architecture = replace(self.architecture, use_case_embeddings=True)

    def _apply_dropout(self, values: Tensor) -> Tensor:
        return F.dropout(values, self.dropout, self.training)

    def encode_words(self, inputs: EncoderInputs) -> Tensor:
        """Compute the word vectors (benepar's "annotations"): [row_count, word_width]."""
        use_cases = self.architecture.use_case_embeddings
        case_inputs = {"token_type_ids": inputs.case_ids} if use_cases else {}
        encoder, mask = self.parser.pretrained_model, inputs.attention_mask
        if encoder.config.model_type in ("bert", "roberta"):
            # With a 2D mask, transformers synchronizes with the GPU to test for padding.
            mask = torch.where(mask, 0.0, -1e4)[:, None, None]
        output = encoder(inputs.subword_ids, attention_mask=mask, **case_inputs)
        rows = output.last_hidden_state.flatten(0, 1).index_select(0, inputs.row_positions)
        word_vectors: Tensor = self.parser.project_pretrained(self._apply_dropout(rows))
        return word_vectors

    def score_chart(self, word_vectors: Tensor, fencepost_indices: Tensor) -> tuple[Tensor, Tensor]:
        """Score the cells whose left and right fenceposts are `fencepost_indices` [2, cell_count].

        Return benepar's label logits [cell_count, label_count], and each cell's prior log-odds of
        being an argument [cell_count].
        """
        half_width = self.architecture.word_width // 2
        input_layer, layer_norm, _, output_layer = self.parser.f_label
        fenceposts = torch.cat([word_vectors[:-1, :half_width], word_vectors[1:, half_width:]], -1)
        projected = F.linear(fenceposts, input_layer.weight).float()
        right = (projected + input_layer.bias).index_select(0, fencepost_indices[1])
        left = projected.index_select(0, fencepost_indices[0])
        hidden = F.relu(layer_norm(right - left))
        label_logits = F.pad(output_layer(hidden), (1, 0)).float()
        constituent_probabilities = 1 - label_logits.detach().softmax(-1)[:, 0]
        evidence = self.constituent_weight * (constituent_probabilities + PROBABILITY_FLOOR).log()
        return label_logits, self.span_prior(hidden)[:, 0] + evidence

    def score_words(self, word_vectors: Tensor, pos_bits: Tensor) -> WordLogits:
        """Score `word_vectors` [word_count, word_width], given `pos_bits` [word_count]."""
        hidden = F.relu(self.detector_hidden(word_vectors) + self.pos_embedding(pos_bits))
        factuality = boundaries = None
        if self.architecture.factuality_width:
            factuality_hidden = self._apply_dropout(F.relu(self.factuality_hidden(word_vectors)))
            factuality = self.factuality_output(factuality_hidden)[:, 0]
        if self.architecture.predict_boundaries:
            boundaries = self.phrase_boundary_output(hidden)
        tags, kinds = self.parser.f_tag(word_vectors), self.detector_output(hidden)
        return WordLogits(tags, kinds, factuality, boundaries)

    def _condition_on_predicates(self, word_vectors: Tensor, inputs: PredicateInputs) -> Tensor:
        """Combine words with predicates: [max_length, predicate_count, identifier_width]."""
        word, key = _gather_rows(self.word_projection(word_vectors), inputs.word_rows).chunk(2, -1)
        predicate_vectors = word_vectors.index_select(0, inputs.predicate_rows)
        predicate, query = self.predicate_projection(predicate_vectors).chunk(2, -1)
        style_offsets = inputs.is_frame_example[:, None] * self.frame_example_embedding
        predicate = predicate + style_offsets.to(predicate)
        distance_ids = inputs.distances.clamp(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE
        distance = self.distance_embedding(distance_ids)
        return F.relu(torch.addcmul(word + predicate, key, query) + distance)

    def _compute_states(self, sequences: Tensor, inputs: PredicateInputs) -> Tensor:
        """Contextualize the time-major `sequences`: [predicate_count, max_length, state_width]."""

        def reverse_sequences(values: Tensor) -> Tensor:
            return _gather_rows(values.flatten(0, 1), inputs.reversal_indices)

        # Under autocast, cuDNN runs LSTMs in float16, in which their gradients underflow.
        with torch.autocast("cuda", enabled=False):
            forward_states = self.forward_lstm(sequences)[0]
            backward_states = reverse_sequences(self.backward_lstm(reverse_sequences(sequences))[0])
        return torch.cat([forward_states, backward_states], -1).transpose(0, 1).contiguous()

    def encode_predicates(
        self, word_vectors: Tensor, span_priors: Tensor, inputs: PredicateInputs
    ) -> PredicateEncoding:
        """Run the argument identifier, given the `span_priors` [cell_count] of `score_chart`."""
        states = self._compute_states(self._condition_on_predicates(word_vectors, inputs), inputs)
        start_vectors, end_vectors = self.boundary_projection(states).chunk(2, -1)
        boundary_logits = (start_vectors @ end_vectors.transpose(1, 2)).float() + BOUNDARY_BIAS
        predicate_indices = torch.arange(len(states), device=states.device)
        starts, ends = inputs.spans
        span_logits = compute_span_logits(
            boundary_logits,
            F.pad(span_priors, (0, len(starts))),
            inputs.cell_offsets,
            predicate_indices[:, None],
            starts,
            ends,
        )
        word_indices = inputs.word_indices[:, None]
        excludes_predicate = (ends <= word_indices) | (starts > word_indices)
        eligible_mask = (ends <= inputs.sentence_lengths[:, None]) & excludes_predicate
        state_rows = predicate_indices * states.shape[1] + inputs.word_indices
        predicate_states = _gather_rows(states.flatten(0, 1), state_rows)
        predicate_vectors = torch.cat(
            [_gather_rows(word_vectors, inputs.predicate_rows), predicate_states], -1
        )
        return PredicateEncoding(
            word_vectors, states, predicate_vectors, span_logits, eligible_mask
        )

    def score_rolesets(self, encoding: PredicateEncoding, inputs: PredicateInputs) -> Tensor:
        """Compute the logits of each predicate's rolesets: [predicate_count, max_option_count]."""
        roleset_ids = inputs.sense_roleset_ids
        hidden = self._apply_dropout(F.relu(self.sense_hidden(encoding.predicate_vectors)))
        queries = self.sense_query(hidden)
        keys = self.roleset_feature_embedding(self.roleset_feature_ids[roleset_ids]).sum(1)
        keys = keys + self.match_embedding(inputs.sense_match_types)
        if self.lexicon.custom_rolesets:
            keys = keys + self.custom_sense_embedding(self.custom_roleset_indices[roleset_ids])
        sense_logits = (keys * _gather_rows(queries, inputs.sense_predicate_indices)).sum(-1)
        logits = _gather_rows(sense_logits, inputs.option_indices)
        _, option_mask = inputs.get_roleset_options()
        return logits.float().masked_fill(~option_mask, -1e4)

    def score_roles(
        self,
        encoding: PredicateEncoding,
        inputs: PredicateInputs,
        roleset_ids: Tensor,
        predicate_indices: Tensor,
        cell_indices: Tensor,
    ) -> Tensor:
        """Compute role logits [span_count, 1 + role_count], where column 0 means no role.

        `roleset_ids` has shape [predicate_count]. `predicate_indices` and `cell_indices` identify
        the spans, and have shape [span_count].
        """
        feature_ids = self.roleset_feature_ids[roleset_ids]
        if self.training:
            # Most rolesets are rare, so their roles must be predictable without their names.
            samples = torch.rand(len(feature_ids), device=feature_ids.device)
            feature_ids[:, 0] *= samples > _ROLESET_NAME_DROPOUT
        features = self.roleset_feature_embedding(feature_ids)
        predicate_hidden = self.role_predicate_projection(
            torch.cat([encoding.predicate_vectors, features.sum(1)], -1)
        )
        endpoints = _gather_span_endpoints(encoding, inputs, predicate_indices, cell_indices)
        span_hidden = self.role_span_projection(endpoints)
        hidden = span_hidden + _gather_rows(predicate_hidden, predicate_indices)
        hidden = self._apply_dropout(F.relu(hidden))
        hidden = hidden + F.relu(self.role_hidden(hidden))
        # A core role's key is the sum of the embeddings of its function tag and its VerbNet name.
        core_role_keys = _gather_rows(features[:, 3::2] + features[:, 4::2], predicate_indices)
        queries = self.core_role_query(hidden)[:, None]
        logits = self.role_output(hidden)
        logits = (logits + (core_role_keys * queries).sum(-1) @ self.core_role_matrix).float()
        if self.lexicon.custom_rolesets:
            custom_indices = self.custom_roleset_indices[roleset_ids[predicate_indices]]
            keys = self.custom_role_embedding(custom_indices).unflatten(1, (logits.shape[1], -1))
            logits = logits + (keys * queries).sum(-1)
        span_logits = encoding.span_logits[predicate_indices, cell_indices]
        return F.pad(logits + span_logits[:, None], (1, 0))


def _create_zero_embedding(row_count: int, width: int) -> nn.Embedding:
    embedding = nn.Embedding(row_count, width, padding_idx=0)
    nn.init.zeros_(embedding.weight)
    return embedding


def _gather_rows(values: Tensor, indices: Tensor) -> Tensor:
    """Return `values[indices]`, with a much faster backward pass than indexing has."""
    return values.index_select(0, indices.flatten()).view(*indices.shape, *values.shape[1:])


def _gather_span_endpoints(
    encoding: PredicateEncoding,
    inputs: PredicateInputs,
    predicate_indices: Tensor,
    cell_indices: Tensor,
) -> Tensor:
    """Gather the vectors and states of the first and last word of each span.

    The result has shape [span_count, 2 * (word_width + state_width)].
    """
    starts, ends = inputs.spans[:, cell_indices]
    last_word_indices = inputs.sentence_lengths[predicate_indices, None] - 1
    word_indices = torch.stack([starts, ends - 1], 1).minimum(last_word_indices)
    word_rows = inputs.first_word_rows[predicate_indices, None] + word_indices
    state_rows = predicate_indices[:, None] * encoding.states.shape[1] + word_indices
    vectors = _gather_rows(encoding.word_vectors, word_rows)
    states = _gather_rows(encoding.states.flatten(0, 1), state_rows)
    return torch.cat([vectors, states], -1).flatten(1)


@torch.no_grad()
def _create_lstm(architecture: ArchitectureConfig) -> nn.LSTM:
    width = architecture.lstm_width
    lstm = nn.LSTM(architecture.identifier_width, width)
    # A positive forget gate bias preserves the cell state early in training.
    lstm.get_parameter("bias_ih_l0")[width : 2 * width] += 1
    return lstm
