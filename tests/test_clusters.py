import pickle

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_srl import SrlError
from spacy_srl.storage.clusters import has_clusters, read_clusters, write_clusters

BLANK_NLP = spacy.blank("en")
CLUSTERS = [[(0, 7), (24, 27)], [(13, 22), (35, 37)]]


@pytest.fixture
def doc():
    doc = BLANK_NLP("Ann Lee sold the mills. She missed it")
    write_clusters(doc, [cluster[::-1] for cluster in CLUSTERS[::-1]])
    return doc


def get_cluster_texts(doc):
    return [[span.text for span in group] for group in doc.spans.values()]


def test_write_clusters_numbers_groups_in_text_order(doc):
    assert list(doc.spans["coref_clusters_1"]) == [doc[:2], doc[6:7]]
    assert read_clusters(doc) == CLUSTERS


def test_write_clusters_replaces_only_clusters(doc):
    doc.spans["other"] = [doc[:1]]
    write_clusters(doc, [])
    assert list(doc.spans) == ["other"]
    assert has_clusters(doc)
    assert not has_clusters(BLANK_NLP("Ann left."))


@pytest.mark.parametrize("char_range", [(3, 3), (-1, 3), (35, 38)])
def test_write_clusters_rejects_invalid_range(doc, char_range):
    with pytest.raises(SrlError, match="37 characters"):
        write_clusters(doc, [[char_range]])
    assert read_clusters(doc) == CLUSTERS


@pytest.mark.parametrize(
    "copy_doc",
    [
        lambda doc: doc,
        Doc.copy,
        lambda doc: pickle.loads(pickle.dumps(doc)),
        lambda doc: next(DocBin(docs=[doc]).get_docs(doc.vocab)),
    ],
)
def test_clusters_survive_retokenizing_and_copying(doc, copy_doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    copy = copy_doc(doc)
    assert get_cluster_texts(copy) == [["Ann Lee", "She"], ["the mills", "it"]]
    with copy.retokenize() as retokenizer:
        retokenizer.merge(copy[-3:-1])
    assert read_clusters(copy) == CLUSTERS


def test_read_clusters_keeps_mention_inside_merged_token(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[-2:])
    assert doc.spans["coref_clusters_2"][-1].text == "missed it"
    assert read_clusters(doc) == CLUSTERS


def test_read_clusters_separates_joined_docs(doc):
    shifted = [[(start + 38, end + 38) for start, end in cluster] for cluster in CLUSTERS]
    assert read_clusters(Doc.from_docs([doc, doc])) == CLUSTERS + shifted
