"""The coreference training loop, which resumes from its last checkpoint."""

import random
import time
from pathlib import Path

import torch
from tqdm import tqdm

from spacy_srl.core.files import write_atomically
from spacy_srl.learning.data.network_inputs import move_to_device
from spacy_srl.learning.devices import create_autocast, select_device
from spacy_srl.learning.structured_pruning import (
    ATTENTION,
    FEED_FORWARD,
    StructuredPruner,
    resize_encoder_layers,
)
from training.coreference.collation import DocumentBatch, load_batches
from training.coreference.config import CoreferenceConfig
from training.coreference.losses import compute_loss
from training.coreference.network import CoreferenceNetwork
from training.coreference.sampling import Sampler

CHECKPOINT_INTERVAL_SECONDS = 240
_WARMUP_FRACTION = 0.06


def _create_optimizer(network: CoreferenceNetwork, config: CoreferenceConfig) -> torch.optim.AdamW:
    """Freeze the lower layers, and return an optimizer with a group each for encoder and heads."""
    encoder = network.encoder
    if config.frozen_layer_count:
        encoder.embeddings.requires_grad_(False)
        encoder.encoder.layer[: config.frozen_layer_count].requires_grad_(False)
    encoder_parameters = set(encoder.parameters())
    groups = [
        {"params": [weight for weight in encoder.parameters() if weight.requires_grad]},
        {"params": [weight for weight in network.parameters() if weight not in encoder_parameters]},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)


def train_network(
    network: CoreferenceNetwork,
    sample_batch: Sampler,
    config: CoreferenceConfig,
    seed: int,
    checkpoint_path: Path,
) -> None:
    """Train `network` on batches from `sample_batch`, resuming from `checkpoint_path` if it exists.

    The checkpoint is deleted when training is complete.
    """
    device = select_device()
    network.to(device).train()
    checkpoint = torch.load(checkpoint_path, device) if checkpoint_path.exists() else {}
    if checkpoint:
        resize_encoder_layers(network, checkpoint["network"])
        network.load_state_dict(checkpoint["network"])
    optimizer = _create_optimizer(network, config)
    if checkpoint:
        optimizer.load_state_dict(checkpoint["optimizer"])
    first_step, importance_scores = checkpoint.get("step", 0), checkpoint.get("scores", [{}, {}])
    # A pruner finishes after a quarter of its `step_count`.
    pruners = [
        StructuredPruner(network.encoder, sublayer, fraction, 4 * config.pruning_steps, scores)
        for sublayer, fraction, scores in zip(
            (ATTENTION, FEED_FORWARD),
            (config.kept_heads, config.kept_units),
            importance_scores,
            strict=True,
        )
    ]

    def build_batch(step: int) -> DocumentBatch:
        rng = random.Random(seed * config.steps + step)
        return network.collate_documents(sample_batch(rng, step / config.steps))

    steps, save_time = range(first_step, config.steps), time.monotonic()
    batches = load_batches(build_batch, steps)
    for step, batch in zip(tqdm(steps, mininterval=30), batches, strict=True):
        torch.manual_seed(seed * config.steps + step)
        with create_autocast(device):
            loss = compute_loss(network, move_to_device(batch, device))
        torch.autograd.backward(4 * loss / batch.sentence_ends.numel())
        # Pruning changes the shapes of parameters that the loss's graph refers to.
        del loss
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        progress = (step + 0.5) / config.steps
        factor = min(progress / _WARMUP_FRACTION, (1 - progress) / (1 - _WARMUP_FRACTION))
        encoder_group, head_group = optimizer.param_groups
        encoder_group["lr"] = factor * config.encoder_learning_rate
        head_group["lr"] = factor * config.head_learning_rate
        for pruner in pruners:
            pruner.update_importance(step)
        optimizer.step()
        optimizer.zero_grad()
        for pruner in pruners:
            pruner.prune_groups(step, optimizer)
        if time.monotonic() - save_time >= CHECKPOINT_INTERVAL_SECONDS:
            state = {"network": network.state_dict(), "optimizer": optimizer.state_dict()}
            with write_atomically(checkpoint_path) as temporary_path:
                torch.save(state | {"step": step + 1, "scores": importance_scores}, temporary_path)
            save_time = time.monotonic()
    checkpoint_path.unlink(missing_ok=True)
