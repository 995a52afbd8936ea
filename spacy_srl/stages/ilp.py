"""Exact inference: the valid labeling that maximizes the expected number of correct decisions."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched

import numpy as np

from spacy_srl.core.batch import Batch, Candidates, Spans
from spacy_srl.core.errors import SrlError
from spacy_srl.core.propositions import LabeledSpan
from spacy_srl.core.ragged import IntArray
from spacy_srl.stages.constraints import (
    Constraint,
    ConstraintContext,
    find_violating_variables,
    require_one_role_per_span,
)
from spacy_srl.stages.integer_program import Assignment, IntegerProgram, LinearConstraint

_TOLERANCE = 1e-9
_PROGRAMS_PER_SOLVER_CALL = 32

_RoleProbabilities = Mapping[tuple[int, int], Mapping[str, float]]
"""The probability of each role, for each candidate span of one predicate."""


def _select_best_roles(candidates: Candidates) -> tuple[IntArray, IntArray]:
    """Select the `candidates` whose most probable role is more probable than no role.

    Return their row indices and the IDs of those roles, both of shape [selected_count].
    """
    probabilities = candidates.probabilities
    rows = (probabilities.max(1, initial=0) + probabilities.sum(1) > 1 + _TOLERANCE).nonzero()[0]
    return rows, probabilities[rows].argmax(1) if len(rows) else rows


def _build_arguments(
    candidates: Candidates, rows: IntArray, role_ids: IntArray, predicate_count: int
) -> list[list[LabeledSpan]]:
    """Label the `candidates` at `rows` with `role_ids`, and group them by predicate.

    `rows` and `role_ids` have shape [selected_count].
    """
    arguments: list[list[LabeledSpan]] = [[] for _ in range(predicate_count)]
    spans = candidates.spans.select_rows(rows)
    columns = (*spans, role_ids, candidates.probabilities[rows, role_ids])
    for predicate_index, start, end, role_id, probability in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        role = candidates.roles[role_id]
        arguments[predicate_index].append(LabeledSpan(start, end, role, probability))
    return arguments


def decode_unconstrained(candidates: Candidates, predicate_count: int) -> list[list[LabeledSpan]]:
    """Return the best labeling of `candidates` for each predicate, ignoring all constraints."""
    return _build_arguments(candidates, *_select_best_roles(candidates), predicate_count)


def _satisfies_constraints(
    arguments: Sequence[LabeledSpan], constraints: Sequence[LinearConstraint]
) -> bool:
    """Return whether one predicate's `arguments` satisfy all of `constraints`."""
    assignments = [Assignment(start, end, role) for start, end, role, _ in arguments]
    return all(
        sum(coefficients.get(assignment, 0) for assignment in assignments)
        <= upper_bound + _TOLERANCE
        for coefficients, upper_bound in constraints
    )


def _build_objective(
    role_probabilities: _RoleProbabilities, user_constraints: Sequence[LinearConstraint]
) -> dict[Assignment, float]:
    """Return the objective coefficient of each assignment that can be in an optimal solution.

    An assignment whose coefficient is not positive is dominated, unless an `R-` or `C-` assignment
    may require it or `user_constraints` mention it: setting it to 1 helps to satisfy no other
    constraint.
    """
    null_probabilities = {
        span: 1 - sum(probabilities.values()) for span, probabilities in role_probabilities.items()
    }
    coefficients = {
        Assignment(*span, role): probability - null_probabilities[span]
        for span, probabilities in role_probabilities.items()
        for role, probability in probabilities.items()
    }
    objective = {
        assignment: coefficient
        for assignment, coefficient in coefficients.items()
        if coefficient > _TOLERANCE
    }
    objective |= {
        assignment: coefficients.get(assignment, -null_probabilities.get(assignment[:2], 1))
        for constraint in user_constraints
        for assignment in constraint.coefficients
    }
    required_roles = {role[2:] for _, _, role in objective if role[1] == "-"}
    return objective | {
        assignment: coefficient
        for assignment, coefficient in coefficients.items()
        if assignment.role in required_roles
    }


@dataclass(frozen=True)
class IlpDecoder:
    """Decodes under `constraints`, calling the solver only where the best labeling is invalid."""

    constraints: Sequence[Constraint]
    get_illegal_roles: Callable[[str], Collection[str]]
    """Returns the numbered roles that a roleset does not define."""

    def __call__(
        self, batch: Batch, user_constraints: Sequence[Sequence[LinearConstraint]] = ()
    ) -> list[list[LabeledSpan]]:
        """Return the arguments of each predicate of `batch`.

        `user_constraints` is empty, or holds the additional constraints of each predicate.

        Raises:
            SrlError: The constraints of a predicate are infeasible.
        """
        candidates, predicate_count = batch.candidates, len(batch.predicates.word_indices)
        rows, role_ids = _select_best_roles(candidates)
        arguments = _build_arguments(candidates, rows, role_ids, predicate_count)

        spans = candidates.spans.select_rows(rows)
        context = ConstraintContext(
            batch, spans, role_ids, candidates.roles, self.get_illegal_roles
        )
        violations = find_violating_variables(context, self.constraints)
        invalid_predicates = set(context.predicate_indices[violations].tolist())
        invalid_predicates.update(
            predicate_index
            for predicate_index, constraints in enumerate(user_constraints)
            if not _satisfies_constraints(arguments[predicate_index], constraints)
        )
        if not invalid_predicates:
            return arguments

        predicate_slices = candidates.spans.get_predicate_slices(predicate_count)
        role_probabilities = {
            predicate_index: {
                (start, end): probabilities
                for start, end, _, probabilities in candidates.to_rows(
                    predicate_slices[predicate_index]
                )
            }
            for predicate_index in sorted(invalid_predicates)
        }
        programs = self._build_programs(batch, role_probabilities, user_constraints)
        for predicate_index, assignments in _solve_in_batches(batch, programs).items():
            probabilities = role_probabilities[predicate_index]
            arguments[predicate_index] = [
                LabeledSpan(start, end, role, probabilities.get((start, end), {}).get(role, 0.0))
                for start, end, role in sorted(assignments)
            ]
        return arguments

    def _build_programs(
        self,
        batch: Batch,
        role_probabilities: Mapping[int, _RoleProbabilities],
        user_constraints: Sequence[Sequence[LinearConstraint]],
    ) -> dict[int, IntegerProgram]:
        """Build a program for each predicate index in `role_probabilities`."""
        programs = {}
        assignments: list[Assignment] = []
        predicate_indices: list[int] = []
        for predicate_index, probabilities in role_probabilities.items():
            constraints = list(user_constraints[predicate_index]) if user_constraints else []
            objective = _build_objective(probabilities, constraints)
            programs[predicate_index] = IntegerProgram(objective, constraints)
            assignments += objective
            predicate_indices += [predicate_index] * len(objective)

        roles = tuple(sorted({assignment.role for assignment in assignments}))
        variables = [
            (predicate_index, start, end, roles.index(role))
            for predicate_index, (start, end, role) in zip(
                predicate_indices, assignments, strict=True
            )
        ]
        *span_columns, role_ids = np.array(variables, np.int64).reshape(-1, 4).T
        context = ConstraintContext(
            batch, Spans(*span_columns), role_ids, roles, self.get_illegal_roles
        )
        for constraint in (require_one_role_per_span, *self.constraints):
            for coefficients, upper_bound in constraint(context).iter_inequalities():
                # All the variables of an inequality belong to the same predicate.
                program = programs[predicate_indices[next(iter(coefficients))]]
                terms = {assignments[index]: value for index, value in coefficients.items()}
                program.constraints.append(LinearConstraint(terms, upper_bound))
        return programs


def _solve_in_batches(
    batch: Batch, programs: Mapping[int, IntegerProgram]
) -> dict[int, list[Assignment]]:
    """Return the optimal assignments of `programs`, which are keyed by predicate index."""
    # Importing HiGHS is slow, and most sentences need no solver.
    from spacy_srl.stages.solver import solve_programs

    assignments: dict[int, list[Assignment]] = {}
    for predicate_indices in batched(programs, _PROGRAMS_PER_SOLVER_CALL, strict=False):
        solutions = solve_programs([programs[i] for i in predicate_indices])
        if solutions is None:
            infeasible_index = next(
                i for i in predicate_indices if not solve_programs([programs[i]])
            )
            sentence_index, word_index = batch.get_predicate_positions()[infeasible_index]
            words = batch.words.sentences[sentence_index]
            raise SrlError(
                f"No labeling of {words[word_index]!r} in {' '.join(words)!r} satisfies both "
                "`extra_constraints` and `constraints`."
            )
        assignments.update(zip(predicate_indices, solutions, strict=True))
    return assignments
