"""Convert the constraints that users write over a Doc's spans to linear constraints."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spacy.tokens import Doc, Span, Token
from spacy.util import registry

from spacy_srl.core.batch import Batch, CandidateRow
from spacy_srl.core.errors import SrlError
from spacy_srl.propbank.roles import ROLE_PATTERN
from spacy_srl.stages.integer_program import Assignment, LinearConstraint
from spacy_srl.storage.sentence_alignment import AlignedSentence


@dataclass(frozen=True)
class ConstraintProblem:
    """The role assignment problem of one predicate, which a constraint function receives.

    Attributes:
        predicate: The predicate's token.
        roleset: The predicate's PropBank sense.
        sentence: The sentence that contains the predicate.
        candidates: The candidate arguments.
        roles: Every role that the classifier considers possible for any of the candidates.
        variable: `variable(span, role)` returns the binary PuLP variable that is 1 if `span` is
            assigned `role`. `span` can be any span of the sentence.
    """

    predicate: Token
    roleset: str
    sentence: Span
    candidates: list[Span]
    roles: list[str]
    variable: Callable[[Span, str], Any]


type ConstraintFunctions = Mapping[str, Callable[[ConstraintProblem], Iterable[Any] | None]]


def resolve_constraint_functions(names: Sequence[str]) -> ConstraintFunctions:
    """Look up `names` in `spacy.registry.misc`. Raise `SrlError` for an unregistered name."""
    for name in names:
        if not registry.has("misc", name):
            raise SrlError(
                f"`extra_constraints` names {name!r}, which is not registered. Decorate the "
                f"function with @spacy.registry.misc({name!r}) before adding the component."
            )
    return {name: registry.get("misc", name) for name in names}


def build_user_constraints(
    functions: ConstraintFunctions, sentences: Sequence[tuple[Doc, AlignedSentence]], batch: Batch
) -> list[list[LinearConstraint]]:
    """Return the constraints that `functions` produce for each predicate of `batch`.

    `sentences` has the Doc and the alignment of each sentence of `batch`.
    """
    positions, candidate_rows = batch.get_predicate_positions(), batch.candidates.to_rows()
    row_slices = batch.candidates.spans.get_predicate_slices(len(positions))
    predicates = zip(positions, batch.predicates.rolesets, row_slices, strict=True)
    return [
        [
            constraint
            for name, function in functions.items()
            for constraint in _run_constraint_function(
                name,
                function,
                *sentences[sentence_index],
                word_index,
                roleset,
                candidate_rows[rows],
            )
        ]
        for (sentence_index, word_index), roleset, rows in predicates
    ]


def _run_constraint_function(
    name: str,
    function: Callable[[ConstraintProblem], Iterable[Any] | None],
    doc: Doc,
    sentence: AlignedSentence,
    word_index: int,
    roleset: str,
    candidates: Sequence[CandidateRow],
) -> list[LinearConstraint]:
    """Call `function`, registered as `name`, for the predicate at `word_index` of `sentence`."""
    from spacy_srl.stages.pulp_constraints import build_linear_constraints

    predicate = sentence.get_span(doc, word_index, word_index + 1)[0]
    spans = [sentence.get_span(doc, start, end) for start, end, _, _ in candidates]
    roles = sorted({role for *_, probabilities in candidates for role in probabilities})
    # A candidate's word range can be narrower than the tokens that cover it.
    word_ranges = {id(span): row[:2] for span, row in zip(spans, candidates, strict=True)}

    def build_pulp_constraints(get_variable: Callable[[Assignment], Any]) -> Iterable[Any]:
        def get_span_variable(span: Span, role: str) -> Any:
            if not ROLE_PATTERN.fullmatch(role):
                raise SrlError(f"{role!r} is not a role such as ARG0 or ARGM-TMP")
            start, end = word_ranges.get(id(span)) or sentence.get_word_range(span, "The span")
            return get_variable(Assignment(start, end, role))

        problem = ConstraintProblem(
            predicate, roleset, sentence.get_span(doc), spans, roles, get_span_variable
        )
        return function(problem) or ()

    try:
        return build_linear_constraints(build_pulp_constraints)
    except Exception as error:
        raise SrlError(
            f"The constraint {name!r} failed on {predicate.text!r}: {error!r}"
        ) from error
