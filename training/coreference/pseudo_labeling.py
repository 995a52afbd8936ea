"""Label documents with the probabilities of a coreference network."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from spacy_srl.coreference.features import MAX_MENTION_WIDTH
from spacy_srl.coreference.model import MIN_MENTION_PROBABILITY, get_mention_limit
from spacy_srl.learning.data.network_inputs import move_to_device
from spacy_srl.learning.devices import create_autocast, select_device
from training.coreference.collation import DocumentBatch, load_batches
from training.coreference.documents import TARGET_COUNT, Document
from training.coreference.network import CoreferenceNetwork, select_spans

_BATCH_WORDS = {"cpu": 2_000, "cuda": 24_000}
_MIN_LINK_PROBABILITY = 0.4


def _iter_index_batches(documents: Sequence[Document], word_limit: int) -> Iterator[list[int]]:
    """Group the indices of `documents` by length, with at most `word_limit` padded words each."""
    batch: list[int] = []
    for word_count, index in sorted((doc.word_count, index) for index, doc in enumerate(documents)):
        if batch and (len(batch) + 1) * word_count > word_limit:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def _predict_links(
    network: CoreferenceNetwork, batch: DocumentBatch
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Return the spans, which are selected, their probabilities, and those of their links."""
    vectors, logits = network.eval().score_spans(batch)
    probabilities = logits.sigmoid()
    limit = get_mention_limit(batch.sentence_ends.shape[1])
    spans, is_selected = select_spans(probabilities, MIN_MENTION_PROBABILITY, limit)
    scores = network.score_pairs(batch, vectors, logits, spans, is_selected)
    links = F.pad(scores, (1, 0)).softmax(-1)[..., 1:]
    return spans, is_selected, probabilities.gather(1, spans), links


def _assign_clusters(links: Tensor) -> Tensor:
    """Put each mention in the cluster that has most of its `links` [documents, mentions, mentions].

    Return each mention's cluster ID, which is the index of the cluster's first mention.
    """
    document_count, mention_count, _ = links.shape
    cluster_ids = torch.arange(mention_count, device=links.device).repeat(document_count, 1)
    for index in range(1, mention_count):
        totals = torch.zeros_like(links[:, index]).scatter_add_(1, cluster_ids, links[:, index])
        probabilities, best = totals.max(1)
        cluster_ids[:, index] = torch.where(probabilities > _MIN_LINK_PROBABILITY, best, index)
    return cluster_ids


@torch.inference_mode()
def pseudo_label_documents(
    network: CoreferenceNetwork, documents: Sequence[Document]
) -> list[Document]:
    """Return `documents` with the labels of `network`."""
    device, labeled = select_device(), list(documents)
    index_batches = list(_iter_index_batches(documents, _BATCH_WORDS[device.type]))
    batches = load_batches(
        lambda step: network.collate_documents([documents[i] for i in index_batches[step]]),
        range(len(index_batches)),
    )
    for indices, batch in zip(index_batches, batches, strict=True):
        with create_autocast(device):
            spans, is_selected, probabilities, links = _predict_links(
                network, move_to_device(batch, device)
            )
        cluster_ids = _assign_clusters(links)
        totals = torch.zeros_like(links).scatter_add_(
            2, cluster_ids[:, None].expand_as(links), links
        )
        target_probabilities, targets = totals.topk(TARGET_COUNT)
        starts = spans // MAX_MENTION_WIDTH
        mentions = torch.stack([starts, starts + spans % MAX_MENTION_WIDTH + 1, cluster_ids], -1)
        arrays = [
            tensor.cpu().numpy()
            for tensor in (mentions, probabilities, targets, target_probabilities)
        ]
        for row, (index, mask) in enumerate(zip(indices, is_selected.cpu().numpy(), strict=True)):
            columns = (np.compress(mask, array[row], 0) for array in arrays)
            labeled[index] = Document(documents[index].sentences, *columns)  # type: ignore[arg-type]
    return labeled
