import subprocess
import sys
from collections import namedtuple
from itertools import combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_srl import Tree
from spacy_srl.core.batch import Batch, Candidates, Parse, Predicates, Words
from spacy_srl.stages import solver
from spacy_srl.stages.constraints import CONSTRAINTS
from spacy_srl.stages.ilp import IlpDecoder

pytestmark = pytest.mark.slow

ROLES = ["ARG0", "ARG1", "ARG3", "R-ARG0", "C-ARG1", "ARGM-TMP"]
ILLEGAL_ROLES = {"ARG3"}
SPANS = st.sampled_from(
    [(start, end) for end in range(1, 9) for start in range(max(0, end - 3), end)]
)
Problem = namedtuple("Problem", "predicate_index clauses candidates")
Candidate = namedtuple("Candidate", "start end score roles")


def decode_problems(problems, disabled_constraint=None):
    """Decode one batch that has a sentence for each of `problems`."""
    tree = Tree("abcdefgh", [], [])
    predicate_rows = [
        (sentence_index, problem.predicate_index, "verb", 1, "", None)
        for sentence_index, problem in enumerate(problems)
    ]
    batch = Batch(
        Words([tree.words] * len(problems)),
        parses=[Parse(tree, problem.clauses) for problem in problems],
        predicates=Predicates.from_rows(predicate_rows),
        candidates=Candidates.from_rows([problem.candidates for problem in problems]),
    )
    constraints = [
        constraint for name, constraint in CONSTRAINTS.items() if name != disabled_constraint
    ]
    return IlpDecoder(constraints, lambda roleset: ILLEGAL_ROLES)(batch)


@st.composite
def generate_problems(draw):
    candidates = []
    for span in sorted(draw(st.sets(SPANS, min_size=1, max_size=5))):
        weights = draw(
            st.dictionaries(st.sampled_from(ROLES), st.integers(1, 6), min_size=1, max_size=3)
        )
        total = sum(weights.values()) + draw(st.integers(0, 4))
        probabilities = {role: int(1e4 * weight / total) / 1e4 for role, weight in weights.items()}
        candidates.append(Candidate(*span, 1, probabilities))
    return Problem(draw(st.integers(0, 7)), draw(st.lists(SPANS, max_size=2)), candidates)


def is_valid_labeling(arguments, problem):
    """Check `arguments` against the paper's eight constraints, without using inequalities."""
    roles = [role for role, _, _ in arguments]
    spans = [set(range(start, end)) for _, start, end in arguments]
    clauses = [set(range(*clause)) for clause in problem.clauses]
    pairs = list(product(spans, clauses))
    return (
        all(problem.predicate_index not in span for span in spans)
        and all(not span & clause or span <= clause or clause <= span for span, clause in pairs)
        and all(problem.predicate_index in clause or not span < clause for span, clause in pairs)
        and all(not left & right for left, right in combinations(spans, 2))
        and all(roles.count(role) <= 1 for role in ("ARG0", "ARG1", "ARG3"))
        and ("R-ARG0" not in roles or "ARG0" in roles)
        and all("ARG1" in roles[:i] for i, role in enumerate(roles) if role == "C-ARG1")
        and not ILLEGAL_ROLES & set(roles)
    )


def compute_objective(arguments, candidates):
    """Return the expected number of `candidates` that `arguments` label correctly."""
    roles = {(start, end): role for role, start, end in arguments}
    return sum(
        probabilities[roles[start, end]]
        if (start, end) in roles
        else 1 - sum(probabilities.values())
        for start, end, _, probabilities in candidates
    )


@settings(max_examples=300)
@given(generate_problems())
def test_ilp_decoder_matches_brute_force(problem):
    candidates = problem.candidates
    labelings = (
        [(role, *candidate[:2]) for role, candidate in zip(roles, candidates, strict=True) if role]
        for roles in product(*([None, *candidate.roles] for candidate in candidates))
    )
    expected_objective = max(
        compute_objective(labeling, candidates)
        for labeling in labelings
        if is_valid_labeling(labeling, problem)
    )
    arguments = [(role, start, end) for start, end, role, _ in decode_problems([problem])[0]]
    assert is_valid_labeling(arguments, problem)
    assert compute_objective(arguments, candidates) == pytest.approx(expected_objective, abs=1e-7)


@settings(max_examples=40)
@given(st.lists(generate_problems(), min_size=2, max_size=12))
def test_ilp_decoder_breaks_ties_identically_in_any_batch(problems):
    assert decode_problems(problems) == [decode_problems([problem])[0] for problem in problems]


def build_problem(*rows, clauses=()):
    """Build a problem whose predicate is word 3, from `rows` of start, end and probabilities."""
    return Problem(3, clauses, [Candidate(start, end, 1, roles) for start, end, roles in rows])


VIOLATIONS = {
    "outside_predicate": build_problem((2, 5, {"ARG0": 0.9})),
    "no_clause_crossing": build_problem((4, 6, {"ARG0": 0.9}), clauses=[(0, 5)]),
    "no_reaching_into_clauses": build_problem((5, 6, {"ARG0": 0.9}), clauses=[(4, 8)]),
    "no_overlap": build_problem((0, 2, {"ARG0": 0.9}), (1, 3, {"ARG1": 0.8})),
    "unique_core_roles": build_problem((0, 2, {"ARG0": 0.9}), (4, 5, {"ARG0": 0.8})),
    "reference_needs_referent": build_problem((0, 2, {"R-ARG0": 0.9})),
    "continuation_follows_start": build_problem((0, 2, {"C-ARG1": 0.9}), (4, 5, {"ARG1": 0.8})),
    "legal_roles": build_problem((0, 2, {"ARG3": 0.9})),
}


def test_constraints_keep_their_stored_names():
    assert list(CONSTRAINTS) == list(VIOLATIONS)


@pytest.mark.parametrize("name", CONSTRAINTS)
def test_constraint_removes_violating_argument_only_when_enabled(name):
    candidate_count = len(VIOLATIONS[name].candidates)
    assert len(decode_problems([VIOLATIONS[name]], disabled_constraint=name)[0]) == candidate_count
    assert len(decode_problems([VIOLATIONS[name]])[0]) == candidate_count - 1


def test_ilp_decoder_with_valid_labeling_skips_solver(monkeypatch):
    monkeypatch.delattr(solver, "solve_programs")
    problem = build_problem((0, 2, {"ARG0": 0.9}), (4, 5, {"ARG1": 0.8}), (4, 6, {"ARG1": 0.1}))
    (arguments,) = decode_problems([problem])
    assert [argument.role for argument in arguments] == ["ARG0", "ARG1"]


def test_solver_coexists_with_multithreaded_highs_caller():
    import pulp

    def solve_host_problem():
        problem = pulp.LpProblem("host", pulp.LpMaximize)
        problem += problem.add_variable("x", cat=pulp.LpBinary)
        return problem.solve(pulp.HiGHS(msg=False, threads=3)).status

    assert solve_host_problem() == pulp.LpSolveStatus.Optimal
    assert len(decode_problems([VIOLATIONS["no_overlap"]])[0]) == 1
    assert solve_host_problem() == pulp.LpSolveStatus.Optimal


def test_solver_does_not_import_pulp():
    program = "import sys, spacy_srl.stages.solver; print('pulp' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"
