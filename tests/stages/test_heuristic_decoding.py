from dataclasses import replace

import pytest

from spacy_srl import Tree
from spacy_srl.core.batch import Batch, Candidates, Parse, Predicates, Words
from spacy_srl.ml.joint import combine_candidates
from spacy_srl.stages.heuristic_decoding import decode_by_voting, decode_with_rules

TREE = Tree.from_string(
    "(NP (NP (DT the) (NN man)) (SBAR (WHNP (WP who)) "
    "(S (VP (VBD sold) (NP (DT a) (NN boat)) (NP (NN today))))))"
)
BATCH = Batch(
    Words([TREE.words]),
    parses=[Parse.from_tree(TREE)],
    predicates=Predicates.from_rows([(0, 3, "verb", 1, "", None)]),
)


def build_candidates(*rows):
    """Build one predicate's candidates from `rows` of role, start, end and probability."""
    return Candidates.from_rows(
        [[(start, end, 1, {role: probability}) for role, start, end, probability in rows]]
    )


def test_combine_candidates_with_missing_span_uses_phantom_probabilities():
    members = [
        build_candidates(("ARG0", 0, 2, 0.8)),
        build_candidates(("ARG0", 0, 2, 0.4), ("ARG1", 4, 6, 1.0)),
    ]
    combined = combine_candidates(members, [3, 1], {"ARG1": 0.3, "ARG0": 0.15})
    assert [probabilities for *_, probabilities in combined.to_rows()] == [
        {"ARG0": pytest.approx(0.7)},
        {"ARG1": pytest.approx(0.475), "ARG0": pytest.approx(0.1125)},
    ]


def test_decode_with_rules_marks_merges_and_filters_arguments():
    candidates = build_candidates(
        ("ARG0", 0, 2, 0.9), ("ARG0", 2, 3, 0.8), ("ARG1", 4, 5, 0.7), ("C-ARG1", 5, 6, 0.9),
        ("ARGM-TMP", 5, 7, 0.6), ("ARG0", 6, 7, 0.6),
    )  # fmt: skip
    (arguments,) = decode_with_rules(BATCH.replace_candidates(candidates))
    expected = [(0, 2, "ARG0"), (2, 3, "R-ARG0"), (4, 6, "ARG1")]
    assert [argument[:3] for argument in arguments] == expected


def test_decode_by_voting_ranks_vote_count_above_score():
    majority = build_candidates(("ARG1", 4, 6, 0.6))
    minority = build_candidates(("ARG0", 0, 2, 0.7), ("ARG1", 4, 7, 0.99))
    candidates = replace(minority, member_candidates=[majority, minority, majority])
    (arguments,) = decode_by_voting(BATCH.replace_candidates(candidates))
    assert [argument[:3] for argument in arguments] == [(0, 2, "ARG0"), (4, 6, "ARG1")]
