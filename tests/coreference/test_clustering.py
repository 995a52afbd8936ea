"""Clustering and its rules, on mentions whose antecedent probabilities the tests choose."""

import numpy as np
import pytest

from spacy_srl.coreference import clustering
from spacy_srl.coreference.defined_terms import iter_defined_terms
from spacy_srl.coreference.features import compute_mention_keys, compute_word_features
from spacy_srl.coreference.model import Mentions

FILLER = "spoke . " * 250


@pytest.fixture
def resolve(monkeypatch):
    def build_cluster_texts(marked_text, links=()):
        """Cluster the [bracketed] mentions. A link is (anaphor, antecedent, probability)."""
        words, starts, spans = [], [], []
        for word in marked_text.replace("[", "[ ").replace("]", " ]").split():
            if word == "[":
                starts.append(len(words))
            elif word == "]":
                spans.append((starts.pop(), len(words) - 1))
            else:
                words.append(word)
        keys = compute_mention_keys(compute_word_features([words]), *np.array(sorted(spans)).T)
        antecedents = [
            [link[1:] for link in links if link[0] == index] for index in range(len(spans))
        ]
        monkeypatch.setattr(clustering, "iter_antecedents", lambda _: antecedents)
        mentions = Mentions(keys, np.full(len(spans), 2.0), np.zeros(0))
        return [
            [" ".join(words[start:end]) for start, end in cluster]
            for cluster in clustering.build_clusters([words], mentions)
        ]

    return build_cluster_texts


def test_build_clusters_sums_probabilities_over_a_cluster(resolve):
    links = [(1, 0, 0.99), (3, 0, 0.4), (3, 1, 0.4), (3, 2, 0.15)]
    clusters = resolve("[a cook] lost [his] job to [a waiter] , so [he] left", links)
    assert clusters == [["a cook", "his", "he"]]


def test_build_clusters_drops_a_pronoun_that_rests_on_an_uncertain_one(resolve):
    links = [(1, 0, 0.38), (2, 1, 0.99)]
    assert resolve("[a cook] said [he] lost [his] job", links) == []


def test_build_clusters_needs_more_evidence_to_link_a_different_head(resolve):
    assert resolve("[a cook] left . We paid [the cook]", [(1, 0, 0.4)]) == [["a cook", "the cook"]]
    assert resolve("[a cook] left . We paid [the king]", [(1, 0, 0.4)]) == []


def test_build_clusters_links_the_company_to_its_only_likely_antecedent(resolve):
    text = "[Acme] sued [Orbit] . [The company] won"
    assert resolve(text, [(2, 0, 0.3), (2, 1, 0.02)]) == [["Acme", "The company"]]
    assert resolve(text, [(2, 0, 0.15), (2, 1, 0.1)]) == []


def test_build_clusters_leaves_an_ambiguous_pronoun_unlinked(resolve):
    assert resolve("[a cook] met [a waiter] and [he] left", [(2, 0, 0.45), (2, 1, 0.45)]) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[the cook] said [he] and [she] left", [["the cook", "he"]]),
        ("[Mrs Lee] said [he] and [she] left", [["Mrs Lee", "she"]]),
        ("[a spokeswoman] said [he] and [she] left", [["a spokeswoman", "she"]]),
        ("[Ann Lee] said [she] and [Eva Ray] left", [["Ann Lee", "she"]]),
        ("[Ann Lee] said [Lee] and [Tom Lee] left", [["Ann Lee", "Lee"]]),
    ],
)
def test_build_clusters_never_joins_different_genders_or_full_names(resolve, text, expected):
    assert resolve(text, [(1, 0, 0.99), (2, 0, 0.99)]) == expected


def test_build_clusters_keeps_one_of_the_spans_that_share_a_head(resolve):
    clusters = resolve("[[the mayor] of Cork] said [she] left", [(1, 0, 0.99), (2, 1, 0.99)])
    assert clusters == [["the mayor of Cork", "she"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"[Ann Lee] {FILLER} We thanked [Dr Ann Lee]", [["Ann Lee", "Dr Ann Lee"]]),
        ("[Ann Lee] met us . We thanked [Ms Lee]", [["Ann Lee", "Ms Lee"]]),
        (f"[Ann Lee] met [Tom Lee] . [Lee] {FILLER} [Lee] left", []),
        ("[the Bank of England] is in [England]", []),
        (
            "[the Port Safety Board] met , and [the PSB] voted",
            [["the Port Safety Board", "the PSB"]],
        ),
        ("[Port Safety Board] met [Public School Board] , and [PSB] voted", []),
    ],
)
def test_build_clusters_links_only_unambiguous_names_by_rule(resolve, text, expected):
    assert resolve(text) == expected


def test_build_clusters_links_a_defined_term_to_its_party(resolve):
    text = 'between Acme Ltd ( " the Supplier " ) and us . [The Supplier] pays [a supplier]'
    assert resolve(text) == [["Acme Ltd", "The Supplier"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('between Ann Lee ( the " Tenant " )', {"Tenant": "Ann Lee"}),
        (
            'by Acme , Inc. , a Delaware corporation with offices in Dover ( " Acme " or the '
            '" Company " ) and Birch Foods LLC ( hereinafter referred to as " Buyer " )',
            {"Acme": "Acme , Inc.", "Company": "Acme , Inc.", "Buyer": "Birch Foods LLC"},
        ),
        ('Acme Ltd and Birch Ltd ( together , the " Parties " )', {}),
        ('This Supply Agreement ( the " Agreement " )', {}),
        ('software that Acme Ltd makes ( the " Software " )', {}),
        ('shall buy the goods of Acme Ltd ( the " Products " )', {}),
        ('on 4 May ( the " Effective Date " )', {}),
        ('( " Acme " )', {}),
    ],
)
def test_iter_defined_terms_finds_only_parties(text, expected):
    words = text.split()
    terms = iter_defined_terms(words)
    assert {" ".join(term.words): " ".join(words[slice(*term.party)]) for term in terms} == expected
