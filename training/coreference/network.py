"""The coreference network: an encoder, a mention detector and an antecedent scorer."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import srsly
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoModel, AutoTokenizer

from spacy_srl.coreference.antecedents import MIN_LOG_PRIOR, PAIR_BIAS
from spacy_srl.coreference.features import (
    DISTANCE_BUCKETS,
    FEATURE_COUNT,
    MAX_MENTION_WIDTH,
    compute_mention_keys,
    compute_pair_features,
)
from spacy_srl.learning.structured_pruning import resize_encoder_layers
from spacy_srl.ml.neural.subwords import SubwordTokenizer
from spacy_srl.preprocessing.normalization import CASE_COUNT
from training.coreference.collation import DocumentBatch, collate_documents
from training.coreference.documents import Document

MASKED_LOGIT = -1e4
BOUNDARY_WIDTH = 64
_CONFIG_FILE, WEIGHTS_FILE = "network.json", "weights.pt"


@dataclass(frozen=True, kw_only=True)
class NetworkConfig:
    """The architecture. `encoder` is the name or the directory of a pretrained BERT or RoBERTa."""

    encoder: str
    hidden_width: int
    pair_width: int
    window_subwords: int
    dropout: float
    encoder_dropout: float


class FeedForward(nn.Module):
    """A multilayer perceptron with one normalized hidden layer."""

    def __init__(self, input_width: int, width: int, output_width: int, dropout: float) -> None:
        super().__init__()
        self.hidden, self.norm = nn.Linear(input_width, width), nn.LayerNorm(width)
        self.dropout, self.output = nn.Dropout(dropout), nn.Linear(width, output_width)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = self.output(self.dropout(self.norm(F.gelu(self.hidden(inputs)))))
        return outputs


class CoreferenceNetwork(nn.Module):
    """Scores every span as a mention, and every pair of selected spans as a link."""

    distance_buckets: Tensor

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        tokenizer = AutoTokenizer.from_pretrained(config.encoder).backend_tokenizer
        if hasattr(tokenizer.pre_tokenizer, "add_prefix_space"):
            tokenizer.pre_tokenizer.add_prefix_space = True
        self.tokenizer_json: str = tokenizer.to_str()
        self._tokenizer = SubwordTokenizer(self.tokenizer_json)
        self.encoder: Any = AutoModel.from_pretrained(
            config.encoder,
            add_pooling_layer=False,
            hidden_dropout_prob=config.encoder_dropout,
            attention_probs_dropout_prob=config.encoder_dropout,
        )
        # A word's case replaces the token type.
        token_types = self.encoder.embeddings.token_type_embeddings.weight[:1].detach()
        self.encoder.embeddings.token_type_embeddings = nn.Embedding.from_pretrained(
            token_types.repeat(CASE_COUNT, 1), freeze=False
        )
        width, dropout = self.encoder.config.hidden_size, config.dropout
        self.litbank_embedding = nn.Parameter(torch.zeros(width))
        self.boundaries = FeedForward(width, config.hidden_width, 2 + 2 * BOUNDARY_WIDTH, dropout)
        self.width_bias = nn.Parameter(-4 - torch.arange(1.0, MAX_MENTION_WIDTH + 1).log())
        self.mention = FeedForward(
            4 * width, 2 * config.hidden_width, 2 * (FEATURE_COUNT + config.pair_width), dropout
        )
        self.register_buffer("distance_buckets", torch.tensor(DISTANCE_BUCKETS), persistent=False)

    def collate_documents(self, documents: list[Document]) -> DocumentBatch:
        """Collate `documents` with this network's tokenizer and window size."""
        return collate_documents(documents, self._tokenizer, self.config.window_subwords)

    def score_spans(self, batch: DocumentBatch) -> tuple[Tensor, Tensor]:
        """Return the word vectors [documents, words, width] and the spans' mention logits.

        The logits have shape [documents, words * MAX_MENTION_WIDTH].
        """
        # Given a flat mask, transformers synchronizes with the GPU to check for padding.
        mask = torch.where(batch.attention_mask, 0.0, MASKED_LOGIT)[:, None, None]
        output = self.encoder(batch.subword_ids, attention_mask=mask, token_type_ids=batch.case_ids)
        vectors = _select_rows(output.last_hidden_state, batch.subword_positions).float().mean(0)
        vectors = F.dropout(vectors, self.config.dropout / 2, self.training)
        vectors = vectors + 10 * batch.is_litbank[:, None, None] * self.litbank_embedding
        starts, ends = self.boundaries(vectors).float().chunk(2, -1)
        ends = F.pad(ends, (0, 0, 0, MAX_MENTION_WIDTH - 1)).unfold(1, MAX_MENTION_WIDTH, 1)
        products = (starts[:, :, 1:, None] * ends[:, :, 1:]).sum(2) / BOUNDARY_WIDTH**0.5
        logits = products + starts[:, :, :1] + ends[:, :, 0] + self.width_bias
        indices = torch.arange(vectors.shape[1] + MAX_MENTION_WIDTH - 1, device=vectors.device)
        is_outside = indices.unfold(0, MAX_MENTION_WIDTH, 1) >= batch.sentence_ends[..., None]
        return vectors, logits.masked_fill(is_outside, MASKED_LOGIT).flatten(1)

    def score_pairs(
        self,
        batch: DocumentBatch,
        vectors: Tensor,
        span_logits: Tensor,
        spans: Tensor,
        is_selected: Tensor,
    ) -> Tensor:
        """Return the logits [documents, anaphors, antecedents], against 0 for no antecedent.

        `spans` [documents, mentions] are sorted indices into `span_logits`, and `is_selected` is
        false for those that are padding.
        """
        document_count, word_count, _ = vectors.shape
        offsets = word_count * torch.arange(document_count, device=vectors.device)[:, None]
        first_words = spans // MAX_MENTION_WIDTH
        last_words = (first_words + spans % MAX_MENTION_WIDTH).clamp(max=word_count - 1)
        keys = compute_mention_keys(batch.words, offsets + first_words, offsets + last_words)
        first, last, head = _select_rows(vectors, torch.stack(keys[:3]))
        first_sum, last_sum = _select_rows(vectors.cumsum(1), torch.stack(keys[:2]))
        mean = (last_sum - first_sum + first) / (last_words - first_words + 1)[..., None]
        queries, values = self.mention(torch.cat([first, last, head, mean], -1)).chunk(2, -1)
        products = queries[..., FEATURE_COUNT:] @ values[..., FEATURE_COUNT:].mT
        logits: Tensor = products.float() / self.config.pair_width**0.5
        for feature_ids in compute_pair_features(keys, keys, self.distance_buckets):
            logits = logits + queries[..., :FEATURE_COUNT].float().gather(2, feature_ids)
            logits = logits + values[..., :FEATURE_COUNT].float().mT.gather(1, feature_ids)
        priors = F.logsigmoid(span_logits.gather(1, spans)).clamp(min=MIN_LOG_PRIOR) / 2
        logits = logits + priors[:, :, None] + priors[:, None] + PAIR_BIAS
        is_allowed = (is_selected[:, :, None] & is_selected[:, None]).tril(-1)
        return logits.masked_fill(~is_allowed, MASKED_LOGIT)

    def save_directory(self, directory: Path) -> None:
        """Write the config and the weights to `directory`."""
        directory.mkdir(parents=True, exist_ok=True)
        srsly.write_json(directory / _CONFIG_FILE, asdict(self.config))
        torch.save(self.state_dict(), directory / WEIGHTS_FILE)

    @classmethod
    def from_directory(cls, directory: Path) -> Self:
        """Load the network that `save_directory` wrote, on the CPU and in evaluation mode."""
        network = cls(NetworkConfig(**srsly.read_json(directory / _CONFIG_FILE)))
        state = torch.load(directory / WEIGHTS_FILE, "cpu")
        resize_encoder_layers(network, state)
        network.load_state_dict(state)
        return network.eval()


def select_spans(scores: Tensor, threshold: float, limit: int) -> tuple[Tensor, Tensor]:
    """Return the sorted indices of each row's `limit` best `scores`, and which pass `threshold`."""
    values, spans = scores.topk(min(limit, scores.shape[1]))
    spans, order = spans.sort(1)
    return spans, values.gather(1, order) > threshold


def _select_rows(values: Tensor, rows: Tensor) -> Tensor:
    """Return `values.flatten(0, 1)[rows]`, with a faster backward pass than indexing has."""
    return values.flatten(0, 1).index_select(0, rows.flatten()).view(*rows.shape, -1)
