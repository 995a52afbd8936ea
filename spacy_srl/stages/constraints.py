"""The eight constraints of Punyakanok, Roth and Yih (2008, section 3.4), as linear inequalities.

Each constraint is written once, vectorized over the variables of many predicates. It is used twice:
to check the best unconstrained labeling, and to generate the solver's inequalities for the
predicates whose labeling is invalid.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from spacy_srl.core.batch import Batch, Spans
from spacy_srl.core.ragged import (
    BoolArray,
    IntArray,
    compute_offsets,
    expand_segments,
    find_segment_offsets,
)
from spacy_srl.propbank.roles import CORE_ROLES, get_base_role

Inequality = tuple[dict[int, float], float]
"""The coefficient of each variable index, and the upper bound on the weighted sum."""


class ConstraintContext:
    """The binary variables of a batch, each of which is 1 if a span takes a role.

    Attributes:
        predicate_indices: The predicate of each variable, sorted, of shape [variable_count].
        starts: The start of each variable's span, of shape [variable_count].
        ends: The exclusive end of each variable's span, of shape [variable_count].
        role_ids: The index in `roles` of each variable's role, of shape [variable_count].
        predicate_word_indices: The word of each variable's predicate, of shape [variable_count].
        variable_pairs: Two index arrays of shape [pair_count], which pair each variable with every
            variable of the same predicate, including itself.
        clause_pairs: Five arrays of shape [clause_pair_count], which pair each variable with every
            clause of its sentence: variable index, span start, span end, clause start, clause end.
    """

    def __init__(
        self,
        batch: Batch,
        spans: Spans,
        role_ids: IntArray,
        roles: tuple[str, ...],
        get_illegal_roles: Callable[[str], Collection[str]],
    ) -> None:
        self.predicate_indices, self.starts, self.ends = spans
        self.role_ids = role_ids
        self.roles = roles
        self.role_properties = _compute_role_properties(roles)
        self.rolesets = batch.predicates.rolesets
        self.get_illegal_roles = get_illegal_roles
        self.predicate_word_indices = batch.predicates.word_indices[self.predicate_indices]

        predicate_offsets = find_segment_offsets(self.predicate_indices, len(self.rolesets))
        self.variable_pairs = expand_segments(self.predicate_indices, predicate_offsets)

        clauses_per_sentence = [parse.clauses for parse in batch.parses]
        variable_indices, clause_indices = expand_segments(
            batch.predicates.sentence_indices[self.predicate_indices],
            compute_offsets(map(len, clauses_per_sentence)),
        )
        clauses = np.array(list(chain.from_iterable(clauses_per_sentence)), np.int64).reshape(-1, 2)
        clause_starts, clause_ends = clauses[clause_indices].T
        self.clause_pairs = (
            variable_indices,
            self.starts[variable_indices],
            self.ends[variable_indices],
            clause_starts,
            clause_ends,
        )

    def select_pairs(self, mask: BoolArray) -> tuple[IntArray, IntArray]:
        """Return the `variable_pairs` for which `mask`, of shape [pair_count], is true."""
        return self.variable_pairs[0][mask], self.variable_pairs[1][mask]


class _RoleProperties(NamedTuple):
    """Lookup tables of shape [role_count]."""

    is_core: BoolArray
    is_reference: BoolArray
    is_continuation: BoolArray
    base_role_ids: IntArray
    """The ID of the role that a reference or continuation depends on, or -1."""


@lru_cache(maxsize=64)
def _compute_role_properties(roles: tuple[str, ...]) -> _RoleProperties:
    role_ids = {role: role_id for role_id, role in enumerate(roles)}
    return _RoleProperties(
        np.array([role in CORE_ROLES for role in roles], bool),
        np.array([role.startswith("R-") for role in roles], bool),
        np.array([role.startswith("C-") for role in roles], bool),
        np.array([role_ids.get(role[2:], -1) for role in roles], np.int64),
    )


def _group_pairs(variable_indices: IntArray, paired_indices: IntArray) -> dict[int, list[int]]:
    """Group `paired_indices` by `variable_indices`. Both have shape [pair_count]."""
    groups: dict[int, list[int]] = {}
    for index, paired_index in zip(variable_indices.tolist(), paired_indices.tolist(), strict=True):
        groups.setdefault(index, []).append(paired_index)
    return groups


class Forbidden(NamedTuple):
    """Each variable in `variable_indices` must be 0."""

    variable_indices: IntArray

    def find_violations(self) -> IntArray:
        """Return the indices of the variables that violate this if every variable is 1."""
        return self.variable_indices

    def iter_inequalities(self) -> Iterator[Inequality]:
        """Yield `x <= 0` for each variable."""
        return (({index: 1}, 0) for index in set(self.variable_indices.tolist()))


class AtMostOne(NamedTuple):
    """Of the variables that a variable is paired with, which include itself, at most one is 1."""

    variable_indices: IntArray
    paired_indices: IntArray

    def find_violations(self) -> IntArray:
        """Return the indices of the variables that violate this if every variable is 1."""
        return self.variable_indices.compress(self.variable_indices != self.paired_indices)

    def iter_inequalities(self) -> Iterator[Inequality]:
        """Yield `sum(group) <= 1` for each distinct group of two or more variables."""
        groups = dict.fromkeys(map(tuple, _group_pairs(*self).values()))
        return ((dict.fromkeys(group, 1), 1) for group in groups if len(group) > 1)


class Implication(NamedTuple):
    """A dependent variable can be 1 only if a variable that it is paired with is 1."""

    is_dependent: BoolArray
    """A mask of shape [variable_count]."""
    variable_indices: IntArray
    paired_indices: IntArray

    def find_violations(self) -> IntArray:
        """Return the indices of the variables that violate this if every variable is 1."""
        is_unsupported = self.is_dependent.copy()
        is_unsupported[self.variable_indices] = False
        return is_unsupported.nonzero()[0]

    def iter_inequalities(self) -> Iterator[Inequality]:
        """Yield `x - sum(paired variables) <= 0` for each dependent variable."""
        groups = _group_pairs(self.variable_indices, self.paired_indices)
        for index in self.is_dependent.nonzero()[0].tolist():
            yield {index: 1, **dict.fromkeys(groups.get(index, ()), -1)}, 0


Constraint = Callable[[ConstraintContext], Forbidden | AtMostOne | Implication]


def require_one_role_per_span(context: ConstraintContext) -> AtMostOne:
    """A span has at most one role. This is not one of the eight: the binary encoding needs it."""
    i, j = context.variable_pairs
    is_same_span = (context.starts[i] == context.starts[j]) & (context.ends[i] == context.ends[j])
    return AtMostOne(*context.select_pairs(is_same_span))


def forbid_predicate_overlap(context: ConstraintContext) -> Forbidden:
    """Constraint 1: an argument cannot overlap the predicate."""
    word_indices = context.predicate_word_indices
    contains_predicate = (context.starts <= word_indices) & (word_indices < context.ends)
    return Forbidden(contains_predicate.nonzero()[0])


def forbid_clause_crossing(context: ConstraintContext) -> Forbidden:
    """Constraint 2: an argument cannot overlap a clause unless one contains the other."""
    variable_indices, starts, ends, clause_starts, clause_ends = context.clause_pairs
    crosses_start = (starts < clause_starts) & (clause_starts < ends) & (ends < clause_ends)
    crosses_end = (clause_starts < starts) & (starts < clause_ends) & (clause_ends < ends)
    return Forbidden(variable_indices[crosses_start | crosses_end])


def forbid_embedding_in_clauses(context: ConstraintContext) -> Forbidden:
    """Constraint 3: a predicate outside a clause has no argument embedded in that clause."""
    variable_indices, starts, ends, clause_starts, clause_ends = context.clause_pairs
    word_indices = context.predicate_word_indices[variable_indices]
    is_shorter = ends - starts < clause_ends - clause_starts
    is_embedded = (clause_starts <= starts) & (ends <= clause_ends) & is_shorter
    is_predicate_outside = (word_indices < clause_starts) | (word_indices >= clause_ends)
    return Forbidden(variable_indices[is_embedded & is_predicate_outside])


def forbid_argument_overlap(context: ConstraintContext) -> AtMostOne:
    """Constraint 4: no word is in two arguments.

    It suffices to check first words, since one of two overlapping spans contains the other's start.
    """
    i, j = context.variable_pairs
    first_words = context.starts[i]
    contains_first_word = (context.starts[j] <= first_words) & (first_words < context.ends[j])
    return AtMostOne(*context.select_pairs(contains_first_word))


def require_unique_core_roles(context: ConstraintContext) -> AtMostOne:
    """Constraint 5: no core role occurs twice."""
    i, j = context.variable_pairs
    role_ids = context.role_ids[i]
    is_same_core_role = (role_ids == context.role_ids[j]) & context.role_properties.is_core[
        role_ids
    ]
    return AtMostOne(*context.select_pairs(is_same_core_role))


def require_referent(context: ConstraintContext) -> Implication:
    """Constraint 6: an `R-` argument requires the argument that it refers to."""
    i, j = context.variable_pairs
    role_ids, properties = context.role_ids, context.role_properties
    is_referent = properties.base_role_ids[role_ids[i]] == role_ids[j]
    return Implication(properties.is_reference[role_ids], *context.select_pairs(is_referent))


def require_continuation_start(context: ConstraintContext) -> Implication:
    """Constraint 7: a `C-` argument requires an earlier argument that it continues."""
    i, j = context.variable_pairs
    role_ids, properties = context.role_ids, context.role_properties
    has_base_role = properties.base_role_ids[role_ids[i]] == role_ids[j]
    is_start = has_base_role & (context.starts[j] < context.starts[i])
    return Implication(properties.is_continuation[role_ids], *context.select_pairs(is_start))


def forbid_illegal_roles(context: ConstraintContext) -> Forbidden:
    """Constraint 8: a numbered role must be one that the roleset defines."""
    is_illegal = [
        get_base_role(context.roles[role_id])
        in context.get_illegal_roles(context.rolesets[predicate_index])
        for predicate_index, role_id in zip(
            context.predicate_indices.tolist(), context.role_ids.tolist(), strict=True
        )
    ]
    return Forbidden(np.array(is_illegal).nonzero()[0])


def find_violating_variables(
    context: ConstraintContext, constraints: Sequence[Constraint]
) -> IntArray:
    """Return the indices of the variables that violate `constraints` if every variable is 1.

    The result is one-dimensional, and may contain duplicates.
    """
    violations = (constraint(context).find_violations() for constraint in constraints)
    return np.concatenate([context.predicate_indices[:0], *violations])


CONSTRAINTS: dict[str, Constraint] = {
    "outside_predicate": forbid_predicate_overlap,
    "no_clause_crossing": forbid_clause_crossing,
    "no_reaching_into_clauses": forbid_embedding_in_clauses,
    "no_overlap": forbid_argument_overlap,
    "unique_core_roles": require_unique_core_roles,
    "reference_needs_referent": require_referent,
    "continuation_follows_start": require_continuation_start,
    "legal_roles": forbid_illegal_roles,
}
"""The keys are the values of the `constraints` option. Configs and saved pipelines store them."""
