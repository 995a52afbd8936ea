"""Role labels, predicate kinds, and their descriptive names."""

import re

PREDICATE_KINDS = ("verb", "noun", "adjective", "auxiliary")
AUXILIARY_ROLESETS = frozenset({"be.03", "have.01", "have.02", "do.01", "go.04", "use.03"})
PURPOSE_ROLES = ("ARGM-PRP", "ARGM-PNC")
NUMBERED_ROLES = ("ARG0", "ARG1", "ARG2", "ARG3", "ARG4", "ARG5", "ARG6")
CORE_ROLES = frozenset({*NUMBERED_ROLES, "ARGA"})
ROLE_PATTERN = re.compile(r"([RC]-){0,2}ARG([0-9A]|M)(-[A-Za-z]+)*")

FUNCTION_NAMES = {
    "ADJ": "adjectival",
    "ADV": "adverbial",
    "ANC": "anchor",
    "ANG": "angle",
    "AXS": "axis",
    "CAU": "cause",
    "COM": "companion",
    "CXN": "construction",
    "DIR": "direction",
    "DIS": "discourse",
    "DOM": "domain",
    "DSP": "direct speech",
    "EXT": "extent",
    "GOL": "goal",
    "LOC": "location",
    "LVB": "light verb",
    "MNR": "manner",
    "MOD": "modal",
    "NEG": "negation",
    "ORT": "orientation",
    "PAG": "agent",
    "PLN": "plane",
    "PNC": "purpose",
    "PPT": "patient",
    "PRD": "secondary predicate",
    "PRP": "purpose",
    "PRR": "true predicate",
    "PRT": "part",
    "REC": "reciprocal",
    "SCL": "scale",
    "SE1": "spatial entity",
    "SE2": "spatial entity",
    "SE3": "spatial entity",
    "SET": "set",
    "SRC": "source",
    "TMP": "time",
    "VSP": "other",
    "WHL": "whole",
}
"""The descriptive name of each PropBank function tag."""
DEFAULT_FUNCTIONS = {"ARG0": "PAG", "ARG1": "PPT", "ARGA": "CAU"}
"""The function tag of a role that its roleset does not define."""
_DEFAULT_DESCRIPTIONS = {
    "ARG0": "agent: who does or causes it",
    "ARG1": "patient or theme: what it is done to, or what changes",
    "ARG2": "usually the recipient, instrument or attribute",
    "ARG3": "usually where a change starts, or the beneficiary",
    "ARG4": "usually where a change ends",
    "ARG5": "a further role that the roleset defines",
    "ARG6": "a further role that the roleset defines",
    "ARGA": "an outside causer",
}


def build_glossary() -> dict[str, str]:
    """Return the description of each role label, for `spacy.explain`."""
    descriptions = _DEFAULT_DESCRIPTIONS | {
        f"ARGM-{tag}": f"modifier: {name}" for tag, name in FUNCTION_NAMES.items()
    }
    reference_descriptions = {
        f"R-{role}": f"pronoun that stands for {role} ({description})"
        for role, description in descriptions.items()
    }
    continuation_descriptions = {
        f"C-{role}": f"the rest of an interrupted {role} ({description})"
        for role, description in descriptions.items()
    }
    return descriptions | reference_descriptions | continuation_descriptions


def get_base_role(role: str) -> str:
    """Return `role` without its reference (`R-`) or continuation (`C-`) prefix."""
    return role[2:] if role[1:2] == "-" else role


def normalize_role(label: str) -> str:
    """Convert `label` to PropBank 3 notation: `AM-TMP` to `ARGM-TMP`, `ARG1-DSP` to `ARG1`."""
    label = re.sub(r"^((?:[RC]-)*)A(?=[0-9AM](?:-|$))", r"\1ARG", label)
    return re.sub(r"(ARG[0-9])-DSP$", r"\1", label)


def get_predicate_kind(roleset: str, tag: str) -> str:
    """Return the kind of a predicate, from its `roleset` and its Penn Treebank `tag`."""
    if roleset in AUXILIARY_ROLESETS:
        return "auxiliary"
    return {"NN": "noun", "JJ": "adjective"}.get(tag[:2], "verb")


def get_roleset_lemma(roleset: str) -> str:
    """Return `roleset` without its sense: "pick_up" for `pick_up.04`."""
    return roleset.rpartition(".")[0]
