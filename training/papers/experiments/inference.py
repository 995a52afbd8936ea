"""Punyakanok, Roth and Yih (2008), section 5: constraints and joint inference."""

from typing import Any

from spacy_srl.core.metrics import MatchCounts
from spacy_srl.engine.labeler import STAGES
from spacy_srl.learning.evaluation import format_f1
from spacy_srl.stages.constraints import CONSTRAINTS
from training.papers.experiments.markdown import (
    format_f1_gain,
    format_superiority_finding,
    format_table,
)
from training.papers.experiments.runner import GOLD_PARSER, ExperimentRunner

_CONSTRAINT_COUNT_BY_GROUP = {
    "1 to 4": 4,
    "and 5: no repeated core role": 5,
    "and 6, 7: `R-` and `C-`": 7,
    "and 8: legal roles": 8,
}
_SYSTEMS = {
    "Full, gold syntax": ("linear", GOLD_PARSER, 86.27, 86.81),
    "Shallow, gold syntax": ("shallow", GOLD_PARSER, 74.39, 75.31),
    "Full, predicted": ("linear", "neural", 75.84, 76.29),
    "Shallow, predicted": ("shallow", "shallow", 70.37, 71.06),
    "`neural`": ("neural", "neural", None, None),
}
"""The model, the parser, and the paper's F1 with the first group and with all constraints."""


def compare_constraint_groups(runner: ExperimentRunner) -> str:
    """Return the Markdown section on the F1 gain from each group of constraints."""
    columns, paper_cells, findings = [], [], ""
    for name, (model, parser, paper_baseline_f1, paper_full_f1) in _SYSTEMS.items():
        classified = runner.run_stages(runner.get_parsed_batch(parser), STAGES[1:3], model=model)
        results = []
        for constraint_count in _CONSTRAINT_COUNT_BY_GROUP.values():
            constraints = list(CONSTRAINTS)[:constraint_count]
            batch = runner.run_stages(classified, STAGES[3:], model=model, constraints=constraints)
            results.append(runner.score_arguments(batch))
        gains = map(format_f1_gain, results[1:], results[:-1], strict=True)
        columns.append([format_f1(results[0]), *gains, format_f1(results[-1])])
        paper_cells.append(f"*{paper_baseline_f1} to {paper_full_f1}*" if paper_baseline_f1 else "")
        findings += format_superiority_finding(
            f"{name}: constraints 5 to 8 raise F1.", results[-1], results[0]
        )
    rows = [
        *zip([*_CONSTRAINT_COUNT_BY_GROUP, "All eight"], *columns, strict=True),
        ["*paper, Tables 10 and 9*", *paper_cells],
    ]
    return (
        "## The gain from each group of constraints\n\n"
        + format_table(["Constraints", *_SYSTEMS], rows)
        + "\n"
        + findings
    )


def compare_joint_systems(runner: ExperimentRunner, second_parser: str) -> str:
    """Return the Markdown section on joint inference and voting.

    `second_parser` is the path of the parser that is combined with the bundled one.
    """

    def evaluate_joint(*members: object, **options: Any) -> MatchCounts:
        return runner.evaluate_system(None, model="joint", members=list(members), **options)

    linear = runner.evaluate_system("neural", model="linear")
    second_linear = runner.evaluate_system(second_parser, model="linear")
    shallow = runner.evaluate_system("shallow", model="shallow")
    neural = runner.evaluate_system(None)
    two_parsers = evaluate_joint("linear", {"model": "linear", "parser": second_parser})
    five_best = evaluate_joint({"model": "linear", "parses": 5})
    full_and_shallow = evaluate_joint("linear", "shallow")
    preset = evaluate_joint()
    voting = evaluate_joint("neural", "linear", "shallow", inference="vote")
    results = [
        ("`linear`, our parser", linear, "*76.29 (Charniak's parser)*"),
        ("`linear`, the plain 6-layer parser", second_linear, "*73.62 (Collins's parser)*"),
        ("Joint: both parsers", two_parsers, "*78.69*"),
        ("Joint: `linear` on our 5 best parses", five_best, "*79.44 (with Collins's too)*"),
        ("`shallow`", shallow, "*71.06*"),
        ("Joint: `linear` and `shallow`", full_and_shallow, ""),
        ("`neural`", neural, ""),
        ("Joint: the preset", preset, ""),
        ("Voting: `neural`, `linear` and `shallow`", voting, ""),
    ]
    rows = [[name, format_f1(counts), paper_f1] for name, counts, paper_f1 in results]
    comparisons = [
        ("Two parsers beat the better one.", two_parsers, linear),
        ("The 5 best parses beat the best one.", five_best, linear),
        ("Full and shallow parsing together beat full parsing.", full_and_shallow, linear),
        ("The preset beats `neural`.", preset, neural),
        ("Voting beats its best member.", voting, neural),
    ]
    return (
        "## Joint inference and voting\n\n"
        + format_table(["System", "F1", "Paper (Tables 11 and 12)"], rows)
        + "\n"
        + "".join(format_superiority_finding(*comparison) for comparison in comparisons)
    )
