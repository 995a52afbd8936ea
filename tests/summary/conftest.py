import pytest

from spacy_srl import summarize
from spacy_srl.storage.clusters import write_clusters


@pytest.fixture(scope="session")
def summarize_texts(nlp):
    """Return a function that summarizes texts, or pairs of a text and its columns.

    It does not run the coreference model. `clusters` lists the mentions of the first text.
    """

    def summarize_texts(*items, clusters=(), **options):
        pairs = [(item, {}) if isinstance(item, str) else item for item in items]
        pairs = list(nlp.pipe(pairs, as_tuples=True))
        text = pairs[0][0].text
        ranges = [
            [(text.index(mention), text.index(mention) + len(mention)) for mention in cluster]
            for cluster in clusters
        ]
        write_clusters(pairs[0][0], ranges)
        return summarize(pairs, coref=False, **options)

    return summarize_texts
