import pytest

from spacy_srl import FormatError, Tree
from spacy_srl.core.tree_nodes import TreeNodes
from spacy_srl.syntax.chunks import build_shallow_tree, extract_chunks
from spacy_srl.syntax.heads import find_head_index

BRACKETS = (
    "(TOP (S (NP (PRP$ Her) (ADJP (RB very) (JJ old)) (NN boat)) (VP (MD will) (VP (VB be) "
    "(VP (VBN sold) (PP (IN by) (NP (NP (DT a) (NN man)) (PP (IN from) (NP (NNP Leeds))))) "
    "(S (VP (TO to) (VP (VB pay) (NP (NNS debts)))))))) (. .)))"
)
TREE = Tree.from_string(BRACKETS)


def test_from_string_round_trips_through_str():
    assert str(TREE) == BRACKETS
    assert (12, 15, "S::VP") in TREE.constituents


def test_from_string_removes_traces_and_function_tags():
    tree = Tree.from_string("( (S (NP-SBJ-1 (-NONE- *)) (VP=2 (VB Go) (-LRB- -LRB-))))")
    assert str(tree) == "(TOP (S (VP (VB Go) (-LRB- -LRB-))))"


@pytest.mark.parametrize(
    "bracketed",
    ["", "(S (NP (DT a))", "(S (DT a)))", "(S a b c)", "word", "(S (DT a)) (S (DT b))"],
)
def test_from_string_with_malformed_tree_raises_format_error(bracketed):
    with pytest.raises(FormatError):
        Tree.from_string(bracketed)


def test_find_head_index_returns_head_of_covering_node():
    nodes = TreeNodes(TREE)
    heads = [
        TREE.words[find_head_index(nodes.find_covering_node(start, end))]
        for start, end in [(0, 4), (7, 12), (8, 12), (0, 16)]
    ]
    assert heads == ["boat", "by", "man", "will"]


def test_extract_chunks_returns_base_phrases():
    chunks = [
        (" ".join(TREE.words[start:end]), label)
        for start, end, label in extract_chunks(TreeNodes(TREE))
    ]
    assert chunks[:4] == [
        ("Her very old boat", "NP"),
        ("will be sold", "VP"),
        ("by", "PP"),
        ("a man", "NP"),
    ]


def test_build_shallow_tree_preserves_clauses():
    assert build_shallow_tree(TREE).find_clauses() == [(0, 16), (12, 15)]
