"""The training losses. No function in this module synchronizes with the GPU."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from spacy_srl.learning.data.collation import ChartTargets, RoleTargets, TrainingBatch, WordTargets
from spacy_srl.learning.network import Network, PredicateEncoding, WordLogits

_CHART_WEIGHT = 0.5
_TAG_WEIGHT = 0.5
_BOUNDARY_WEIGHT = 0.25
_SPANS_PER_PREDICATE = 7
"""The average number of spans that the role classifier trains on: a predicate's arguments, and
the identifier's highest-scoring negatives, from which it learns to predict no role."""


class Losses(NamedTuple):
    """The losses of one batch."""

    task_losses: dict[str, Tensor]
    """The loss of each task, summed over the batch."""
    sentence_errors: Tensor
    """[sentence_count]: the L1 distance between predicted and target role probabilities."""


def compute_losses(network: Network, batch: TrainingBatch) -> Losses:
    """Run `network` on `batch`, and compute the loss of each task that has targets."""
    word_inputs = batch.word_inputs
    row_vectors = network.encode_words(batch.encoder_inputs)
    word_vectors = row_vectors.index_select(0, word_inputs.word_rows)
    label_logits, span_priors = network.score_chart(row_vectors, word_inputs.fencepost_indices)
    word_logits = network.score_words(word_vectors, word_inputs.pos_bits)
    task_losses = _compute_word_losses(word_logits, batch.word_targets)
    task_losses["chart"] = _CHART_WEIGHT * _compute_chart_loss(label_logits, batch.chart_targets)
    if batch.teacher_vectors is not None:
        teacher_vectors = batch.teacher_vectors.float()
        squared_error = (row_vectors.float() - teacher_vectors).square().sum()
        task_losses["vectors"] = squared_error / teacher_vectors.square().sum(1).mean()
    sentence_errors = span_priors.new_zeros(len(batch.encoder_inputs.subword_ids))
    if targets := batch.role_targets:
        inputs = targets.predicate_inputs
        encoding = network.encode_predicates(row_vectors, span_priors, inputs)
        span_targets = torch.zeros_like(encoding.span_logits)
        argument_indices = targets.predicate_indices, targets.cell_indices
        span_targets.index_put_(argument_indices, targets.role_probabilities, accumulate=True)
        task_losses["identify"] = _compute_binary_loss(
            encoding.span_logits, span_targets, encoding.eligible_mask
        )
        roleset_logits = network.score_rolesets(encoding, inputs)
        task_losses["sense"] = _compute_roleset_loss(roleset_logits, targets)
        task_losses["classify"], predicate_errors = _compute_role_loss(
            network, encoding, targets, span_targets
        )
        sentence_errors.index_add_(0, inputs.sentence_indices, predicate_errors)
    return Losses(task_losses, sentence_errors)


def _compute_cross_entropy(logits: Tensor, target_probabilities: Tensor) -> Tensor:
    """Sum the cross-entropy over the last axis. A target row of zeros contributes no loss."""
    return -(logits.float().log_softmax(-1) * target_probabilities).sum()


def _compute_binary_loss(logits: Tensor, targets: Tensor, mask: Tensor) -> Tensor:
    """Sum the binary cross-entropy of `logits` where `mask` is true."""
    losses = F.binary_cross_entropy_with_logits(
        logits.float(), targets.clamp(max=1), reduction="none"
    )
    return (losses * mask).sum()


def _compute_word_losses(logits: WordLogits, targets: WordTargets) -> dict[str, Tensor]:
    """Compute the loss of each per-word head in `logits`."""
    losses = {
        "detect": _compute_cross_entropy(logits.kinds, targets.kind_probabilities),
        "tags": _TAG_WEIGHT
        * F.cross_entropy(logits.tags.float(), targets.tag_ids, reduction="sum"),
    }
    if logits.boundaries is not None:
        losses["boundaries"] = _BOUNDARY_WEIGHT * _compute_binary_loss(
            logits.boundaries, targets.boundary_probabilities, targets.has_tree[:, None]
        )
    if logits.factuality is not None:
        losses["factuality"] = _compute_binary_loss(
            logits.factuality, targets.factuality.nan_to_num(), targets.factuality.isfinite()
        )
    return losses


def _compute_chart_loss(logits: Tensor, targets: ChartTargets) -> Tensor:
    """Sum the cross-entropy of each cell of `logits` [cell_count, label_count].

    The empty label has a logit of 0, and its target is the probability that the others leave.
    """
    flat_indices = targets.cell_indices * logits.shape[1] + targets.label_ids
    target_logits = logits.flatten().index_select(0, flat_indices)
    cell_totals = torch.zeros_like(logits[:, 0])
    cell_totals = cell_totals.index_add_(0, targets.cell_indices, targets.probabilities)
    normalizers = logits.logsumexp(-1) * cell_totals.clamp(min=1) * targets.has_tree
    return normalizers.sum() - (target_logits * targets.probabilities).sum()


def _compute_roleset_loss(logits: Tensor, targets: RoleTargets) -> Tensor:
    """Sum the cross-entropy of `logits` [predicate_count, max_option_count]."""
    option_ids, option_mask = targets.predicate_inputs.get_roleset_options()
    probabilities = targets.roleset_probabilities[:, None]
    is_best = option_ids == targets.roleset_ids[:, None]
    is_alternative = option_ids == targets.alternative_roleset_ids[:, None]
    target_probabilities = probabilities * is_best + (1 - probabilities) * is_alternative
    return _compute_cross_entropy(logits, target_probabilities * (option_mask & (option_ids > 0)))


def _compute_role_loss(
    network: Network, encoding: PredicateEncoding, targets: RoleTargets, span_targets: Tensor
) -> tuple[Tensor, Tensor]:
    """Return the role classifier's loss, and its L1 error for each predicate [predicate_count].

    `span_targets` [predicate_count, max_cell_count] is each span's probability of any role.
    """
    priorities = encoding.span_logits.detach() + 100 * (span_targets > 0)
    priorities = priorities.masked_fill(~encoding.eligible_mask, -torch.inf)
    predicate_count, cell_count = priorities.shape
    span_count = min(_SPANS_PER_PREDICATE * predicate_count, priorities.numel())
    selected = priorities.flatten().topk(span_count, sorted=False).indices
    predicate_indices, cell_indices = selected // cell_count, selected % cell_count
    logits = network.score_roles(
        encoding, targets.predicate_inputs, targets.roleset_ids, predicate_indices, cell_indices
    )

    # Arguments that were not selected accumulate in an extra last row, which is discarded.
    span_rows = torch.full_like(priorities, span_count, dtype=torch.long)
    span_rows[predicate_indices, cell_indices] = torch.arange(span_count, device=selected.device)
    role_targets = logits.new_zeros(span_count + 1, logits.shape[1])
    indices = span_rows[targets.predicate_indices, targets.cell_indices], 1 + targets.role_ids
    role_targets.index_put_(indices, targets.role_probabilities, accumulate=True)
    role_targets = role_targets[:-1]
    role_targets[:, 0] = (1 - role_targets.sum(1)).clamp(min=0)
    mask = encoding.eligible_mask[predicate_indices, cell_indices][:, None]
    span_errors = ((logits.detach().softmax(-1) - role_targets).abs() * mask).sum(1)
    predicate_errors = span_errors.new_zeros(predicate_count)
    predicate_errors.index_add_(0, predicate_indices, span_errors)
    return _compute_cross_entropy(logits, role_targets * mask), predicate_errors
