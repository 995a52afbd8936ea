"""Joint inference (Punyakanok, Roth and Yih 2008, section 5.2): several systems, one ILP."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from spacy_srl.core.batch import MIN_ROLE_PROBABILITY, Batch, Calibration, Candidates, Parse, Spans
from spacy_srl.core.probabilities import round_probabilities
from spacy_srl.core.ragged import IntArray
from spacy_srl.ml.base_model import BaseModel
from spacy_srl.stages.system import System

PHANTOM_NO_ROLE_PROBABILITY = 0.55
"""The paper's probability of no role for a phantom: a span that a system did not propose."""


def compute_phantom_probabilities(model: BaseModel) -> dict[str, float]:
    """Distribute a phantom's remaining probability by the role frequencies of `model`."""
    remainder = 1 - PHANTOM_NO_ROLE_PROBABILITY
    frequencies = model.archive.manifest["role_frequencies"]
    return {role: remainder * frequency for role, frequency in frequencies.items()}


def combine_candidates(
    member_candidates: Sequence[Candidates],
    weights: Sequence[float],
    phantom_probabilities: Mapping[str, float],
) -> Candidates:
    """Return the union of `member_candidates`, with their probabilities averaged by `weights`.

    A member that did not propose a span contributes `phantom_probabilities` for it.
    """
    keys = _compute_union_keys(member_candidates)
    member_roles = {role for candidates in member_candidates for role in candidates.roles}
    roles = tuple(sorted(member_roles.union(phantom_probabilities)))
    phantom_row = [phantom_probabilities.get(role, 0.0) for role in roles]
    mean_scores = np.zeros(len(keys))
    mean_probabilities = np.zeros((len(keys), len(roles)))
    for candidates, weight in zip(member_candidates, weights, strict=True):
        rows = keys.searchsorted(candidates.spans.to_keys())
        columns = list(map(roles.index, candidates.roles))
        probabilities = np.tile(phantom_row, (len(keys), 1))
        probabilities[rows] = 0
        probabilities[rows[:, None], columns] = candidates.probabilities
        normalized_weight = weight / sum(weights)
        mean_scores[rows] += normalized_weight * candidates.scores
        mean_probabilities += normalized_weight * probabilities
    return Candidates(
        Spans.from_keys(keys),
        round_probabilities(mean_scores),
        roles,
        round_probabilities(mean_probabilities * (mean_probabilities >= MIN_ROLE_PROBABILITY)),
    )


def _compute_union_keys(member_candidates: Sequence[Candidates]) -> IntArray:
    """Return the sorted, distinct span keys of all `member_candidates`."""
    keys = [candidates.spans.to_keys() for candidates in member_candidates]
    return np.unique(np.concatenate(keys))


@dataclass(frozen=True)
class JointMember:
    """One system of a `JointSystem`, and its weight in the average."""

    system: System[BaseModel]
    weight: float = 1.0
    parse_rank: int = 0
    """Which of its parser's k best trees the member uses, counted from 0."""

    def propose_candidates(self, batch: Batch, primary_system: System[BaseModel]) -> Batch:
        """Return `batch`, which `primary_system` parsed, with this member's trees and spans."""
        parses = batch.parses
        has_other_parser = self.system.parser is not primary_system.parser
        if has_other_parser and not all(parse.is_supplied for parse in parses):
            member_parses = self.system.parser.parse(batch.words)
            parses = [
                parse if parse.is_supplied else member_parse
                for parse, member_parse in zip(parses, member_parses, strict=True)
            ]
        if self.parse_rank:
            parses = list(map(self._decode_ranked_parse, parses))
        member_batch = batch.replace_parses(parses).replace_predicates(batch.predicates)
        return self.system.propose_candidates(member_batch)

    def _decode_ranked_parse(self, parse: Parse) -> Parse:
        """Return the tree at `parse_rank` in the chart of `parse`, or `parse` if it has none."""
        if parse.chart is None:
            return parse
        constituents = parse.chart.decode_trees(self.parse_rank + 1)[-1]
        return Parse.from_tree(replace(parse.tree, constituents=constituents))


class JointSystem:
    """A weighted ensemble of systems, with the interface of a `System`.

    The first of `members` is the primary system, which supplies trees, predicates and rolesets.
    """

    def __init__(self, members: Sequence[JointMember], calibration: Calibration) -> None:
        self.members = members
        self.calibration = calibration
        self._primary_system = members[0].system
        self.parser = self._primary_system.parser
        self.model = self._primary_system.model
        self._weights = [member.weight for member in members]
        self._member_batches: WeakKeyDictionary[Candidates, list[Batch]] = WeakKeyDictionary()

    def parse(self, batch: Batch) -> Batch:
        return self._primary_system.parse(batch)

    def detect_predicates(self, batch: Batch, kinds: Collection[str]) -> Batch:
        return self._primary_system.detect_predicates(batch, kinds)

    def _build_member_batches(self, batch: Batch) -> list[Batch]:
        """Return a copy of `batch` for each member, with the member's trees and candidates."""
        batch = self._primary_system.restore_charts(batch).replace_predicates(batch.predicates)
        return [member.propose_candidates(batch, self._primary_system) for member in self.members]

    def propose_candidates(self, batch: Batch) -> Batch:
        """Return `batch` with the union of the members' candidates."""
        member_batches = self._build_member_batches(batch)
        member_candidates = [member_batch.candidates for member_batch in member_batches]
        pooled = combine_candidates(member_candidates, self._weights, {})
        self._member_batches[pooled] = member_batches
        return batch.replace_candidates(pooled)

    def classify_candidates(self, batch: Batch) -> Batch:
        """Return `batch` with the weighted mean of the members' role probabilities."""
        member_batches = self._member_batches.get(batch.candidates) or _apply_candidate_edits(
            self._build_member_batches(batch), batch.candidates
        )
        predicates = batch.predicates
        member_candidates: list[Candidates] = []
        for member, member_batch in zip(self.members, member_batches, strict=True):
            classified = member.system.classify_candidates(
                member_batch.replace_predicates(predicates).replace_candidates(
                    member_batch.candidates
                )
            )
            # The first member sets the rolesets, and the first that predicts `happened` sets it.
            if not (member_candidates and any(predicates.happened)):
                predicates = classified.predicates
            member_candidates.append(classified.candidates)
        combined = combine_candidates(
            member_candidates, self._weights, compute_phantom_probabilities(self.model)
        )
        combined = replace(
            combined, calibration=self.calibration, member_candidates=member_candidates
        )
        return batch.replace_predicates(predicates).replace_candidates(combined)


def _apply_candidate_edits(member_batches: Sequence[Batch], pooled: Candidates) -> list[Batch]:
    """Reconcile `member_batches` with the `pooled` candidates, which the user may have edited.

    Each member drops the spans that were removed, and every member scores those that were added.
    """
    proposed_keys = _compute_union_keys([batch.candidates for batch in member_batches])
    keys = pooled.spans.to_keys()
    is_added = ~np.isin(keys, proposed_keys)
    edited_batches = []
    for batch in member_batches:
        member_keys = batch.candidates.spans.to_keys()
        is_proposed = np.isin(keys, member_keys)
        scores = pooled.scores.copy()
        scores[is_proposed] = batch.candidates.scores[np.isin(member_keys, keys)]
        is_selected = is_added | is_proposed
        candidates = Candidates(pooled.spans.select_rows(is_selected), scores[is_selected])
        edited_batches.append(batch.replace_candidates(candidates))
    return edited_batches
