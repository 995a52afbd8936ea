"""Roles in words, so that one meaning has one name under every verb.

The stored lexicon has the frame files' VerbNet names as they are, since the network reads them.
"""

from functools import cache

from spacy_srl.propbank.corrected_names import CORRECTED
from spacy_srl.propbank.roles import FUNCTION_NAMES

_RESPELT = {
    "nm": "",
    **dict.fromkeys(("actor", "affector", "causer", "precondition"), "agent"),
    **dict.fromkeys(("initial_location", "initial-location", "intial_location"), "source"),
    **dict.fromkeys(("initial_state", "intial_state"), "source"),
    "cotheme": "co-theme",
    "eventuality": "goal",
    "proposition": "theme",
    "reflexive": "theme",
    "circumstance": "theme",
}
"""Misspellings, rare synonyms, and `nm`, which stands for no mapping to VerbNet."""


def stored_name(function: str, verbnet_name: str = "") -> str:
    """VerbNet's name for a role, else its function tag in words."""
    return _RESPELT.get(verbnet_name, verbnet_name) or FUNCTION_NAMES.get(function[:3], "other")


@cache
def corrections() -> dict[str, str]:
    """By `roleset:number`, the names of roles whose descriptions show `stored_name` to be wrong."""
    return {role: name for name, roles in CORRECTED.items() for role in roles.split()}
