import json
import shutil
import subprocess
import sys

import pytest
import spacy

from spacy_srl import ModelError, SrlError, to_triples
from spacy_srl.engine.loading import read_model_files
from spacy_srl.ml.model_archive import BUNDLED_MODELS_DIRECTORY, ModelArchive
from tests.gold import GOLD_TEXTS
from tests.helpers import EXAMPLE, build_pipeline, dump_frame_texts, dump_frames, get_role_texts

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"model": "nueral"}, "Choose from: neural, linear"),
        ({"predicates": ["verbs"]}, "Choose from: verb, noun"),
        ({"predicates": []}, "at least one"),
        ({"pruning": "all"}, "Choose from: chart"),
        ({"constraints": ["short"]}, "no_overlap"),
        ({"extra_constraints": ["missing"]}, "not registered"),
        ({"threads": 0}, "at least 1"),
        ({"members": ["linear"]}, 'model="joint"'),
        ({"model": "joint", "members": [{"wieght": 1}]}, "weight"),
        ({"modle": "neural"}, "modle"),
    ],
)
def test_factory_invalid_option_raises_actionable_error(config, message):
    with pytest.raises(ValueError, match=message):
        build_pipeline(**config)


@pytest.mark.parametrize("parser", ["nueral", "./no/such/directory"])
def test_parser_option_misspelled_is_not_loaded_with_benepar(parser):
    with pytest.raises(ModelError, match=r"for `parser`\. Choose from: neural"):
        build_pipeline(parser=parser)(EXAMPLE)


def test_to_triples_uses_lexicon_of_labeling_model(tmp_path):
    archive, text = read_model_files("neural"), "The boat was sold in May."
    entries = json.loads(archive.contents["lexicon.json"])
    entries["roles"][entries["rolesets"].index("sell.01")] = "1:PPT:theme"
    contents = archive.contents | {"lexicon.json": json.dumps(entries).encode()}
    ModelArchive.create(archive.manifest, contents).write_directory(tmp_path)
    for model, expected_subject in (("neural", None), (str(tmp_path), "The boat")):
        triples = to_triples(build_pipeline(model=model)(text))
        assert [triple["subject"] for triple in triples] == [expected_subject]


def test_factory_other_language_raises():
    with pytest.raises(SrlError, match="'de'"):
        spacy.blank("de").add_pipe("srl")


def truncate_file(path):
    path.write_bytes(path.read_bytes()[:-100])


def edit_manifest(directory, **changes):
    path = directory / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("corrupt_model", "message"),
    [
        (shutil.rmtree, "no model directory"),
        (
            lambda directory: (directory / "chart.onnx").unlink(),
            "Cannot read chart.onnx.*Reinstall",
        ),
        (lambda directory: truncate_file(directory / "encoder.onnx"), "corrupt: encoder.onnx"),
        (lambda directory: truncate_file(directory / "model.json"), "corrupt: model.json"),
        (lambda directory: edit_manifest(directory, roles=["ARG0"]), "corrupt: model.json"),
        (lambda directory: edit_manifest(directory, format=99), "version 99.*Upgrade"),
    ],
)
def test_corrupt_model_raises_despite_error_handler(tmp_path, corrupt_model, message):
    corrupt_model(shutil.copytree(BUNDLED_MODELS_DIRECTORY / "neural", tmp_path / "model"))
    nlp = build_pipeline(model=str(tmp_path / "model"))
    with pytest.raises(ModelError, match=message):
        nlp(EXAMPLE)
    nlp.set_error_handler(lambda *_: None)
    with pytest.raises(ModelError, match=message):
        list(nlp.pipe([EXAMPLE]))


def test_options_of_two_components_are_independent(nlp):
    text = "The council's approval has surprised us."
    noun_nlp = build_pipeline(predicates=["noun"])
    auxiliary_nlp = build_pipeline(predicates=["auxiliary"])
    assert [frame.kind for frame in nlp(text)._.srl] == ["noun", "verb"]
    assert dump_frames(noun_nlp(text)) == dump_frames(nlp(text))[:1]
    assert dump_frame_texts(auxiliary_nlp(text)) == [("has", "have.01", [])]


def test_given_predicates_replace_detection():
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("span_ruler", config={"spans_key": "srl_predicates"})
    ruler.add_patterns([{"label": "V", "pattern": "the sale"}, {"label": "V", "pattern": "had"}])
    nlp.add_pipe("srl", config={"predicates": ["verb"]})
    doc = nlp("She had regretted the sale of the boat. He left.")
    predicates = [(frame.predicate.text, frame.kind) for frame in doc._.srl]
    assert predicates == [("had", "auxiliary"), ("sale", "noun")]
    assert get_role_texts(doc, "sale")["ARG1"] == "of the boat"
    assert nlp(EXAMPLE)._.srl == []


@pytest.mark.parametrize("pruning", ["xue-palmer", "yi-palmer"])
def test_tree_pruning_simple_sentence_keeps_all_arguments(nlp, pruning):
    doc = build_pipeline(pruning=pruning)(EXAMPLE)
    assert dump_frame_texts(doc) == dump_frame_texts(nlp(EXAMPLE))


def test_pruning_option_determines_candidates():
    """*yesterday* is the child of a sister NP, into which only Yi and Palmer's rule descends."""
    tree = (
        "(S (NP (PRP She)) (VP (VBD sold) (NP (NP (DT the) (NN boat)) (NP (NN yesterday)))) (. .))"
    )

    def get_candidate_texts(pruning):
        nlp = build_pipeline("srl_parser", "srl_identifier", pruning=pruning)
        doc = nlp.make_doc("She sold the boat yesterday.")
        doc._.srl_trees = [tree]
        return {candidate.span.text for candidate in nlp(doc)._.srl_candidates[0].spans}

    assert "She" in get_candidate_texts("xue-palmer")
    assert "yesterday" in get_candidate_texts("yi-palmer") - get_candidate_texts("xue-palmer")


@pytest.mark.parametrize(
    ("pruning", "only_constituents"),
    [(None, False), ("chart", False), ("xue-palmer", True), ("yi-palmer", True)],
)
def test_only_chart_pruning_proposes_spans_outside_best_tree(pruning, only_constituents):
    non_constituents = []
    for doc in build_pipeline("srl_parser", "srl_identifier", pruning=pruning).pipe(GOLD_TEXTS):
        (tree,) = doc._.srl_trees
        constituents = {(start, end) for start, end, _ in tree.constituents}
        spans = [
            candidate.span for candidates in doc._.srl_candidates for candidate in candidates.spans
        ]
        non_constituents += [
            span for span in spans if len(span) > 1 and (span.start, span.end) not in constituents
        ]
    assert (not non_constituents) == only_constituents


def test_entry_points_import_no_heavy_modules_and_labeling_needs_no_torch(tmp_path):
    program = f"""
import sys
sys.modules["torch"] = None
import spacy
nlp = spacy.blank("en")
assert "spacy_srl" in sys.modules
assert not {{"onnxruntime", "tokenizers", "pulp", "spacy_srl.engine.labeler"}} & set(sys.modules)
nlp.add_pipe("srl")
print(nlp({EXAMPLE!r})._.srl[0].roleset)
"""
    output = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert output == "lend.01\n"
