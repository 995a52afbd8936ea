"""Solve programs with HiGHS directly: PuLP would write a temporary log file for each solve."""

import zlib
from collections.abc import Sequence

import highspy

from spacy_srl.core.probabilities import PROBABILITY_DECIMALS
from spacy_srl.stages.integer_program import Assignment, IntegerProgram

_HIGHS_OPTIONS: dict[str, bool | int | float | str] = {
    "output_flag": False,
    "mip_rel_gap": 0.0,
    "mip_abs_gap": 0.0,
    "threads": 1,
    "presolve": "off",
    "mip_heuristic_run_feasibility_jump": False,
}


def _compute_cost(assignment: Assignment, coefficient: float) -> float:
    """Scale `coefficient` to units of the last decimal place, and subtract a tie-breaking term.

    The term is a fraction of a unit that depends only on `assignment`, so ties are broken
    identically in any batch.
    """
    start, end, role = assignment
    # Any change to this string changes which of two tied labelings is returned.
    hash_key = f"Choice(start={start!r}, end={end!r}, role={role!r})"
    tie_breaker = (1 + zlib.crc32(hash_key.encode()) % 1021) / (1 << 17)
    return float(coefficient * 10**PROBABILITY_DECIMALS - tie_breaker)


def solve_programs(programs: Sequence[IntegerProgram]) -> list[list[Assignment]] | None:
    """Return the optimal assignments of each of `programs`, or None if any is infeasible.

    The programs share no variable, so one solver call finds the optimum of each.
    """
    costs: list[float] = []
    column_indices: list[int] = []
    matrix_values: list[float] = []
    upper_bounds: list[float] = []
    row_offsets, program_columns = [0], []
    for objective, constraints in programs:
        columns = {assignment: index for index, assignment in enumerate(objective, len(costs))}
        program_columns.append(columns)
        costs += [_compute_cost(assignment, value) for assignment, value in objective.items()]
        for coefficients, upper_bound in constraints:
            if coefficients:
                column_indices += [columns[assignment] for assignment in coefficients]
                matrix_values += coefficients.values()
                row_offsets.append(len(matrix_values))
                upper_bounds.append(upper_bound)
            elif upper_bound < 0:
                return None
    if not costs:
        return [[] for _ in programs]

    model = highspy.HighsLp()
    model.sense_ = highspy.ObjSense.kMaximize
    model.num_col_, model.num_row_ = len(costs), len(upper_bounds)
    model.col_cost_ = costs
    model.col_lower_, model.col_upper_ = [0.0] * len(costs), [1.0] * len(costs)
    model.integrality_ = [highspy.HighsVarType.kInteger] * len(costs)
    model.row_lower_, model.row_upper_ = [-highspy.kHighsInf] * len(upper_bounds), upper_bounds
    matrix = model.a_matrix_
    matrix.format_ = highspy.MatrixFormat.kRowwise
    matrix.start_, matrix.index_, matrix.value_ = row_offsets, column_indices, matrix_values

    values = _run_highs(model)
    if values is None:
        return None
    return [
        [assignment for assignment, index in columns.items() if values[index] > 0.5]
        for columns in program_columns
    ]


def _run_highs(model: highspy.HighsLp) -> list[float] | None:
    """Return the optimal value of each column of `model`, or None if it is infeasible."""
    solver = highspy.Highs()
    for name, value in _HIGHS_OPTIONS.items():
        solver.setOptionValue(name, value)
    if solver.passModel(model) == highspy.HighsStatus.kError:
        raise RuntimeError("HiGHS rejected the model: a coefficient or a bound is out of range")
    # HiGHS caches a scheduler for the calling thread and then rejects any other thread count.
    # Resetting it isolates this call from the host application's use of HiGHS.
    highspy.Highs.resetGlobalScheduler(False)
    solver.run()
    highspy.Highs.resetGlobalScheduler(False)
    status = solver.getModelStatus()
    if status == highspy.HighsModelStatus.kInfeasible:
        return None
    if status != highspy.HighsModelStatus.kOptimal:
        raise RuntimeError(f"HiGHS ended with the status {solver.modelStatusToString(status)!r}")
    return list(solver.getSolution().col_value)
