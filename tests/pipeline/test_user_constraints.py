import tempfile

import pulp
import pytest
import spacy

from spacy_srl import SrlError
from tests.helpers import EXAMPLE, STAGES, build_pipeline, get_role_texts


@spacy.registry.misc("tests.force_agent")
def force_agent(problem):
    yield problem.variable(problem.sentence[3:5], "ARG0") == 1


@spacy.registry.misc("tests.force_non_candidate")
def force_non_candidate(problem):
    yield problem.variable(problem.sentence[4:6], "ARGM-MNR") >= 1


# The pickles in tests/data/format-2.tar.xz refer to this function by its module and name.
@spacy.registry.misc("tests.limit_argument_count")
def limit_argument_count(problem):
    variables = [
        problem.variable(span, role) for span in problem.candidates for role in problem.roles
    ]
    yield sum(variables) <= 2


@spacy.registry.misc("tests.force_two_agents")
def force_two_agents(problem):
    spans = problem.sentence[:2], problem.sentence[3:5]
    yield sum(problem.variable(span, "ARG0") for span in spans) == 2


@spacy.registry.misc("tests.raise_key_error")
def raise_key_error(problem):
    raise KeyError("missing")


def label_example(constraint_name, *factories):
    """Return the roles of "lent" in `EXAMPLE` under the constraint `constraint_name`."""
    nlp = build_pipeline(*factories, extra_constraints=[constraint_name])
    return get_role_texts(nlp(EXAMPLE), "lent")


@pytest.mark.parametrize("factories", [(), STAGES])
def test_constraint_forcing_role_reassigns_it(factories):
    role_texts = label_example("tests.force_agent", *factories)
    assert role_texts["ARG0"] == "the farmer"
    assert role_texts["ARGM-TMP"] == "on Monday"


def test_constraint_on_non_candidate_span_is_applied():
    role_texts = label_example("tests.force_non_candidate")
    assert role_texts["ARGM-MNR"] == "farmer some"
    assert "some money" not in role_texts.values()


def test_constraint_on_sum_limits_argument_count():
    assert len(label_example("tests.limit_argument_count")) == 2


def test_constraint_conflicting_with_enabled_constraints_raises():
    with pytest.raises(SrlError, match="No labeling of 'lent'"):
        label_example("tests.force_two_agents")
    nlp = build_pipeline(extra_constraints=["tests.force_two_agents"], constraints=["no_overlap"])
    assert [argument.role for argument in nlp(EXAMPLE)._.srl[0].arguments].count("ARG0") == 2


def test_constraint_exception_is_reported_with_its_name():
    with pytest.raises(SrlError, match=r"'tests\.raise_key_error' failed.*KeyError"):
        label_example("tests.raise_key_error")


def label_with_constraint(build_constraint):
    """Return the roles of "lent" under a constraint on the variables of its ARG0 and ARG2."""

    def iter_constraints(problem):
        yield build_constraint(
            problem.variable(problem.sentence[:2], "ARG0"),
            problem.variable(problem.sentence[3:5], "ARG2"),
        )

    spacy.registry.misc.register("tests.comparison", func=iter_constraints)
    return label_example("tests.comparison")


@pytest.mark.parametrize(
    ("build_constraint", "expected_count"),
    [
        (lambda agent, _: agent != 1, 1),
        (lambda agent, _: agent != 0, 2),
        (lambda agent, _: agent != 2, 2),
        (lambda agent, recipient: agent != recipient, 1),
        (lambda agent, recipient: agent == recipient, 2),
        (lambda agent, recipient: pulp.lpSum([agent, recipient]) <= 0, 0),
    ],
)
def test_variable_comparison_is_applied(build_constraint, expected_count):
    arguments = label_with_constraint(build_constraint).items()
    assert len(arguments & {("ARG0", "The bank"), ("ARG2", "the farmer")}) == expected_count


@pytest.mark.parametrize(
    "build_constraint",
    [
        lambda agent, recipient: agent + recipient != 2,
        lambda agent, recipient: agent != 1 - recipient,
        lambda agent, recipient: agent + recipient,
    ],
)
def test_unsupported_comparison_raises(build_constraint):
    with pytest.raises(SrlError, match="!="):
        label_with_constraint(build_constraint)


def test_constraints_need_no_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert label_with_constraint(lambda agent, _: agent == 0).get("ARG0") != "The bank"
