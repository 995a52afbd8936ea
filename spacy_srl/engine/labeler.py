"""The four stages, built from options and run on a batch, independently of spaCy."""

from collections.abc import Callable, Sequence

from spacy_srl.core.batch import Batch
from spacy_srl.core.propositions import LabeledSpan
from spacy_srl.engine.loading import Loader
from spacy_srl.engine.options import Options
from spacy_srl.stages.constraints import CONSTRAINTS
from spacy_srl.stages.heuristic_decoding import decode_by_voting, decode_with_rules
from spacy_srl.stages.ilp import IlpDecoder
from spacy_srl.stages.integer_program import LinearConstraint
from spacy_srl.stages.proposition_builder import add_propositions

STAGES = ("parse", "identify", "classify", "infer")
UserConstraintBuilder = Callable[[Batch], Sequence[Sequence[LinearConstraint]]]
"""Returns the user-defined constraints of each predicate of a batch."""


class Labeler:
    """Runs the stages that `options` configure, with the models that `loader` loads."""

    def __init__(self, options: Options, loader: Loader | None = None) -> None:
        self.options = options
        self.system, self._calibration = (loader or Loader()).load_from_options(options)
        self.lexicon = self.system.model.lexicon
        constraint_names = CONSTRAINTS if options.constraints is None else options.constraints
        self._ilp_decoder = IlpDecoder(
            [CONSTRAINTS[name] for name in constraint_names], self.lexicon.get_illegal_roles
        )

    def __call__(
        self,
        batch: Batch,
        stages: Sequence[str] = STAGES,
        get_user_constraints: UserConstraintBuilder | None = None,
    ) -> Batch:
        """Return `batch` with the output of `stages`, which is a subset of `STAGES`.

        `get_user_constraints` supplies additional constraints for ILP inference.
        """
        if "parse" in stages:
            batch = self.system.parse(batch)
        if "identify" in stages:
            batch = self.system.detect_predicates(batch, self.options.predicates)
            batch = self.system.propose_candidates(batch)
        if "classify" in stages:
            batch = self.system.classify_candidates(batch)
        if "infer" in stages:
            arguments = self._decode_arguments(batch, get_user_constraints)
            batch = add_propositions(batch, arguments, self.lexicon, self._calibration)
        return batch

    def _decode_arguments(
        self, batch: Batch, get_user_constraints: UserConstraintBuilder | None
    ) -> list[list[LabeledSpan]]:
        """Return the arguments of each predicate, by the method in `options.inference`."""
        if not batch.predicates.kinds:
            return []
        if self.options.inference == "ilp":
            user_constraints = get_user_constraints(batch) if get_user_constraints else ()
            return self._ilp_decoder(batch, user_constraints)
        if self.options.inference == "vote":
            return decode_by_voting(batch)
        return decode_with_rules(batch)
