"""Structured pruning of an encoder's attention heads and feed-forward units during training."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from spacy_srl.learning.network import Network

_ROUND_COUNT = 12
_PRUNING_END_FRACTION = 0.25
"""The fraction of the first training phase after which pruning is complete."""
_UNIT_MULTIPLE = 64
"""Each layer retains a multiple of this many feed-forward units, to suit the int8 kernels."""
_IMPORTANCE_UPDATE_RATE = 0.02
"""The weight of each step in the exponential moving average of the importance scores."""


class Sublayer(NamedTuple):
    """The linear layers that produce a set of prunable channels, and the one that consumes them."""

    producers: tuple[str, ...]
    consumer: str

    def iter_parameter_axes(self, layer_name: str) -> Iterator[tuple[str, int]]:
        """Yield each parameter name in `layer_name` with its channel axis, the consumer last."""
        for producer in self.producers:
            yield f"{layer_name}.{producer}.weight", 0
            yield f"{layer_name}.{producer}.bias", 0
        yield f"{layer_name}.{self.consumer}.weight", 1


ATTENTION = Sublayer(
    ("attention.self.query", "attention.self.key", "attention.self.value"), "attention.output.dense"
)
FEED_FORWARD = Sublayer(("intermediate.dense",), "output.dense")


def _find_layer_names(state: Mapping[str, Tensor]) -> list[str]:
    """Return the names of the encoder layers in the state dict `state`."""
    suffix = ".intermediate.dense.weight"
    return [name.removesuffix(suffix) for name in state if name.endswith(suffix)]


def _get_unpruned_width(encoder_config: Any, sublayer: Sublayer) -> int:
    if sublayer is ATTENTION:
        return int(encoder_config.hidden_size)
    return int(encoder_config.intermediate_size)


def resize_encoder_layers(network: nn.Module, state: Mapping[str, Tensor]) -> None:
    """Resize the encoder's parameters to their shapes in `state`, so that it can be loaded."""
    for name, parameter in network.named_parameters():
        if ".encoder.layer." in name and parameter.shape != state[name].shape:
            parameter.data = state[name].clone()


def pad_pruned_channels(network: Network) -> dict[str, Tensor]:
    """Return the parser's state dict, zero-padded to the unpruned shapes that benepar expects."""
    state: dict[str, Tensor] = network.parser.state_dict()
    for sublayer in (ATTENTION, FEED_FORWARD):
        width = _get_unpruned_width(network.parser.pretrained_model.config, sublayer)
        for layer_name in _find_layer_names(state):
            for name, axis in sublayer.iter_parameter_axes(layer_name):
                later_axes_padding = [0, 0] * (state[name].ndim - 1 - axis)
                pruned_count = width - state[name].shape[axis]
                state[name] = nn.functional.pad(state[name], [*later_axes_padding, 0, pruned_count])
    return state


def remove_zero_channels(state: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Return `state` without the channels that `pad_pruned_channels` added."""
    pruned_state = dict(state)
    for sublayer in (ATTENTION, FEED_FORWARD):
        for layer_name in _find_layer_names(state):
            producer_weight = state[f"{layer_name}.{sublayer.producers[0]}.weight"]
            nonzero_channels = producer_weight.any(1).nonzero()[:, 0]
            for name, axis in sublayer.iter_parameter_axes(layer_name):
                pruned_state[name] = state[name].index_select(axis, nonzero_channels)
    return pruned_state


class StructuredPruner:
    """Prune the least important groups of channels of `encoder`, in a few early rounds.

    A group is an attention head or a feed-forward unit, according to `sublayer`. Its importance is
    weight times gradient, the first-order change in the loss if it were removed. In a phase of
    `step_count` steps, the groups are reduced to `retained_fraction` of their original number.

    `importance_scores` maps each layer index to a tensor of shape [group_count]. It is updated in
    place, so that the trainer can save it in checkpoints.
    """

    def __init__(
        self,
        encoder: Any,
        sublayer: Sublayer,
        retained_fraction: float,
        step_count: int,
        importance_scores: dict[int, Tensor],
    ) -> None:
        parameters = dict(encoder.named_parameters())
        self._layers = [
            [(parameters[name], axis) for name, axis in sublayer.iter_parameter_axes(layer_name)]
            for layer_name in _find_layer_names(parameters)
        ]
        encoder_config = encoder.config
        head_width: int = encoder_config.hidden_size // encoder_config.num_attention_heads
        self._group_width = head_width if sublayer is ATTENTION else 1
        self._group_multiple = 1 if sublayer is ATTENTION else _UNIT_MULTIPLE
        groups_per_layer = _get_unpruned_width(encoder_config, sublayer) // self._group_width
        group_count = groups_per_layer * len(self._layers)
        self._budgets_by_step: dict[int, int] = {}
        if retained_fraction < 1:
            for round_number in range(1, _ROUND_COUNT + 1):
                step = step_count * _PRUNING_END_FRACTION * (round_number + 1) / (_ROUND_COUNT + 1)
                budget = group_count * retained_fraction ** (round_number / _ROUND_COUNT)
                self._budgets_by_step[int(step)] = int(budget)
        self.importance_scores = importance_scores

    @torch.no_grad()
    def update_importance(self, step: int) -> None:
        """Add the gradients of `step` to the importance scores, unless pruning is complete."""
        if step > max(self._budgets_by_step, default=-1):
            return
        for layer_index, parameter_axes in enumerate(self._layers):
            weight, _ = parameter_axes[-1]
            assert weight.grad is not None, "Frozen layers cannot be pruned."
            scores = (weight * weight.grad).sum(0).view(-1, self._group_width).sum(1).abs()
            average = self.importance_scores.get(layer_index, scores).to(scores)
            self.importance_scores[layer_index] = average.lerp(scores, _IMPORTANCE_UPDATE_RATE)

    @torch.no_grad()
    def prune_groups(self, step: int, optimizer: torch.optim.Optimizer) -> None:
        """If a round is due at `step`, prune the parameters and their moments in `optimizer`."""
        if step not in self._budgets_by_step:
            return
        all_scores = torch.cat(list(self.importance_scores.values())).sort(descending=True).values
        threshold = all_scores[min(self._budgets_by_step[step], len(all_scores)) - 1]
        for layer_index, parameter_axes in enumerate(self._layers):
            scores = self.importance_scores[layer_index]
            block_count = max(1, round(int((scores >= threshold).sum()) / self._group_multiple))
            retained_count = min(block_count * self._group_multiple, len(scores))
            groups = scores.topk(retained_count).indices.sort().values
            self.importance_scores[layer_index] = scores[groups]
            channel_offsets = torch.arange(self._group_width).to(groups)
            channels = (groups[:, None] * self._group_width + channel_offsets).ravel()
            for parameter, axis in parameter_axes:
                pruned = parameter.index_select(axis, channels)
                parameter.set_(pruned)
                moments = optimizer.state[parameter]
                for name in ("exp_avg", "exp_avg_sq"):
                    moments[name] = moments[name].index_select(axis, channels)
