"""Role colors, from Okabe and Ito's palette for color-blind readers.

The output always includes the role as text too, so no information depends on color alone.
"""

from typing import NamedTuple

from spacy_srl.propbank.roles import get_base_role


class Color(NamedTuple):
    """A color as a CSS value and as the parameter of an ANSI escape sequence."""

    css: str
    ansi: str


_COLOR_BY_ROLE = {
    "V": Color("currentColor", "1"),
    "ARG0": Color("#0072b2", "34"),
    "ARG1": Color("#e69f00", "33"),
    "ARG2": Color("#009e73", "32"),
    "ARGM-TMP": Color("#cc79a7", "35"),
    "ARGM-LOC": Color("#56b4e9", "36"),
    "ARGM-NEG": Color("#d55e00", "31"),
}
_DEFAULT_CORE_COLOR = Color("#f0e442", "92")
_DEFAULT_MODIFIER_COLOR = Color("#999999", "90")


def get_role_color(role: str) -> Color:
    """Return the color of `role`, ignoring a `C-` or `R-` prefix."""
    base_role = get_base_role(role)
    default = _DEFAULT_MODIFIER_COLOR if base_role.startswith("ARGM") else _DEFAULT_CORE_COLOR
    return _COLOR_BY_ROLE.get(base_role, default)
