"""The coreference network's loss, for gold labels and for a teacher's probabilities alike."""

import torch
from torch import Tensor
from torch.nn import functional as F

from spacy_srl.coreference.features import MAX_MENTION_WIDTH
from training.coreference.collation import NO_CLUSTER, DocumentBatch
from training.coreference.documents import NO_PRONOUN, TARGET_COUNT
from training.coreference.network import MASKED_LOGIT, CoreferenceNetwork, select_spans

_MIN_SPAN_LOGIT = -3.5
_SPANS_PER_WORD = 0.36
_PAIRWISE_WEIGHT = 0.2
_GAP_WEIGHT = 3


def compute_loss(network: CoreferenceNetwork, batch: DocumentBatch) -> Tensor:
    """Return the sum of the mention loss and the link loss over `batch`.

    Links are scored between the labeled spans and the network's own best. A GAP document
    contributes only the links between its pronoun and its two names.
    """
    vectors, span_logits = network.score_spans(batch)
    document_count, label_count = batch.labeled_spans.shape
    is_complete = (batch.pronoun_indices == NO_PRONOUN)[:, None]

    def scatter_labels(values: Tensor, default: int) -> Tensor:
        """Spread `values` [documents, labels] over the spans. Padding goes to a spare column."""
        padded = values.new_full((document_count, span_logits.shape[1] + 1), default)
        return padded.scatter_(1, batch.labeled_spans, values)[:, :-1]

    mention_losses = F.binary_cross_entropy_with_logits(
        span_logits, scatter_labels(batch.mention_probabilities, 0), reduction="none"
    )
    mention_loss = (mention_losses * ((span_logits > MASKED_LOGIT) & is_complete)).sum()

    label_indices = torch.arange(label_count, device=vectors.device).expand(document_count, -1)
    label_rows = scatter_labels(label_indices, label_count)
    spans, is_selected = select_spans(
        span_logits.detach() + 100 * (label_rows < label_count),
        _MIN_SPAN_LOGIT,
        max(label_count, int(_SPANS_PER_WORD * vectors.shape[1])),
    )
    logits = network.score_pairs(batch, vectors, span_logits, spans, is_selected)
    label_rows = label_rows.gather(1, spans)
    cluster_ids = batch.cluster_ids.gather(1, label_rows)
    target_rows = label_rows[..., None].expand(-1, -1, TARGET_COUNT)
    is_allowed = logits > MASKED_LOGIT
    # Shape [documents, anaphors, TARGET_COUNT, antecedents].
    is_member = is_allowed[:, :, None] & (
        batch.target_clusters.gather(1, target_rows)[..., None] == cluster_ids[:, None, None]
    )
    # The probability of a cluster that has no earlier mention goes to "no antecedent".
    targets = batch.target_probabilities.gather(1, target_rows) * is_member.any(-1)
    cluster_logits = logits[:, :, None].masked_fill(~is_member, MASKED_LOGIT).logsumexp(-1)
    link_losses = F.pad(logits, (1, 0)).logsumexp(-1) - (targets * cluster_logits).sum(-1)

    pair_targets = (is_member * targets[..., None]).sum(2)
    pair_losses = is_allowed * F.binary_cross_entropy_with_logits(
        logits, pair_targets, reduction="none"
    )
    link_losses += _PAIRWISE_WEIGHT * pair_losses.sum(-1) / (1 + pair_targets.sum(-1)).sqrt()
    is_pronoun = spans == MAX_MENTION_WIDTH * batch.pronoun_indices[:, None]
    is_gap_pair = is_pronoun[:, :, None] & (cluster_ids != NO_CLUSTER)[:, None]
    gap_loss = (pair_losses * (is_gap_pair | is_gap_pair.mT)).sum()
    return mention_loss + (link_losses * (is_selected & is_complete)).sum() + _GAP_WEIGHT * gap_loss
