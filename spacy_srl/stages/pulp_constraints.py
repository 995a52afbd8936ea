"""Conversion of a user's PuLP constraints. PuLP is slow to import, so import this module lazily."""

from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any

import pulp

from spacy_srl.stages.integer_program import Assignment, LinearConstraint


class _BinaryVariable(pulp.LpVariable):
    """A binary variable whose `==` and `!=` build constraints.

    `pulp.LpVariable` evaluates `x == y`, `x != y` and `x != 1` to a bool, which loses them.
    """

    __hash__ = pulp.LpVariable.__hash__

    def __eq__(self, other: Any) -> Any:
        return pulp.LpAffineExpression.from_variable(self) == other

    def __ne__(self, other: Any) -> Any:
        if isinstance(other, pulp.LpVariable):
            return self + other == 1
        if isinstance(other, Real):
            return self == 1 - float(other) if other in (0, 1) else True
        raise TypeError(f"!= compares a variable with a number or a variable, not with {other!r}")


def build_linear_constraints(
    generate_constraints: Callable[[Callable[[Assignment], Any]], Iterable[Any]],
) -> list[LinearConstraint]:
    """Convert the PuLP constraints that `generate_constraints` returns to `<=` inequalities.

    `generate_constraints` receives a function that returns the PuLP variable of an assignment.

    Raises:
        TypeError: A returned item is neither a linear comparison nor True.
    """
    problem = pulp.LpProblem("user")
    variables: dict[Assignment, Any] = {}

    def get_variable(assignment: Assignment) -> Any:
        if assignment not in variables:
            variable = problem.add_variable(f"x{len(variables)}", cat="Binary")
            variable.__class__ = _BinaryVariable
            variables[assignment] = variable
        return variables[assignment]

    pulp_constraints = list(generate_constraints(get_variable))
    assignments_by_name = {variable.name: assignment for assignment, variable in variables.items()}
    linear_constraints = []
    for constraint in pulp_constraints:
        if constraint is True:
            continue
        if not isinstance(constraint, pulp.LpAffineExpression) or constraint.sense is None:
            raise TypeError(
                f"expected a comparison of variables, such as x == 1, not {constraint!r}. "
                "Compare a sum with ==, <= or >=: != is not linear."
            )
        # An equality becomes two inequalities.
        signs = {pulp.LpConstraintLE: [1], pulp.LpConstraintGE: [-1]}.get(constraint.sense, [1, -1])
        for sign in signs:
            coefficients = {
                assignments_by_name[variable.name]: sign * coefficient
                for variable, coefficient in constraint.items()
            }
            linear_constraints.append(LinearConstraint(coefficients, -sign * constraint.constant))
    return linear_constraints
