"""Test that data saved in each earlier format version loads and gives the same frames.

Commit f50a5d8 wrote `format-1.tar.xz`, and commit 5fcaee8 wrote `format-2.tar.xz`. In each archive,
`expected.json` has the frames that the same commit produced. The models in the archives were
trained on tests/training/tiny_corpus.py.
"""

import pickle
import subprocess
import sys
import tarfile

import pytest
import spacy
import srsly
from spacy.tokens import DocBin

from spacy_srl import to_triples
from spacy_srl.engine import loading
from spacy_srl.formats.corpus import read_documents
from spacy_srl.ml.model_archive import ModelArchive
from tests.helpers import ROOT, build_pipeline, dump_frames, import_or_skip

# The "stages" pipeline of format version 2 uses a constraint that this module registers.
from tests.pipeline import test_user_constraints  # noqa: F401

pytestmark = pytest.mark.slow

every_version = pytest.mark.parametrize("saved_directory", [1, 2], indirect=True)
version_1_only = pytest.mark.parametrize("saved_directory", [1], indirect=True)
version_2_only = pytest.mark.parametrize("saved_directory", [2], indirect=True)


@pytest.fixture
def saved_directory(request, tmp_path, monkeypatch):
    """Extract the archive of a format version, and make loading the bundled joint preset fail."""
    monkeypatch.setattr(loading, "JOINT_PRESET_PATH", None)
    with tarfile.open(ROOT / f"tests/data/format-{request.param}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.fixture
def expected(saved_directory):
    return srsly.read_json(saved_directory / "expected.json")


def assert_frames_match(doc, expected_frames):
    """Compare scores approximately, because they differ slightly between processors."""

    def approximate_scores(values):
        return tuple(
            pytest.approx(value, abs=0.01) if isinstance(value, float) else value
            for value in values
        )

    for (frame, arguments), (expected_frame, expected_arguments) in zip(
        dump_frames(doc), expected_frames, strict=True
    ):
        # Format version 1 lacks the last field, `happened`.
        assert frame == approximate_scores([*expected_frame, None][: len(frame)])
        assert arguments == list(map(approximate_scores, expected_arguments))


def read_saved_docs(saved_directory):
    """Return a fully labeled Doc, and a Doc of the same text before the inference stage."""
    return list(
        DocBin().from_disk(saved_directory / "docs.spacy").get_docs(spacy.blank("en").vocab)
    )


def run_components(components, text):
    doc = spacy.blank("en")(text)
    for component in components:
        doc = component(doc)
    return doc


def skip_without_training_dependencies():
    for module_name in ("torch", "transformers", "onnxscript"):
        import_or_skip(module_name)


@every_version
def test_saved_doc_keeps_all_annotations(saved_directory, expected):
    doc, _ = read_saved_docs(saved_directory)
    assert_frames_match(doc, expected["doc"])
    assert list(map(str, doc._.srl_trees)) == expected["trees"]
    rolesets = [candidates.roleset for candidates in doc._.srl_candidates]
    assert rolesets[:3] == ["lend.01", "call_off.06", "meet.03"]
    assert [triple["subject"] for triple in to_triples(doc)][:2] == ["The bank", "He"]


@version_2_only
def test_saved_doc_with_list_gives_same_events(saved_directory, expected):
    doc, _ = read_saved_docs(saved_directory)
    assert list(map(repr, doc._.srl_events)) == expected["events"]


@every_version
def test_saved_classified_doc_resumes_at_inference(saved_directory):
    labeled_doc, classified_doc = read_saved_docs(saved_directory)
    assert str(build_pipeline("srl_inference")(classified_doc)._.srl) == str(labeled_doc._.srl)


@every_version
def test_saved_json_record_keeps_frames(saved_directory, expected):
    ((doc, _),) = read_documents(saved_directory / "records.jsonl")
    assert_frames_match(doc, expected["doc"])


@version_2_only
def test_saved_parquet_output_is_valid_input_and_keeps_frames(saved_directory, expected):
    parquet = import_or_skip("pyarrow.parquet")
    command = [sys.executable, "-m", "spacy_srl", "label", "records.parquet", "-o", "out.parquet"]
    subprocess.run(command, cwd=saved_directory, check=True)
    (saved_row,) = parquet.read_table(saved_directory / "records.parquet").to_pylist()
    (row,) = parquet.read_table(saved_directory / "out.parquet").to_pylist()
    assert len(saved_row["frames"]) == len(expected["doc"])
    assert (row["text"], row["frames"]) == (saved_row["text"], saved_row["frames"])


@every_version
def test_saved_model_directory_gives_same_frames(saved_directory, expected):
    nlp = build_pipeline(model=str(saved_directory / "model"))
    assert_frames_match(nlp(expected["text"]), expected["pipeline"])


@every_version
def test_saved_model_restored_and_exported_gives_same_frames(saved_directory, expected):
    skip_without_training_dependencies()
    from spacy_srl.learning.export.model import export_network, restore_network

    archive = loading.read_model_files(str(saved_directory / "model"))
    exported = export_network(restore_network(archive), [])
    output_directory = saved_directory / "exported"
    manifest = archive.manifest | exported.manifest
    ModelArchive.create(manifest, exported.contents).write_directory(output_directory)
    nlp = build_pipeline(model=str(output_directory))
    assert_frames_match(nlp(expected["text"]), expected["pipeline"])


@version_1_only
def test_saved_model_with_added_word_heads_predicts_happened(saved_directory):
    skip_without_training_dependencies()
    from spacy_srl.learning.config import ArchitectureConfig
    from spacy_srl.learning.export.model import export_network, restore_network

    network = restore_network(loading.read_model_files(str(saved_directory / "model")))
    network.add_word_heads(ArchitectureConfig(predict_boundaries=False))
    export_network(network, []).write_directory(saved_directory / "extended")
    frames = build_pipeline(model=str(saved_directory / "extended"))("Ann sold the boat.")._.srl
    assert frames and all(0 < frame.happened < 1 for frame in frames)


@every_version
@pytest.mark.parametrize("name", ["pipeline", "stages", "joint"])
def test_saved_pipeline_keeps_weights_and_preset(saved_directory, expected, name):
    nlp = spacy.load(saved_directory / name, exclude=["vocab", "tokenizer"])
    assert_frames_match(nlp(expected["text"]), expected[name])


@every_version
def test_saved_component_bytes_give_same_frames(saved_directory, expected):
    nlp = build_pipeline(model="joint")
    nlp.get_pipe("srl").from_bytes((saved_directory / "joint.bytes").read_bytes())
    assert_frames_match(nlp(expected["text"]), expected["joint"])


@version_1_only
def test_pickled_component_gives_same_frames_and_pickles_again(saved_directory, expected):
    component = pickle.loads((saved_directory / "joint.pickle").read_bytes())
    for loaded in (component, pickle.loads(pickle.dumps(component))):
        assert_frames_match(run_components([loaded], expected["text"]), expected["joint"])


@version_2_only
@pytest.mark.parametrize("name", ["pipeline", "stages", "joint"])
def test_pickled_components_give_same_frames_and_pickle_again(saved_directory, expected, name):
    components = pickle.loads((saved_directory / f"{name}.pickle").read_bytes())
    for loaded in (components, pickle.loads(pickle.dumps(components))):
        assert_frames_match(run_components(loaded, expected["text"]), expected[name])


@every_version
def test_pickle_loads_before_package_is_imported(saved_directory):
    program = "import pathlib, pickle; pickle.loads(pathlib.Path('joint.pickle').read_bytes())"
    subprocess.run([sys.executable, "-c", program], cwd=saved_directory, check=True)
