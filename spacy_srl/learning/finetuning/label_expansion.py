"""Expansion of a trained network with a user's roles and rolesets."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils import parametrize

from spacy_srl.learning.finetuning.roleset_overrides import RolesetOverrides
from spacy_srl.learning.network import Network
from spacy_srl.propbank.lexicon import Lexicon

_NEW_ROLE_BIAS = -6.0
_CUSTOM_ROLE_LEARNING_RATE = 1e-2
_CUSTOM_SENSE_LEARNING_RATE = 1e-2


def _pad_matrix(matrix: Tensor, row_count: int, column_count: int) -> nn.Parameter:
    """Return `matrix` as a parameter, zero-padded to shape [row_count, column_count]."""
    padding = (0, column_count - matrix.shape[1], 0, row_count - len(matrix))
    return nn.Parameter(F.pad(matrix, padding))


@torch.no_grad()
def expand_labels(network: Network, lexicon: Lexicon, new_roles: Sequence[str]) -> None:
    """Give `network` a `lexicon` from `extend_lexicon`, and append `new_roles` to its roles.

    The new weights are 0, so a new roleset starts as an unknown one and existing labels keep
    their logits.
    """
    custom_weights = {
        name: weight for name, weight in network.state_dict().items() if name.startswith("custom_")
    }
    network.lexicon = lexicon
    network.labels = replace(network.labels, roles=[*network.labels.roles, *new_roles])
    network.build_roleset_tables()
    for name, weight in custom_weights.items():
        network.get_parameter(name)[: len(weight), : weight.shape[1]] = weight
    embedding, output = network.roleset_feature_embedding, network.role_output
    feature_count = int(network.roleset_feature_ids.max()) + 1
    embedding.weight = _pad_matrix(embedding.weight, feature_count, embedding.embedding_dim)
    output.weight = _pad_matrix(output.weight, len(network.labels.roles), output.in_features)
    output.bias = nn.Parameter(F.pad(output.bias, (0, len(new_roles)), value=_NEW_ROLE_BIAS))


class _RowScaling(nn.Module):
    """A parametrization that multiplies the custom embeddings of `rolesets` by `scale`.

    The trainer has one learning rate for all heads. Under Adam, scaling a weight is equivalent to
    scaling its learning rate.
    """

    row_scales: Tensor
    """[1 + custom_roleset_count, 1]"""

    def __init__(self, lexicon: Lexicon, rolesets: Collection[str], scale: float) -> None:
        super().__init__()
        scales = [
            scale if roleset in rolesets else 1.0 for roleset in ("", *lexicon.custom_rolesets)
        ]
        self.register_buffer("row_scales", torch.tensor(scales)[:, None], persistent=False)

    def forward(self, weight: Tensor) -> Tensor:
        return weight * self.row_scales

    def right_inverse(self, weight: Tensor) -> Tensor:
        return weight / self.row_scales


@contextmanager
def boost_learning_rates(
    network: Network, overrides: RolesetOverrides, head_learning_rate: float
) -> Iterator[None]:
    """In this context, the embeddings of `overrides` learn far above `head_learning_rate`."""
    scalings = {}
    if overrides.rolesets:
        scalings[network.custom_role_embedding] = _RowScaling(
            network.lexicon, overrides.rolesets, _CUSTOM_ROLE_LEARNING_RATE / head_learning_rate
        )
        scalings[network.custom_sense_embedding] = _RowScaling(
            network.lexicon,
            overrides.sense_overrides,
            _CUSTOM_SENSE_LEARNING_RATE / head_learning_rate,
        )
    for embedding, scaling in scalings.items():
        parametrize.register_parametrization(embedding, "weight", scaling)
    yield
    for embedding in scalings:
        parametrize.remove_parametrizations(embedding, "weight")
