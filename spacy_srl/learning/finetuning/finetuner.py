"""Fine-tuning of an exported model, with replay data to prevent forgetting."""

from collections.abc import Collection, Sequence
from itertools import chain
from math import sqrt
from pathlib import Path

import numpy as np
import torch

from spacy_srl.core.propositions import LabeledSentence
from spacy_srl.core.ragged import IntArray
from spacy_srl.engine.labeler import Labeler
from spacy_srl.learning.cache import compute_cache_key, get_cache_directory
from spacy_srl.learning.calibration import fit_calibration
from spacy_srl.learning.config import PredicateCoverage, TrainingConfig
from spacy_srl.learning.data.batch_sampler import BatchSampler, WeightedDataset
from spacy_srl.learning.data.examples import TrainingExample, build_gold_example
from spacy_srl.learning.distillation.pseudo_labeling import pseudo_label_examples
from spacy_srl.learning.distillation.teacher import Teacher
from spacy_srl.learning.evaluation import create_labeler, predict_propositions
from spacy_srl.learning.export.model import (
    export_network,
    restore_network,
    sample_calibration_batches,
)
from spacy_srl.learning.finetuning.label_expansion import boost_learning_rates, expand_labels
from spacy_srl.learning.finetuning.replay_data import load_replay_data
from spacy_srl.learning.finetuning.roleset_overrides import PropositionPair, find_roleset_overrides
from spacy_srl.learning.network import Network
from spacy_srl.learning.source_digest import compute_code_digest
from spacy_srl.learning.trainer import train_network
from spacy_srl.ml.model_archive import ModelArchive
from spacy_srl.propbank.lexicon_extension import extend_lexicon

MIN_FULL_FINETUNING_SENTENCES = 300
"""With fewer sentences the encoder is frozen, because training it would only cause forgetting."""
_ALL_LAYERS = 1000
_HEADS_ONLY_CONFIG = TrainingConfig(
    sources=(),
    frozen_layer_count=_ALL_LAYERS,
    head_learning_rate=3e-5,
    dropout=0,
    batch_subwords=160,
)
_FULL_CONFIG = TrainingConfig(
    sources=(), encoder_learning_rate=8e-5, head_learning_rate=2e-4, batch_subwords=400
)
_FROZEN_PARAMETER_PREFIXES = (
    "parser.",
    "span_prior.",
    "constituent_weight",
    "factuality_",
    "roleset_feature_embedding.",
)
"""The parameters that a heads-only run does not train."""
_FROZEN_GRAPHS = ("encoder.onnx", "chart.onnx")
_REPLAY_EPOCHS = 3
_CODE_DIGEST = compute_code_digest(__name__)


def _compute_default_epochs(sentence_count: int) -> int:
    return min(max(round(130 / sqrt(sentence_count)), 3), 40)


def _remove_frames(
    example: TrainingExample, roleset_ids: Collection[int], gold_word_indices: IntArray
) -> TrainingExample:
    """Remove the frames of `roleset_ids` from `example`, except those at `gold_word_indices`."""
    predicates = example.predicates
    is_gold = np.isin(predicates["word_index"], gold_word_indices)
    is_retained = is_gold | ~np.isin(predicates["roleset_id"], list(roleset_ids))
    arguments = example.arguments[is_retained[example.arguments["predicate_index"]]]
    arguments["predicate_index"] = (is_retained.cumsum() - 1)[arguments["predicate_index"]]
    return example._replace(predicates=predicates[is_retained], arguments=arguments)


def _add_base_predictions(
    network: Network, examples: Sequence[TrainingExample], excluded_rolesets: set[str]
) -> list[TrainingExample]:
    """Fill in the trees and frames that `examples` lack with the predictions of `network`.

    This prevents forgetting. Predicted frames of `excluded_rolesets` are omitted.
    """
    roleset_ids = network.lexicon.roleset_ids
    excluded_ids = [
        1 + roleset_ids[roleset] for roleset in excluded_rolesets if roleset in roleset_ids
    ]
    pseudo_labeled = pseudo_label_examples(Teacher(network, teacher_weight=0.0), examples)
    network.cpu()
    return [
        _remove_frames(example, excluded_ids, gold.predicates["word_index"])._replace(
            teacher_vectors=gold.teacher_vectors
        )
        for example, gold in zip(pseudo_labeled, examples, strict=True)
    ]


def _pair_propositions(
    base_labeler: Labeler, sentences: Sequence[LabeledSentence]
) -> list[PropositionPair]:
    """Pair each proposition of `sentences` with the prediction of `base_labeler`."""
    predictions = predict_propositions(base_labeler, sentences)
    return [
        pair
        for predicted, sentence in zip(predictions, sentences, strict=True)
        for pair in zip(predicted, sentence.propositions, strict=True)
    ]


class FineTuner:
    """Fine-tune copies of one base model.

    Args:
        base_model: The exported neural model that each run starts from.
        coverage: Which predicates the annotations cover.
        heads_only: Whether to train only the predicate and role heads, so that the trees,
            `happened` and the encoder's int8 scales do not change.
        epochs: The number of epochs over the annotations, or None to derive it from their number.
    """

    def __init__(
        self,
        base_model: ModelArchive,
        coverage: PredicateCoverage,
        heads_only: bool,
        epochs: int | None,
    ) -> None:
        self._base_model = base_model
        self._coverage = coverage
        self._heads_only = heads_only
        self._epochs = epochs
        self._config = _HEADS_ONLY_CONFIG if heads_only else _FULL_CONFIG
        self._replay_sentences = load_replay_data().replay_sentences
        self._checkpoint_paths: list[Path] = []

    def train_model(
        self, sentences: Sequence[LabeledSentence], dev: Sequence[LabeledSentence]
    ) -> tuple[ModelArchive, set[str]]:
        """Train on `sentences` and calibrate on `dev`. Return the model and overridden rolesets."""
        labeler = create_labeler(self._base_model)
        pairs = _pair_propositions(labeler, sentences)
        replay_predictions = predict_propositions(
            labeler, self._replay_sentences, use_gold_predicates=False
        )
        overrides = find_roleset_overrides(pairs, chain.from_iterable(replay_predictions))
        network = self._build_network(sentences, overrides.rolesets)
        gold_examples = [
            build_gold_example(
                sentence,
                "some" if sentence.is_partial else self._coverage,
                network.labels,
                network.lexicon,
            )
            for sentence in sentences
        ]
        sampler = self._build_sampler(network, gold_examples, overrides.superseded)
        checkpoint_path = self._get_checkpoint_path(network, gold_examples)
        self._checkpoint_paths.append(checkpoint_path)
        with (
            boost_learning_rates(network, overrides, self._config.head_learning_rate),
            torch.random.fork_rng([]),
        ):
            train_network(network, sampler, self._config, checkpoint_path)
        return self._export_model(network, sampler.examples, dev), overrides.rolesets

    def _build_network(
        self, sentences: Sequence[LabeledSentence], overridden_rolesets: set[str]
    ) -> Network:
        """Restore the base network, and add the roles and rolesets of `sentences` that it lacks."""
        network = restore_network(self._base_model, self._config.dropout)
        roles = {
            argument.role
            for sentence in sentences
            for proposition in sentence.propositions
            for argument in proposition.arguments
        }
        lexicon = extend_lexicon(network.lexicon, sentences, overridden_rolesets)
        expand_labels(network, lexicon, sorted(roles.difference(network.labels.roles)))
        for name, parameter in network.named_parameters():
            is_frozen = self._heads_only and name.startswith(_FROZEN_PARAMETER_PREFIXES)
            parameter.requires_grad_(not is_frozen)
        return network

    def _build_sampler(
        self,
        network: Network,
        gold_examples: Sequence[TrainingExample],
        superseded_rolesets: set[str],
    ) -> BatchSampler:
        """Build a sampler of `gold_examples` and the replay data, both completed by `network`."""
        epochs = self._epochs or _compute_default_epochs(len(gold_examples))
        unlabeled = [
            TrainingExample.from_words(sentence.words) for sentence in self._replay_sentences
        ]
        annotated_examples = _add_base_predictions(network, gold_examples, superseded_rolesets)
        replay_examples = _add_base_predictions(network, unlabeled, superseded_rolesets)
        datasets = [
            WeightedDataset("annotations", annotated_examples, epochs),
            WeightedDataset("replay", replay_examples, _REPLAY_EPOCHS),
        ]
        return BatchSampler(datasets, network.subword_tokenizer.count_subwords)

    def _get_checkpoint_path(
        self, network: Network, gold_examples: Sequence[TrainingExample]
    ) -> Path:
        """Return a path that is specific to the code, settings, base model and data of a run."""
        initial_state = self._base_model.checksum, network.labels, network.lexicon.entries
        settings = _CODE_DIGEST, self._config, self._epochs, self._replay_sentences, initial_state
        cache_key = compute_cache_key(settings, gold_examples)
        return get_cache_directory("checkpoints") / f"{cache_key}.pt"

    def _export_model(
        self,
        network: Network,
        examples: Sequence[TrainingExample],
        dev: Sequence[LabeledSentence],
    ) -> ModelArchive:
        """Export `network` with int8 scales from `examples`.

        The base model's calibration is reused, unless the encoder was trained and `dev` is large
        enough to fit a new one.
        """
        frozen_graphs = _FROZEN_GRAPHS if self._heads_only else ()
        reused_graphs = {name: self._base_model.contents[name] for name in frozen_graphs}
        batches = sample_calibration_batches(network, examples)
        archive = export_network(network, batches, reused_graphs)
        manifest = self._base_model.manifest | archive.manifest
        should_recalibrate = dev and not self._heads_only
        if should_recalibrate and (calibration := fit_calibration(create_labeler(archive), dev)):
            manifest["calibration"] = calibration
        return ModelArchive.create(manifest, archive.contents)

    def delete_checkpoints(self) -> None:
        """Delete the checkpoints of all of this instance's runs."""
        for path in self._checkpoint_paths:
            path.unlink(missing_ok=True)
