"""Collins's (1999) head table, with the labels that the Web Treebank adds.

`HEAD_RULES` maps a phrase label to searches in order of priority. A search is a direction and a
set of labels, and it selects the first child in that direction that has one of the labels.
"""

LEFT, RIGHT = 1, -1
"""The side from which a search starts. The value is the step of the slice over the children."""


def _build_searches(direction: int, labels: str) -> list[tuple[int, frozenset[str]]]:
    """Return one search from `direction` for each of the whitespace-separated `labels`."""
    return [(direction, frozenset({label})) for label in labels.split()]


_NOUN_PHRASE_SEARCHES = [
    (RIGHT, frozenset("NN NNP NNPS NNS NX NML POS JJR".split())),
    (LEFT, frozenset({"NP"})),
    (RIGHT, frozenset({"$", "ADJP", "PRN"})),
    (RIGHT, frozenset({"CD"})),
    (RIGHT, frozenset({"JJ", "JJS", "RB", "QP"})),
]

HEAD_RULES = {
    "ADJP": _build_searches(
        LEFT, "NNS QP NN $ ADVP JJ VBN VBG ADJP JJR NP JJS DT FW RBR RBS SBAR RB"
    ),
    "ADVP": _build_searches(RIGHT, "RB RBR RBS FW ADVP TO CD JJR JJ IN NP JJS NN"),
    "CONJP": _build_searches(RIGHT, "CC RB IN"),
    "LST": _build_searches(RIGHT, "LS :"),
    "NAC": _build_searches(LEFT, "NN NNS NNP NNPS NP NAC EX $ CD QP PRP VBG JJ JJS JJR ADJP FW"),
    "NML": _NOUN_PHRASE_SEARCHES,
    "NP": _NOUN_PHRASE_SEARCHES,
    "NX": _NOUN_PHRASE_SEARCHES,
    "PP": _build_searches(RIGHT, "IN TO VBG VBN RP FW PP"),
    "PRT": _build_searches(RIGHT, "RP"),
    "QP": _build_searches(LEFT, "$ IN NNS NN JJ RB DT CD NCD QP JJR JJS"),
    "RRC": _build_searches(RIGHT, "VP NP ADVP ADJP PP"),
    "S": _build_searches(LEFT, "TO IN VP S SBAR ADJP UCP NP"),
    "SBAR": _build_searches(LEFT, "WHNP WHPP WHADVP WHADJP IN DT S SQ SINV SBAR FRAG"),
    "SBARQ": _build_searches(LEFT, "SQ S SINV SBARQ FRAG"),
    "SINV": _build_searches(LEFT, "VBZ VBD VBP VB MD VP S SINV ADJP NP"),
    "SQ": _build_searches(LEFT, "VBZ VBD VBP VB MD VP SQ"),
    "VP": _build_searches(LEFT, "TO VBD VBN MD VBZ VB VBG VBP VP ADJP NN NNS NP"),
    "WHADJP": _build_searches(LEFT, "CC WRB JJ ADJP"),
    "WHADVP": _build_searches(RIGHT, "CC WRB"),
    "WHNP": _build_searches(LEFT, "WDT WP WP$ WHADJP WHPP WHNP"),
    "WHPP": _build_searches(RIGHT, "IN TO FW"),
}

HEAD_FINAL_LABELS = frozenset("ADVP CONJP FRAG LST NML NP NX PP PRT RRC UCP WHADVP WHPP".split())
"""If no search succeeds, the head is the last child of these phrases and the first of others."""
