"""Mark the constituents that are arguments, as in Yi and Palmer (2005, section 3)."""

from dataclasses import replace

from spacy_srl.core.propositions import LabeledSentence
from spacy_srl.core.trees import CHAIN_SEPARATOR, MARK_SEPARATOR
from spacy_srl.propbank.roles import CORE_ROLES, get_base_role


def add_argument_marks(sentence: LabeledSentence, *, distinguish_core: bool) -> LabeledSentence:
    """Return `sentence` with `ARG` appended to the label of each constituent that is an argument.

    If `distinguish_core` is true, a constituent that is only ever a modifier gets `ARGM` instead.
    """
    if sentence.tree is None:
        return sentence
    mark_by_span: dict[tuple[int, int], str] = {}
    for proposition in sentence.propositions:
        for start, end, role, _ in proposition.arguments:
            is_core = not distinguish_core or get_base_role(role) in CORE_ROLES
            mark_by_span[start, end] = "ARG" if is_core else mark_by_span.get((start, end), "ARGM")
    constituents = []
    for start, end, label_chain in sentence.tree.constituents:
        outer_label, *inner_labels = label_chain.split(CHAIN_SEPARATOR)
        if (start, end) in mark_by_span:
            outer_label += MARK_SEPARATOR + mark_by_span[start, end]
        constituents.append((start, end, CHAIN_SEPARATOR.join([outer_label, *inner_labels])))
    return replace(sentence, tree=replace(sentence.tree, constituents=constituents))
