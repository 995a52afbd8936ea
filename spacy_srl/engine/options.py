"""The options of the `srl` components, which are validated when a component is created.

Pickled pipelines store the module, class and field names of `Options` and `SystemOptions`.
"""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from spacy_srl.core.errors import SrlError
from spacy_srl.engine.defaults import OPTION_DEFAULTS
from spacy_srl.propbank.roles import PREDICATE_KINDS
from spacy_srl.stages.candidate_pruning import PRUNING_RULES
from spacy_srl.stages.constraints import CONSTRAINTS

SHIPPED_MODELS = ("neural", "linear", "shallow")
MAX_PARSES = 20
_INFERENCE_METHODS = ("ilp", "rules", "vote")


def _validate_choices(option: str, values: Iterable[object], choices: Collection[str]) -> None:
    """Raise an `SrlError` that names `option` if any of `values` is not in `choices`."""
    for value in values:
        if value not in choices:
            raise SrlError(
                f"Invalid value {value!r} for `{option}`. Choose from: {', '.join(choices)}."
            )


def validate_thread_count(thread_count: int | None) -> None:
    """Raise an `SrlError` unless `thread_count` is a valid value of the `threads` option."""
    if thread_count is not None and thread_count < 1:
        raise SrlError(f"`threads` must be at least 1, not {thread_count}.")


def is_path(name: str) -> bool:
    """Return whether `name` contains a path separator."""
    return os.sep in name or "/" in name


def inherit_settings(
    previous_settings: Mapping[str, Any], explicit_settings: Mapping[str, Any]
) -> dict[str, Any]:
    """Return `explicit_settings`, with an earlier stage's `previous_settings` as the defaults.

    Settings that require a joint model are not inherited if `explicit_settings` names another one.
    """
    settings = dict(previous_settings)
    if explicit_settings.get("model", "joint") != "joint":
        settings.pop("members", None)
        if settings.get("inference") == "vote":
            del settings["inference"]
    return settings | dict(explicit_settings)


@dataclass(frozen=True, kw_only=True)
class SystemOptions:
    """The options of a single system, or of one member of a joint model."""

    model: str = OPTION_DEFAULTS["model"]
    parser: str | None = OPTION_DEFAULTS["parser"]
    pruning: str | None = OPTION_DEFAULTS["pruning"]
    parses: int = 1
    """The number of best parses to label, each as a separate member."""
    weight: float = 1.0

    def __post_init__(self) -> None:
        # The directory need not exist, because a saved pipeline contains a copy of the model.
        if self.model not in SHIPPED_MODELS and not is_path(self.model):
            raise SrlError(
                f"Invalid value {self.model!r} for `model`. Choose from: "
                f"{', '.join(SHIPPED_MODELS)}, joint, or the path of a model directory, such as "
                f"'./{self.model}'."
            )
        if self.pruning is not None:
            _validate_choices("pruning", [self.pruning], PRUNING_RULES)
        if not 1 <= self.parses <= MAX_PARSES:
            raise SrlError(f"`parses` must be from 1 to {MAX_PARSES}, not {self.parses}.")
        if not self.weight > 0:
            raise SrlError(f"A member's `weight` must be above 0, not {self.weight}.")


@dataclass(frozen=True, kw_only=True)
class Options:
    """The validated options of a component. `docs/api.md` describes each."""

    model: str = OPTION_DEFAULTS["model"]
    predicates: Sequence[str] = tuple(OPTION_DEFAULTS["predicates"])
    parser: str | None = OPTION_DEFAULTS["parser"]
    pruning: str | None = OPTION_DEFAULTS["pruning"]
    members: Sequence[str | Mapping[str, Any]] = tuple(OPTION_DEFAULTS["members"])
    inference: str = OPTION_DEFAULTS["inference"]
    constraints: Sequence[str] | None = OPTION_DEFAULTS["constraints"]
    extra_constraints: Sequence[str] = tuple(OPTION_DEFAULTS["extra_constraints"])
    threads: int | None = OPTION_DEFAULTS["threads"]
    systems: list[SystemOptions] = field(init=False, compare=False)
    """The single system, or the members of a joint model. Empty for the joint preset."""

    def __post_init__(self) -> None:
        _validate_choices("predicates", self.predicates, PREDICATE_KINDS)
        _validate_choices("inference", [self.inference], _INFERENCE_METHODS)
        _validate_choices("constraints", self.constraints or (), CONSTRAINTS)
        if not self.predicates:
            raise SrlError(
                f"`predicates` is empty. Name at least one of: {', '.join(PREDICATE_KINDS)}."
            )
        validate_thread_count(self.threads)
        if self.model != "joint" and (self.members or self.inference == "vote"):
            raise SrlError('`members` and inference="vote" require model="joint".')
        if self.extra_constraints and self.inference != "ilp":
            raise SrlError('`extra_constraints` requires inference="ilp".')
        members = self.members if self.model == "joint" else [self.model]
        systems = [self.build_system_options(member) for member in members]
        object.__setattr__(self, "systems", systems)

    def build_system_options(self, member: str | Mapping[str, Any]) -> SystemOptions:
        """Build the options of `member`, a model name or a mapping of `SystemOptions` fields.

        `parser` and `pruning` default to the values in these options.
        """
        member_settings = {"model": member} if isinstance(member, str) else dict(member)
        valid_keys = [option.name for option in fields(SystemOptions)]
        _validate_choices("a member's keys", member_settings, valid_keys)
        shared_settings: dict[str, Any] = {"parser": self.parser, "pruning": self.pruning}
        return SystemOptions(**shared_settings | member_settings)
