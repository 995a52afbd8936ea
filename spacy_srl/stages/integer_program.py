"""The solver-independent representation of one predicate's integer linear program."""

from collections.abc import Mapping
from typing import NamedTuple


class Assignment(NamedTuple):
    """A binary variable, which is 1 if the span from `start` to `end` takes `role`."""

    start: int
    end: int
    role: str


class LinearConstraint(NamedTuple):
    """The sum of the variables, weighted by `coefficients`, is at most `upper_bound`."""

    coefficients: dict[Assignment, float]
    upper_bound: float


class IntegerProgram(NamedTuple):
    """A maximization problem over the assignments of one predicate."""

    objective_coefficients: Mapping[Assignment, float]
    """The probability of each assignment minus the probability that its span has no role."""
    constraints: list[LinearConstraint]
