"""Test saving and loading pipelines."""

import pickle
import pickletools
import shutil

import pytest
import spacy

from spacy_srl import ModelError
from spacy_srl.engine import loading
from spacy_srl.ml.model_archive import BUNDLED_MODELS_DIRECTORY
from spacy_srl.pipeline.component import SrlComponent
from tests.helpers import STAGES, build_pipeline, dump_frames

pytestmark = pytest.mark.slow

TEXT = "She sold the old boat. He called the meeting off. They sold it."


@pytest.fixture
def model_directory(tmp_path):
    return shutil.copytree(BUNDLED_MODELS_DIRECTORY / "shallow", tmp_path / "model")


def get_directory_size(directory):
    return sum(path.stat().st_size for path in directory.rglob("*") if path.is_file())


@pytest.mark.parametrize("factories", [(), STAGES])
def test_saved_pipeline_contains_its_weights(tmp_path, model_directory, factories):
    nlp = build_pipeline(*factories, model=str(model_directory))
    expected = dump_frames(nlp(TEXT))
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(model_directory)
    nlp_from_disk = spacy.load(tmp_path / "saved")
    shutil.rmtree(tmp_path / "saved")
    nlp_from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for loaded_nlp in (nlp_from_disk, nlp_from_bytes, pickle.loads(pickle.dumps(nlp))):
        assert dump_frames(loaded_nlp(TEXT)) == expected != []


def test_four_stages_save_weights_once(tmp_path):
    single_nlp = build_pipeline(model="shallow")
    staged_nlp = build_pipeline(*STAGES, model="shallow")
    single_nlp.to_disk(tmp_path / "single")
    staged_nlp.to_disk(tmp_path / "staged")
    assert get_directory_size(tmp_path / "staged") < 1.05 * get_directory_size(tmp_path / "single")
    assert len(staged_nlp.to_bytes()) < 1.05 * len(single_nlp.to_bytes())
    assert len(pickle.dumps(staged_nlp)) < 1.05 * len(pickle.dumps(single_nlp))


@pytest.mark.parametrize("excluded_on_save", [[], ["srl_parser"]])
def test_load_excluding_first_stage_keeps_model(tmp_path, model_directory, excluded_on_save):
    nlp = build_pipeline("srl_parser", model=str(model_directory))
    for name in STAGES[1:]:
        nlp.add_pipe(name)
    expected = dump_frames(nlp(TEXT))
    nlp.to_disk(tmp_path / "saved", exclude=excluded_on_save)
    shutil.rmtree(model_directory)
    loaded_nlp = spacy.load(tmp_path / "saved", exclude=["srl_parser"])
    parsed_doc = nlp.get_pipe("srl_parser")(nlp.make_doc(TEXT))
    assert dump_frames(loaded_nlp(parsed_doc)) == expected


def test_to_bytes_excluding_first_stage_contains_weights():
    staged_nlp = build_pipeline(*STAGES, model="shallow")
    full_size, inference_nlp = len(staged_nlp.to_bytes()), spacy.blank("en")
    inference_nlp.add_pipe("srl_inference", source=staged_nlp)
    for data in (staged_nlp.to_bytes(exclude=["srl_parser"]), inference_nlp.to_bytes()):
        assert len(data) > 0.95 * full_size


@pytest.mark.parametrize("factories", [("srl",), STAGES])
def test_load_with_config_override_resets_option(tmp_path, factories):
    nlp = build_pipeline(factories[0], model="shallow", threads=1)
    for name in factories[1:]:
        nlp.add_pipe(name)
    nlp.to_disk(tmp_path)
    loaded_nlp = spacy.load(tmp_path, config={"components": {factories[0]: {"threads": None}}})
    for _, component in loaded_nlp.pipeline:
        assert (component.options.model, component.options.threads) == ("shallow", None)


def test_loaded_pipeline_saved_without_first_stage_contains_weights(tmp_path):
    build_pipeline(*STAGES, model="shallow").to_disk(tmp_path / "full")
    spacy.load(tmp_path / "full").to_disk(tmp_path / "partial", exclude=["srl_parser"])
    assert (tmp_path / "partial/srl_identifier/model-0/model.json").is_file()


def test_saved_joint_pipeline_ignores_changed_preset(tmp_path, monkeypatch):
    nlp = build_pipeline(model="joint")
    expected, data, pickled_nlp = dump_frames(nlp(TEXT)), nlp.to_bytes(), pickle.dumps(nlp)
    nlp.to_disk(tmp_path / "saved")
    (tmp_path / "joint.json").write_text('{"members": ["shallow"], "calibration": null}')
    monkeypatch.setattr(loading, "JOINT_PRESET_PATH", tmp_path / "joint.json")
    assert dump_frames(build_pipeline(model="joint")(TEXT)) != expected
    nlp_from_bytes = build_pipeline(model="joint").from_bytes(data)
    for loaded_nlp in (spacy.load(tmp_path / "saved"), nlp_from_bytes, pickle.loads(pickled_nlp)):
        assert dump_frames(loaded_nlp(TEXT)) == expected


def test_load_corrupt_pipeline_raises(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    (tmp_path / "srl/model-0/chart.onnx").write_bytes(b"")
    with pytest.raises(ModelError, match=r"chart\.onnx"):
        spacy.load(tmp_path)


def test_pickle_names_only_component_module():
    data = pickle.dumps(build_pipeline(*STAGES, model="shallow"))
    strings = {value for _, value, _ in pickletools.genops(data) if isinstance(value, str)}
    module_names = {string for string in strings if string.startswith("spacy_srl")}
    assert module_names == {"spacy_srl.pipeline.component"}


def test_unpickle_later_format_version_raises(monkeypatch):
    get_state = SrlComponent.__getstate__
    monkeypatch.setattr(SrlComponent, "__getstate__", lambda self: get_state(self) | {"format": 99})
    data = pickle.dumps(build_pipeline(model="shallow"))
    with pytest.raises(ModelError, match=r"version 99.*Upgrade"):
        pickle.loads(data)
