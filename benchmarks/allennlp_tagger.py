"""The accuracy baseline, AllenNLP's architecture.

It is bert-base-uncased with the predicate marked as a second segment, a BIO tag for each subword,
and constrained Viterbi decoding.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, batched
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from spacy_srl.core.propositions import LabeledSentence, LabeledSpan, Proposition
from spacy_srl.core.ragged import FloatArray
from spacy_srl.formats.bio import build_bio_tags
from spacy_srl.learning.devices import create_autocast
from spacy_srl.ml.neural.subwords import SubwordTokenizer

IGNORED_TAG_ID = -100
"""The target of a padding position, which is the default `ignore_index` of `cross_entropy`."""
_PREDICTION_BATCH_SIZE = 64


class Instance(NamedTuple):
    """The input and target for one predicate. The first three fields have an entry per subword."""

    subword_ids: list[int]
    predicate_mask: list[int]
    tag_ids: list[int]
    word_start_indices: list[int]
    """The index of each word's first subword."""


class Tagger(nn.Module):
    """A BIO tagger for `roles`, on top of the pretrained transformer `encoder`."""

    def __init__(self, encoder: str, roles: Sequence[str]) -> None:
        super().__init__()
        self.tags = ["O", *(f"{prefix}-{role}" for role in ("V", *roles) for prefix in "BI")]
        tokenizer_json = AutoTokenizer.from_pretrained(encoder).backend_tokenizer.to_str()
        self.tokenizer = SubwordTokenizer(tokenizer_json)
        self.bert = AutoModel.from_pretrained(encoder, add_pooling_layer=False)
        self.output = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(self.bert.config.hidden_size, len(self.tags))
        )
        # An I- tag may follow only the B- or I- tag of the same role.
        is_valid_transition = [
            [tag[0] != "I" or previous_tag[2:] == tag[2:] for tag in self.tags]
            for previous_tag in self.tags
        ]
        self._transition_scores = np.where(is_valid_transition, 0, -np.inf)

    def build_instances(self, sentences: Sequence[LabeledSentence]) -> Iterator[Instance]:
        """Yield an instance for each proposition of `sentences`. An unknown role is tagged `O`."""
        ids_by_tag = {tag: tag_id for tag_id, tag in enumerate(self.tags)}
        for sentence in sentences:
            subwords = self.tokenizer.encode_sentence(sentence.words)
            inputs = self.tokenizer.build_encoder_inputs([subwords], len(subwords.codes))
            subword_ids = inputs["ids"][0].tolist()
            offsets = [last_index + 1 for last_index in subwords.positions[:-1]]
            for proposition in sentence.propositions:
                word_index = proposition.predicate_index
                word_spans = [*proposition.arguments, LabeledSpan(word_index, word_index + 1, "V")]
                subword_spans = [
                    LabeledSpan(offsets[start], offsets[end], role)
                    for start, end, role, _ in word_spans
                ]
                tags = build_bio_tags(subword_spans, len(subword_ids))
                predicate_mask = [int(tag[2:] == "V") for tag in tags]
                tag_ids = [ids_by_tag.get(tag, 0) for tag in tags]
                yield Instance(subword_ids, predicate_mask, tag_ids, offsets[:-1])

    def forward(self, batch: Sequence[Instance]) -> tuple[Tensor, Tensor]:
        """Return the logits and the padded gold tag IDs of `batch`.

        Their shapes are [batch_size, subword_count, tag_count] and [batch_size, subword_count].
        """
        device = self.bert.device
        max_length = max(len(instance.subword_ids) for instance in batch)
        padded_fields = np.zeros((3, len(batch), max_length), int)
        padded_fields[2] = IGNORED_TAG_ID
        for index, instance in enumerate(batch):
            padded_fields[:, index, : len(instance.subword_ids)] = instance[:3]
        inputs = torch.from_numpy(padded_fields).to(device, non_blocking=True)
        subword_ids, predicate_mask, tag_ids = inputs
        with create_autocast(device):
            attention_mask = (tag_ids != IGNORED_TAG_ID)[:, None, None]
            hidden_states = self.bert(
                subword_ids, attention_mask=attention_mask, token_type_ids=predicate_mask
            ).last_hidden_state
            return self.output(hidden_states).float(), tag_ids

    def _decode_tags(self, scores: FloatArray) -> list[str]:
        """Return the best valid tag sequence for `scores`, of shape [subword_count, tag_count]."""
        best_scores, backpointers = scores[0] + self._transition_scores[0], []
        for subword_scores in scores[1:]:
            path_scores = best_scores[:, None] + self._transition_scores
            backpointers.append(path_scores.argmax(0))
            best_scores = path_scores.max(0) + subword_scores
        reversed_tag_ids = accumulate(
            backpointers[::-1],
            lambda tag_id, pointers: pointers[tag_id],
            initial=best_scores.argmax(),
        )
        return [self.tags[tag_id] for tag_id in reversed_tag_ids][::-1]

    @torch.inference_mode()
    def predict(self, gold: Sequence[LabeledSentence]) -> list[LabeledSentence]:
        """Return copies of the `gold` sentences with predicted arguments for their predicates."""
        self.eval()
        word_tags: dict[int, list[str]] = {}
        indexed_instances = sorted(
            enumerate(self.build_instances(gold)), key=lambda item: len(item[1].subword_ids)
        )
        for batch in batched(indexed_instances, _PREDICTION_BATCH_SIZE, strict=False):
            logits, _ = self([instance for _, instance in batch])
            probabilities = logits.softmax(-1).cpu().numpy()
            for (index, instance), scores in zip(batch, probabilities, strict=True):
                tags = self._decode_tags(scores[: len(instance.subword_ids)])
                word_tags[index] = [tags[start] for start in instance.word_start_indices]
        ordered_tags = (word_tags[index] for index in range(len(word_tags)))
        return [
            replace(
                sentence,
                propositions=[
                    _replace_arguments(proposition, next(ordered_tags))
                    for proposition in sentence.propositions
                ],
            )
            for sentence in gold
        ]


def _replace_arguments(proposition: Proposition, tags: Sequence[str]) -> Proposition:
    """Return a copy of `proposition` with the arguments that the word-level BIO `tags` encode."""
    spans: list[LabeledSpan] = []
    for word_index, tag in enumerate(tags):
        prefix, _, role = tag.partition("-")
        if word_index == proposition.predicate_index or role in ("", "V"):
            continue
        if prefix == "I" and spans and (spans[-1].end, spans[-1].role) == (word_index, role):
            spans[-1] = spans[-1]._replace(end=word_index + 1)
        else:
            spans.append(LabeledSpan(word_index, word_index + 1, role))
    return replace(proposition, arguments=spans, particles=[])
