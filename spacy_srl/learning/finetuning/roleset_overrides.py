"""Detection of rolesets that a user annotates systematically differently from the base model."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spacy_srl.core.propositions import Proposition

_MIN_CHANGED_FRACTION = 0.25
"""A change is systematic, rather than a single correction, if it affects at least this fraction
of the roleset's frames in the training data."""

type PropositionPair = tuple[Proposition, Proposition]
"""The base model's proposition, and the user's for the same predicate."""


class RolesetOverrides(NamedTuple):
    """The rolesets that a user's annotations override."""

    rolesets: set[str]
    """All rolesets with a systematic change of sense or of roles."""
    sense_overrides: set[str]
    """The rolesets that the user selects where the base model predicts another."""
    superseded: set[str]
    """The rolesets whose base predictions are invalid: `rolesets`, and those that they replace."""


def _find_role_changes(predicted: Proposition, gold: Proposition) -> set[tuple[str, str]]:
    """Return the (predicted, gold) roles of the spans that differ, with "" for no role."""
    predicted_roles, gold_roles = (
        {(argument.start, argument.end): argument.role for argument in proposition.arguments}
        for proposition in (predicted, gold)
    )
    role_pairs = (
        (predicted_roles.get(span, ""), gold_roles.get(span, ""))
        for span in predicted_roles | gold_roles
    )
    return {(old_role, new_role) for old_role, new_role in role_pairs if old_role != new_role}


def find_roleset_overrides(
    pairs: Sequence[PropositionPair], replay_propositions: Iterable[Proposition]
) -> RolesetOverrides:
    """Find the systematic changes in `pairs`.

    `replay_propositions` is the base model's output on the replay data, which is also trained on.
    """
    frame_counts = Counter(proposition.roleset for proposition in replay_propositions)
    frame_counts.update(gold.roleset for _, gold in pairs)

    def select_systematic_rolesets(changes: Iterable[tuple[str, ...]]) -> set[str]:
        """Return the rolesets of the frequent `changes`, each of which starts with its roleset."""
        return {
            roleset
            for (roleset, *_), count in Counter(changes).items()
            if count >= _MIN_CHANGED_FRACTION * frame_counts[roleset]
        }

    sense_changes = [
        (predicted.roleset, gold.roleset)
        for predicted, gold in pairs
        if predicted.roleset != gold.roleset
    ]
    sense_overrides = select_systematic_rolesets((new,) for _, new in sense_changes)
    rolesets = sense_overrides | select_systematic_rolesets(
        (gold.roleset, *role_change)
        for predicted, gold in pairs
        for role_change in _find_role_changes(predicted, gold)
    )
    replaced = select_systematic_rolesets(
        (old,) for old, new in sense_changes if new in sense_overrides
    )
    return RolesetOverrides(rolesets, sense_overrides, rolesets | replaced)
