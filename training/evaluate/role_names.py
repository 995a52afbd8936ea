"""Audit each role name in the lexicon against the role's description in the frame files.

The corrections are written to `spacy_srl/propbank/corrected_names.json`.
"""

import json
import re
from collections import Counter, defaultdict
from pathlib import Path

from spacy_srl.propbank.lexicon import load_default_lexicon
from spacy_srl.propbank.role_names import CORRECTED_NAMES_PATH, get_default_role_name
from training.command import run_command
from training.corpora.frame_files import read_rolesets

_START_PATTERN = r"(start(ing)?|initial|previous|original) (point|state|value|place)|source\b"
_END_PATTERN = r"(end(ing)?|final) (point|state|value|place)|destination|goal"
_AMOUNT_PATTERN = r"ext\b|extent|amount \w+(ed|en)\b"
_DIRECTION_PATTERN = (
    r"direction|path|axis|toward|\b(in|on)?to\b|\bend|destination|goal|where|particle"
)
_SCALE_PATTERNS = {"extent": _AMOUNT_PATTERN, "source": _START_PATTERN, "goal": _END_PATTERN}
DESCRIPTION_PATTERNS = {
    "source": _START_PATTERN + r"|seller|from\b|[\w -]+[ -]from$|\w+[ -]from\b",
    "extent": _AMOUNT_PATTERN,
    "instrument": r"(explicit )?ins?trument",
    "beneficiary": r"'?benefact|beneficiary",
    "recipient": r"hearer|listener|recipient|audience|buyer",
    "asset": r"price|(asking|purchase) price|rent\b|cost|damages|for how much|money|value of",
    "topic": r"subject[ -]matter|topic|about what",
    "attribute": r"attribut|(specific )?aspect|domain|characteristic|secondary attribute",
    "result": r"end (state|product)|product|result",
    "destination": r"end point|destination",
    "trajectory": r"path\b",
    "material": r"material",
    "casualties": r"casualties|death/injury",
}
"""For each role name, the description prefixes that are more specific than a function tag."""
AMBIGUOUS_NAMES = {
    "direction", "manner", "goal", "secondary predicate", "adjectival",
    "adverbial", "other", "location", "purpose",
}  # fmt: skip
"""The names of function tags that have several meanings. A description overrides them."""


def _get_scalar_change_names(descriptions: dict[str, str]) -> dict[str, str]:
    """Return uniform role names if `descriptions` are those of a change along a scale.

    VerbNet's names differ between *rise*, *fall* and *decline*.
    """
    names = {
        role: name
        for role, description in descriptions.items()
        for name, pattern in _SCALE_PATTERNS.items()
        if role > "ARG1" and re.match(pattern, description)
    }
    return {**names, "ARG1": "patient"} if {"extent", "goal"} <= {*names.values()} else {}


def _disambiguate_name(default_name: str, description: str) -> str:
    """Return the role name that `description` implies, or else `default_name`."""
    for name, pattern in DESCRIPTION_PATTERNS.items():
        if re.match(pattern, description):
            return name
    # The frame files tag a source as a direction. A true direction mentions a path or an end.
    if default_name == "direction" and not re.search(_DIRECTION_PATTERN, description):
        return "source"
    return default_name


def compute_role_names(roleset: str, descriptions: dict[str, str]) -> dict[str, str]:
    """Return the name of each role of `roleset`, given the roles' `descriptions`."""
    names = {}
    for role, (function_tag, verbnet_role) in load_default_lexicon().get_roles(roleset).items():
        name = get_default_role_name(function_tag, verbnet_role)
        description = descriptions.get(role, "")
        if role != "ARG0" and name in AMBIGUOUS_NAMES and verbnet_role in ("", "nm"):
            name = _disambiguate_name(name, description)
        elif role > "ARG1" and re.match(r"start(ing)? point", description):
            name = "source"
        names[role] = name
    scalar_names = _get_scalar_change_names(descriptions)
    return {role: scalar_names.get(role, name) for role, name in names.items()}


def write_corrected_names(frames: Path) -> None:
    """FRAMES is a clone of the propbank-frames repository."""
    lexicon, corrections, name_counts = load_default_lexicon(), defaultdict(list), Counter[str]()
    # The lexicon keeps the first of two rolesets with the same ID.
    elements = {
        element.attrib["id"]: element for element in reversed(read_rolesets(frames, Counter()))
    }
    for roleset, element in sorted(elements.items()):
        descriptions = {
            f"ARG{role.get('n')}": role.get("descr", "").lower().strip()
            for role in element.iter("role")
        }
        for role, name in compute_role_names(roleset, descriptions).items():
            name_counts[name] += 1
            if name != get_default_role_name(*lexicon.get_roles(roleset)[role]):
                corrections[name].append(f"{roleset}:{role.removeprefix('ARG')}")
    serialized = json.dumps(corrections, indent=1, sort_keys=True) + "\n"
    CORRECTED_NAMES_PATH.write_text(serialized, encoding="utf-8", newline="\n")
    correction_count = sum(map(len, corrections.values()))
    print(f"{name_counts.total()} roles, {correction_count} named by their description")
    print(", ".join(f"{name} {count}" for name, count in name_counts.most_common()))


if __name__ == "__main__":
    run_command(write_corrected_names)
