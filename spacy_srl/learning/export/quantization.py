"""Static int8 quantization: activation scales are fixed at export, independent of batching."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from spacy_srl.core.ragged import FloatArray

MAX_QUANTIZED_WEIGHT = 64
"""Without VNNI, x86 sums two byte products in int16, and 2 * 255 * 64 is the most that fits."""
_GPTQ_DAMPING = 0.02
_GPTQ_BLOCK_SIZE = 64
_SMOOTHING_EXPONENT = 0.6


class ActivationStatistics(NamedTuple):
    """The statistics of a layer's input on calibration data."""

    minimum: FloatArray
    """[input_width]"""
    maximum: FloatArray
    """[input_width]"""
    gram_matrix: FloatArray | None
    """[input_width, input_width]: the summed products of each pair of channels. With None, each
    weight is rounded to the nearest integer, which is much faster than GPTQ and less accurate."""


class QuantizedLayers(NamedTuple):
    """The int8 form of linear layers that share one input."""

    input_scales: FloatArray
    """[input_width]: the factors that scale each input channel to the range of uint8."""
    zero_point: int
    matrices: list[NDArray[np.int8]]
    """[input_width, output_width] for each layer."""
    output_scales: list[FloatArray]
    """[output_width] for each layer."""


def quantize_rows(matrix: FloatArray) -> tuple[NDArray[np.int8], FloatArray]:
    """Return `matrix` [row_count, width] in int8, and the scale of each row [row_count, 1]."""
    scales = np.abs(matrix).max(1, keepdims=True).clip(min=1e-8) / 127
    return np.rint(matrix / scales).astype(np.int8), scales


def quantize_layers(
    matrices: Sequence[FloatArray], statistics: ActivationStatistics, *, use_smoothing: bool
) -> QuantizedLayers:
    """Quantize `matrices`, each [output_width, input_width], whose input has `statistics`.

    A few input channels are outliers. With `use_smoothing`, part of their magnitude is moved into
    the weights, as in SmoothQuant (Xiao et al. 2023), so that one scale suits all channels.
    """
    weights = np.concatenate(matrices)
    input_magnitudes = np.maximum(statistics.maximum, -statistics.minimum)
    input_magnitudes = input_magnitudes.clip(min=np.median(input_magnitudes) / 4 + 1e-6)
    weight_magnitudes = np.abs(weights).max(0).clip(min=1e-3)
    smoothing = input_magnitudes**_SMOOTHING_EXPONENT / weight_magnitudes ** (
        1 - _SMOOTHING_EXPONENT
    )
    smoothing = smoothing if use_smoothing else np.ones_like(smoothing)
    low = (statistics.minimum / smoothing).min(initial=0)
    high = (statistics.maximum / smoothing).max(initial=1e-6)
    input_scales = (255 / (high - low) / smoothing).astype(np.float32)
    weights = weights / input_scales
    output_scales = np.abs(weights).max(1).clip(min=1e-12) / MAX_QUANTIZED_WEIGHT
    weights = (weights / output_scales[:, None]).T
    if statistics.gram_matrix is None:
        quantized = np.rint(weights).astype(np.int8, order="C")
    else:
        gram_matrix = statistics.gram_matrix * input_scales * input_scales[:, None]
        quantized = _round_with_gptq(weights, gram_matrix)
    split_indices = np.cumsum([len(matrix) for matrix in matrices])[:-1]
    return QuantizedLayers(
        input_scales,
        round(float(-low * 255 / (high - low))),
        np.split(quantized, split_indices, 1),
        np.split(output_scales, split_indices),
    )


def _round_with_gptq(weights: FloatArray, gram_matrix: FloatArray) -> NDArray[np.int8]:
    """Round `weights` [input_width, output_width] as in GPTQ (Frantar et al. 2023).

    Rows are rounded in order, and later rows compensate for the rounding error of earlier ones.
    """
    hessian = torch.from_numpy(gram_matrix).double()
    hessian += torch.eye(len(hessian)) * (_GPTQ_DAMPING * hessian.diagonal().mean() + 1e-6)
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(hessian))
    factor = torch.linalg.cholesky(inverse, upper=True).float().numpy()
    result = np.array(weights, np.float32, order="C")
    for start in range(0, len(result), _GPTQ_BLOCK_SIZE):
        end = min(start + _GPTQ_BLOCK_SIZE, len(result))
        errors = np.zeros_like(result[start:end])
        for row in range(start, end):
            compensated = result[row] - factor[start:row, row] @ errors[: row - start]
            result[row] = np.rint(compensated).clip(-MAX_QUANTIZED_WEIGHT, MAX_QUANTIZED_WEIGHT)
            errors[row - start] = (compensated - result[row]) / factor[row, row]
        result[end:] -= factor[start:end, end:].T @ errors
    return result.astype(np.int8)
