"""Rounding and calibration of probabilities, and conversion to and from log-odds."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from spacy_srl.core.ragged import DoubleArray, FloatArray

PROBABILITY_DECIMALS = 4
"""The number of decimal places to which probabilities are rounded."""


def round_probabilities(probabilities: NDArray[np.floating]) -> DoubleArray:
    """Round `probabilities`, of any shape, to `PROBABILITY_DECIMALS` places in float64."""
    return probabilities.astype(np.float64).round(PROBABILITY_DECIMALS)


def compute_sigmoid(log_odds: FloatArray) -> FloatArray:
    """Convert `log_odds`, of any shape, to probabilities without overflow."""
    return (0.5 + 0.5 * np.tanh(log_odds / 2)).astype(np.float32, copy=False)


def compute_log_odds(probability: float) -> float:
    """Return the log-odds of a rounded `probability`, smoothed so that 0 and 1 stay finite."""
    epsilon = 0.5 * 10.0**-PROBABILITY_DECIMALS
    return math.log((probability + epsilon) / (max(1 - probability, 0) + epsilon))


@lru_cache(maxsize=1 << 15)
def calibrate_probability(probability: float, slope: float, intercept: float) -> float:
    """Apply Platt scaling with `slope` and `intercept` to `probability`, and round the result."""
    calibrated = 1 / (1 + math.exp(-slope * compute_log_odds(probability) - intercept))
    return round(calibrated, PROBABILITY_DECIMALS)
