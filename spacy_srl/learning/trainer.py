"""The training loop, which resumes from its last checkpoint."""

import os
import random
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from spacy_srl.core.files import write_atomically
from spacy_srl.core.ragged import IntArray
from spacy_srl.learning.config import TrainingConfig
from spacy_srl.learning.data.augmentation import augment_example
from spacy_srl.learning.data.batch_sampler import NO_EXAMPLE, BatchSampler
from spacy_srl.learning.data.collation import TrainingBatch, collate_batch
from spacy_srl.learning.data.examples import TrainingExample
from spacy_srl.learning.data.network_inputs import move_to_device
from spacy_srl.learning.devices import create_autocast, select_device
from spacy_srl.learning.losses import compute_losses
from spacy_srl.learning.network import Network
from spacy_srl.learning.structured_pruning import (
    ATTENTION,
    FEED_FORWARD,
    StructuredPruner,
    resize_encoder_layers,
)

CHECKPOINT_INTERVAL_SECONDS = 240
_WARMUP_FRACTION = 0.05
_DECAY_FRACTION = 0.75
"""The final fraction of the run, over which the learning rate decays linearly to 0."""
_LOG_INTERVAL_STEPS = 25
_SUBWORDS_PER_WORKER = 3000
"""On a GPU, the data loader has one more worker process for this many subwords in a batch."""


def _build_parameter_groups(network: Network, config: TrainingConfig) -> list[dict[str, Any]]:
    """Group the trainable parameters by learning rate, and freeze the rest of the encoder.

    This also sets the encoder's dropout probability to `config.encoder_dropout`.
    """
    encoder = network.parser.pretrained_model.requires_grad_(False)
    for module in encoder.modules():
        if isinstance(module, nn.Dropout):
            module.p = config.encoder_dropout
    layers = next(module for module in encoder.modules() if isinstance(module, nn.ModuleList))
    learning_rates = {
        layer: config.encoder_learning_rate * config.layer_decay**depth
        for depth, layer in enumerate(layers[config.frozen_layer_count :][::-1])
    }
    if config.embedding_learning_rate:
        learning_rates[encoder.embeddings] = config.embedding_learning_rate
    encoder_groups = [
        {"params": list(module.requires_grad_().parameters()), "lr": learning_rate}
        for module, learning_rate in learning_rates.items()
    ]
    roleset_weight = network.roleset_feature_embedding.weight
    excluded = {*encoder.parameters(), roleset_weight}
    head_parameters = [parameter for parameter in network.parameters() if parameter not in excluded]
    return [
        *encoder_groups,
        {"params": head_parameters, "lr": config.head_learning_rate},
        # Most rolesets occur only a few times in a run, so they need a higher learning rate.
        {"params": [roleset_weight], "lr": 3 * config.head_learning_rate},
    ]


class _BatchDataset(Dataset[tuple[TrainingBatch, Tensor]]):
    """Map a step to its augmented batch, and to each sentence's index in `examples`."""

    def __init__(
        self,
        network: Network,
        config: TrainingConfig,
        examples: Sequence[TrainingExample],
        batches: Sequence[IntArray],
    ) -> None:
        self._tokenizer = network.subword_tokenizer
        self._lexicon = network.lexicon
        self._labels = network.labels
        self._examples = examples
        self._batches = batches
        self._use_teacher_vectors = config.vector_loss_weight > 0

    def __getitem__(self, step: int) -> tuple[TrainingBatch, Tensor]:
        index_pairs = self._batches[step]
        rng = random.Random(step + int(index_pairs.sum()))
        example_groups = (
            [self._examples[index] for index in pair if index != NO_EXAMPLE]
            for pair in index_pairs.tolist()
        )
        examples = [augment_example(group, self._labels, rng) for group in example_groups]
        batch = collate_batch(
            examples, self._tokenizer, self._lexicon, use_teacher_vectors=self._use_teacher_vectors
        )
        return batch, torch.from_numpy(index_pairs[:, 0].copy())


class Trainer:
    """The state of a training run, which is restored from `checkpoint_path` if that exists.

    A run has up to two phases. Phase 0 prunes the encoder and records each example's error.
    Phase 1 oversamples the examples with large errors.
    """

    def __init__(
        self, network: Network, sampler: BatchSampler, config: TrainingConfig, checkpoint_path: Path
    ) -> None:
        self.network = network
        self.sampler = sampler
        self.config = config
        self.checkpoint_path = checkpoint_path
        self.device = select_device()
        checkpoint = torch.load(checkpoint_path, self.device) if checkpoint_path.exists() else {}
        if checkpoint:
            resize_encoder_layers(network.to(self.device), checkpoint["network"])
            network.load_state_dict(checkpoint["network"])
        groups = _build_parameter_groups(network.to(self.device), config)
        self.peak_learning_rates = [group["lr"] for group in groups]
        self.trainable_parameters = [parameter for group in groups for parameter in group["params"]]
        self.optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
        if "optimizer" in checkpoint:
            self.optimizer.load_state_dict(checkpoint["optimizer"])
        self.completed_steps: list[int] = checkpoint.get("completed_steps", [0, 0])
        """The number of completed steps in each phase."""
        self.example_errors: Tensor = checkpoint.get(
            "example_errors", torch.zeros(len(sampler.examples), device=self.device)
        )
        self.averaged_weights: list[Tensor] = checkpoint.get("averaged_weights", [])
        self.averaged_step_count: int = checkpoint.get("averaged_step_count", 0)
        self.importance_scores: list[dict[int, Tensor]] = checkpoint.get(
            "importance_scores", [{}, {}]
        )
        """The pruning scores of the attention heads, and those of the feed-forward units."""
        self._last_checkpoint_time = time.monotonic()

    def run_phase(self, phase_index: int, phase: tuple[float, float]) -> None:
        """Run the remaining steps of `phase`, a start and an end as fractions of the run."""
        config, first_step = self.config, self.completed_steps[phase_index]
        is_first_phase = phase_index == 0
        # Phase 0 samples uniformly, even when it resumes with recorded errors.
        errors = self.example_errors.double().cpu().numpy() * phase_index
        batches = self.sampler.sample_batches(phase, errors, config.batch_subwords, config.seed)
        step_count = len(batches)
        if first_step:
            print(
                f"Resuming after {first_step} of {step_count} steps, from {self.checkpoint_path}",
                flush=True,
            )
        pruners = self._create_pruners(step_count) if is_first_phase else []
        data_loader = self._create_data_loader(batches, first_step)
        progress_bar = tqdm(data_loader, initial=first_step, total=step_count, mininterval=5)
        for step, (batch, example_indices) in enumerate(progress_bar, first_step):
            torch.manual_seed((2 * config.seed + phase_index) * step_count + step)
            progress = phase[0] + (phase[1] - phase[0]) * (step + 0.5) / step_count
            task_losses, sentence_errors = self._compute_gradients(
                move_to_device(batch, self.device), progress
            )
            for pruner in pruners:
                pruner.update_importance(step)
            self._update_weights(progress)
            for pruner in pruners:
                pruner.prune_groups(step, self.optimizer)
            if is_first_phase:
                self.example_errors[move_to_device(example_indices, self.device)] = sentence_errors
            if step % _LOG_INTERVAL_STEPS == 0:
                word_count = len(batch.word_inputs.word_rows)
                mean_losses = {task: loss.item() / word_count for task, loss in task_losses.items()}
                progress_bar.set_postfix(mean_losses, refresh=False)
            self.completed_steps[phase_index] = step + 1
            if time.monotonic() - self._last_checkpoint_time > CHECKPOINT_INTERVAL_SECONDS:
                self.save_checkpoint(optimizer=self.optimizer.state_dict())

    def _create_pruners(self, step_count: int) -> list[StructuredPruner]:
        encoder, config = self.network.parser.pretrained_model, self.config
        head_scores, unit_scores = self.importance_scores
        return [
            StructuredPruner(encoder, ATTENTION, config.kept_heads, step_count, head_scores),
            StructuredPruner(encoder, FEED_FORWARD, config.kept_units, step_count, unit_scores),
        ]

    def _create_data_loader(
        self, batches: Sequence[IntArray], first_step: int
    ) -> DataLoader[tuple[TrainingBatch, Tensor]]:
        """Create a loader for `batches[first_step:]`. It has worker processes only on a GPU."""
        use_workers = self.device.type == "cuda" and hasattr(os, "fork")
        worker_count = 1 + self.config.batch_subwords // _SUBWORDS_PER_WORKER
        return DataLoader(
            _BatchDataset(self.network, self.config, self.sampler.examples, batches),
            batch_size=None,
            sampler=range(first_step, len(batches)),
            num_workers=min(worker_count, os.process_cpu_count() or 1) if use_workers else 0,
            pin_memory=use_workers,
            multiprocessing_context="fork" if use_workers else None,
        )

    def _compute_gradients(
        self, batch: TrainingBatch, progress: float
    ) -> tuple[dict[str, Tensor], Tensor]:
        """Backpropagate the losses of `batch`, at the fraction `progress` of the run.

        Return the task losses and the sentence errors. The losses are detached, because their
        autograd graph would retain parameter shapes from before pruning.
        """
        with create_autocast(self.device):
            task_losses, sentence_errors = compute_losses(self.network, batch)
        task_weights = {
            "vectors": self.config.vector_loss_weight * (1 - progress),
            "factuality": self.config.factuality_loss_weight,
        }
        weighted_losses = [loss * task_weights.get(task, 1) for task, loss in task_losses.items()]
        torch.autograd.backward(torch.stack(weighted_losses).sum() / self.config.batch_subwords)
        nn.utils.clip_grad_norm_(self.trainable_parameters, 1.0, foreach=True)
        return {task: loss.detach() for task, loss in task_losses.items()}, sentence_errors

    @torch.no_grad()
    def _update_weights(self, progress: float) -> None:
        """Take an optimizer step at the fraction `progress` of the run, and update the average."""
        scale = min(progress / _WARMUP_FRACTION, 1.0, (1 - progress) / _DECAY_FRACTION)
        for group, peak in zip(self.optimizer.param_groups, self.peak_learning_rates, strict=True):
            group["lr"] = peak * scale
        self.optimizer.step()
        self.optimizer.zero_grad()
        if progress > 1 - self.config.weight_averaging_fraction:
            parameters = self.trainable_parameters
            self.averaged_step_count += 1
            if not self.averaged_weights:
                self.averaged_weights = [parameter.clone() for parameter in parameters]
            torch._foreach_lerp_(self.averaged_weights, parameters, 1 / self.averaged_step_count)

    def save_checkpoint(self, **extra_state: object) -> None:
        """Atomically write the network, the run's progress and `extra_state` to the checkpoint."""
        checkpoint = {
            "network": self.network.state_dict(),
            "completed_steps": self.completed_steps,
            "example_errors": self.example_errors,
            "averaged_weights": self.averaged_weights,
            "averaged_step_count": self.averaged_step_count,
            "importance_scores": self.importance_scores,
            **extra_state,
        }
        with write_atomically(self.checkpoint_path) as temporary_path:
            torch.save(checkpoint, temporary_path)
        self._last_checkpoint_time = time.monotonic()


def train_network(
    network: Network, sampler: BatchSampler, config: TrainingConfig, checkpoint_path: Path
) -> None:
    """Train `network` in place on the batches of `sampler`, resuming from `checkpoint_path`.

    Training uses a CUDA GPU if one is available. The network ends on the CPU, in evaluation mode.
    """
    trainer = Trainer(network.train(), sampler, config, checkpoint_path)
    if trainer.device.type == "cpu":
        # On a CPU, fused attention's backward pass is several times slower at sentence lengths.
        network.parser.pretrained_model.set_attn_implementation("eager")
    trainer.run_phase(0, (0, 1 - config.focused))
    if config.focused:
        trainer.run_phase(1, (1 - config.focused, 1))
    trainer.save_checkpoint()
    averages = zip(trainer.trainable_parameters, trainer.averaged_weights, strict=False)
    for parameter, average in averages:
        parameter.data = average
    network.cpu().eval()
