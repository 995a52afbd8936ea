from spacy_srl import Tree
from spacy_srl.core.batch import Batch, Parse, Predicates, Words
from spacy_srl.core.chart_decoding import Chart
from spacy_srl.stages.candidate_pruning import prune_with_chart, prune_xue_palmer, prune_yi_palmer
from tests.core.test_trees import BRACKETS, TREE


def get_candidate_texts(pruning_rule, tree=TREE, chart=None):
    """Return the text of each span that `pruning_rule` selects for the predicate "sold"."""
    # The first sentence of the batch has no chart, which must not affect the second.
    parses = [Parse.from_tree(tree), Parse(tree, (), chart)]
    word_index = tree.words.index("sold")
    predicates = Predicates.from_rows([(i, word_index, "verb", 1, "", None) for i in range(2)])
    spans = pruning_rule(Batch(Words([tree.words] * 2), (), parses, predicates))
    return {
        " ".join(tree.words[start:end])
        for predicate_index, start, end in zip(*spans, strict=True)
        if predicate_index == 1
    }


def test_prune_xue_palmer_selects_sisters_and_pp_children():
    assert get_candidate_texts(prune_xue_palmer) == {
        "Her very old boat",
        "will",
        "be",
        "by a man from Leeds",
        "by",
        "a man from Leeds",
        "to pay debts",
        ".",
    }


def test_prune_yi_palmer_adds_np_children_and_marked_phrases():
    texts = get_candidate_texts(prune_yi_palmer)
    assert texts - get_candidate_texts(prune_xue_palmer) == {"Her", "very old", "boat"}
    marked_tree = Tree.from_string(BRACKETS.replace("(PP (IN from)", "(PP^ARG (IN from)"))
    assert get_candidate_texts(prune_yi_palmer, marked_tree) - texts == {"from Leeds"}


def test_prune_with_chart_selects_span_absent_from_best_tree():
    chart = Chart([(7, 10, "PP")], [-2.0])
    assert get_candidate_texts(prune_with_chart, chart=chart) == {*TREE.words, "by a man"}


def test_prune_with_chart_without_chart_falls_back_to_yi_palmer():
    assert get_candidate_texts(prune_with_chart) == get_candidate_texts(prune_yi_palmer)
