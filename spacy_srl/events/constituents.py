"""Queries on the constituency tree that the event and statement rules share."""

from collections.abc import Sequence
from functools import cache

from spacy_srl.core.trees import CHAIN_SEPARATOR, MARK_SEPARATOR, Constituent
from spacy_srl.syntax import pos
from spacy_srl.syntax.noun_phrases import get_children
from spacy_srl.syntax.parsed_sentence import ParsedSentence, WordSpan

_CONJUNCTION_CATEGORIES = (f"[{pos.CONJUNCTION}]", "CONJP")


@cache
def _parse_label(label: str) -> list[str]:
    """Return the categories in the unary chain `label`, without their marks."""
    return [part.partition(MARK_SEPARATOR)[0] for part in label.split(CHAIN_SEPARATOR)]


def get_categories(constituent: Constituent) -> list[str]:
    """Return the categories in the unary chain of `constituent`, outermost first."""
    return _parse_label(constituent[2]).copy()


def get_category(constituent: Constituent) -> str:
    """Return the outermost category of `constituent`."""
    return _parse_label(constituent[2])[0]


def get_child_nodes(syntax: ParsedSentence, start: int, end: int) -> list[Constituent]:
    """Return the children of the phrase from `start` to `end`, including its bare words.

    The label of a bare word is its POS code in square brackets.
    """
    nodes: list[Constituent] = []
    previous_end = start
    for child in (*get_children(syntax, start, end), (end, end, "")):
        nodes += [(i, i + 1, f"[{syntax.pos_codes[i]}]") for i in range(previous_end, child[0])]
        nodes.append(child)
        previous_end = child[1]
    return nodes[:-1]


def is_conjunction(node: Constituent) -> bool:
    """Return whether `node` is a conjunction, such as *and* or *as well as*."""
    return get_category(node) in _CONJUNCTION_CATEGORIES


def find_subject_conjuncts(siblings: Sequence[Constituent], verb_start: int) -> list[WordSpan]:
    """Return the noun phrases among `siblings` that are the subject of the phrase at `verb_start`.

    The subject is the last noun phrase before the verb phrase. It has several conjuncts if the
    tree attaches them directly to the clause, as it may in *The mayor and the council met*.
    """
    preceding = [node for node in siblings if node[1] <= verb_start]
    noun_indices = [i for i, node in enumerate(preceding) if get_category(node) == "NP"]
    if not noun_indices:
        return []
    first_index = last_index = noun_indices[-1]
    while first_index - 2 in noun_indices and is_conjunction(preceding[first_index - 1]):
        first_index -= 2
    return [node[:2] for node in preceding[first_index : last_index + 1 : 2]]
