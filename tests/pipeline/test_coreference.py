import pickle

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_srl import ModelError, SrlError
from spacy_srl.ml.model_archive import BUNDLED_MODELS_DIRECTORY
from spacy_srl.pipeline import coreference
from tests.helpers import build_pipeline

pytestmark = pytest.mark.slow

STORY = "Mayor Tessa Quill visited the harbour on Monday. She closed the fish market."
TEXTS = [
    STORY,
    "",
    " \n",
    "Hello",
    "Brindle Foods is expanding fast. It bought two bakeries, and its shares rose.",
    " ".join([STORY, "The fishermen said that they would fight her."] * 40),
]


@pytest.fixture(scope="module")
def coreference_nlp():
    return build_pipeline("srl_coref")


def dump_clusters(doc):
    return {key: [(span.start_char, span.text) for span in doc.spans[key]] for key in doc.spans}


def test_call_writes_numbered_span_groups(coreference_nlp):
    assert dump_clusters(coreference_nlp(STORY)) == {
        "coref_clusters_1": [(0, "Mayor Tessa Quill"), (49, "She")]
    }


def test_call_replaces_earlier_clusters(coreference_nlp):
    doc = coreference_nlp.make_doc("It rained.")
    doc.spans["coref_clusters_7"], doc.spans["other"] = [doc[:1], doc[1:2]], [doc[:1]]
    assert list(coreference_nlp(doc).spans) == ["other"]


@pytest.mark.parametrize(("batch_size", "threads"), [(1, 1), (4, 2), (1000, 3)])
def test_pipe_any_batch_size_gives_same_clusters(coreference_nlp, batch_size, threads):
    docs = build_pipeline("srl_coref", threads=threads).pipe(TEXTS, batch_size=batch_size)
    assert list(map(dump_clusters, docs)) == [dump_clusters(coreference_nlp(t)) for t in TEXTS]


def test_pipe_in_processes_gives_same_clusters(coreference_nlp):
    docs = coreference_nlp.pipe(TEXTS, n_process=2, batch_size=2)
    assert list(map(dump_clusters, docs)) == [dump_clusters(coreference_nlp(t)) for t in TEXTS]


def test_pipe_sends_only_the_failing_doc_to_the_error_handler(monkeypatch):
    build_clusters, failures = coreference.build_clusters, []

    def fail_on_greeting(sentences, mentions):
        if sentences == [["Hello"]]:
            raise ValueError("greeting")
        return build_clusters(sentences, mentions)

    monkeypatch.setattr(coreference, "build_clusters", fail_on_greeting)
    nlp = build_pipeline("srl_coref")
    nlp.set_error_handler(lambda name, _, docs, error: failures.append((name, docs[0].text)))
    assert [doc.text for doc in nlp.pipe(TEXTS[:5])] == [*TEXTS[:3], TEXTS[4]]
    assert failures == [("srl_coref", "Hello")]


def test_saved_pipeline_contains_its_model(tmp_path, coreference_nlp):
    coreference_nlp.to_disk(tmp_path / "pipeline")
    directory = tmp_path / "pipeline" / "srl_coref" / "model-0"
    nlp = build_pipeline("srl_coref", model=str(directory))
    nlp.to_disk(tmp_path / "copy")
    data, config = nlp.to_bytes(), nlp.config
    directory.rename(tmp_path / "moved")
    from_bytes = spacy.blank("en").from_config(config).from_bytes(data)
    for loaded in (spacy.load(tmp_path / "copy"), from_bytes, pickle.loads(pickle.dumps(nlp))):
        assert dump_clusters(loaded(STORY)) == dump_clusters(coreference_nlp(STORY)) != {}


def test_clusters_survive_doc_bin(coreference_nlp):
    doc = coreference_nlp(STORY)
    (loaded,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("en").vocab)
    assert dump_clusters(loaded) == dump_clusters(doc) != {}


def test_call_keeps_a_name_in_one_cluster_across_a_long_doc(coreference_nlp):
    filler = " ".join(f"Prices rose by {number} percent in the region." for number in range(900))
    doc = coreference_nlp(f"{STORY} {filler} Tessa Quill resigned. She left the town.")
    texts = [span.text for span in doc.spans["coref_clusters_1"]]
    assert texts == ["Mayor Tessa Quill", "She", "Tessa Quill", "She"]


def test_factory_rejects_invalid_options():
    with pytest.raises(SrlError, match="Invalid value 'big' for `model`"):
        build_pipeline("srl_coref", model="big")
    with pytest.raises(SrlError, match="`threads` must be at least 1"):
        build_pipeline("srl_coref", threads=0)
    with pytest.raises(SrlError, match="language is 'de'"):
        spacy.blank("de").add_pipe("srl_coref")


def test_call_with_the_other_component_s_model_names_the_mistake():
    with pytest.raises(ModelError, match="needs a model of type 'coreference'"):
        build_pipeline("srl_coref", model=str(BUNDLED_MODELS_DIRECTORY / "neural"))(STORY)
    with pytest.raises(ModelError, match="Pass it to `srl_coref`"):
        build_pipeline(model=str(BUNDLED_MODELS_DIRECTORY / "coreference"))(STORY)
