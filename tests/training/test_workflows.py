"""The workflows of project.yml, end to end on the tiny corpus."""

import shutil
import tarfile

import pytest
import srsly

from spacy_srl import to_json
from tests.helpers import build_annotated_doc, build_pipeline, get_role_texts
from tests.training.tiny_corpus import NAMES, NOUNS

pytestmark = pytest.mark.slow

TEXT = "Cleo painted the piano today."
EXPECTED_ROLES = {"ARG0": "Cleo", "ARG1": "the piano", "ARGM-TMP": "today"}


def load_trained_pipeline(project, model_name):
    return build_pipeline(model=str(project.output_directory / model_name))


def assert_expected_roles(project, model_name):
    doc = load_trained_pipeline(project, model_name)(TEXT)
    assert get_role_texts(doc, "painted") == EXPECTED_ROLES


@pytest.mark.parametrize("model_name", ["neural", "finished"])
def test_trained_model_predicts_roles(project, model_name):
    assert_expected_roles(project, model_name)


def test_train_workflow_writes_metrics_and_skips_every_step_on_rerun(project):
    metrics = srsly.read_json(project.output_directory / "metrics/neural.json")
    assert float(metrics["ewt-test"]["F1, predicates given"].split()[0]) > 95
    assert project.run_command("train").count("nothing changed") == 5


def test_finished_model_predicts_factuality(project):
    doc = load_trained_pipeline(project, "finished")("Ann sold the boat. Ann fixed the boat.")
    happened = {frame.predicate.text: frame.happened for frame in doc._.srl}
    assert happened["sold"] > happened["fixed"] + 0.1


def test_finished_workflow_writes_teacher_metrics(project):
    metrics = srsly.read_json(project.output_directory / "metrics/teacher.json")
    assert float(metrics["F1, ewt-test"].split()[0]) > 95


def test_convert_removes_craft_section_labels_from_trees(project):
    conll = (project.output_directory / "corpus/craft-dev.conll").read_text()
    assert "(TOP(S(NP*)" in conll and "TITLE" not in conll


def test_convert_excludes_wall_street_journal_and_held_out_documents(project):
    assert not list(project.output_directory.rglob("wsj*"))
    conll = (project.output_directory / "corpus/masc-train.conll").read_text()
    assert "letter" in conll and "lw1" not in conll


def test_verify_rejects_archive_with_wrong_checksum(project, tmp_path):
    archive_directory = shutil.copytree(project.directory / "my archives", tmp_path / "archives")
    frame_file = project.output_directory / "sources/propbank-frames/frames/fix.xml"
    with tarfile.open(archive_directory / "propbank-frames.tar.gz", "w:gz") as archive:
        archive.add(frame_file, "top/frames/fix.xml")
    arguments = (archive_directory, "checksums.json", tmp_path / "out")
    output = project.run_python("-m", "training.corpora.verify", *arguments, expect_success=False)
    assert "not the pinned revision of propbank-frames" in output


def test_package_builds_wheel_that_installs_and_loads(project, tmp_path):
    project.run_command("package")
    (wheel,) = project.output_directory.glob("packages/*/dist/*.whl")
    project.run_python(
        "-m", "pip", "install", "--no-deps", "--no-index", "--target", tmp_path, wheel
    )
    program = f"import sys, spacy; sys.path.append({str(tmp_path)!r}); "
    program += f"print(spacy.load('en_srl')({TEXT!r})._.srl)"
    assert "[ARG0: Cleo] [V: painted] [ARG1: the piano]" in project.run_python("-c", program)


def test_spacy_evaluate_prints_role_scores(project, tmp_path):
    load_trained_pipeline(project, "neural").to_disk(tmp_path)
    output = project.run_python(
        "-m", "spacy", "evaluate", tmp_path, "output/corpus/ewt-dev.spacy", "--spans-key", "srl"
    )
    assert "SPAN F" in output and "ARGM-TMP" in output


def test_finetune_learns_swapped_roles_from_annotations_without_trees(project):
    docs = [
        build_annotated_doc(
            f"{name} sold the {noun}.", ("sold", "sell.01", {"ARG1": name, "ARG0": f"the {noun}"})
        )
        for name in NAMES
        for noun in NOUNS
    ]
    file_name = "swapped.jsonl"
    srsly.write_jsonl(project.directory / file_name, to_json(docs) * 3)
    project.run_command(
        "finetune", base="output/neural", annotations=file_name, annotations_dev=file_name
    )
    doc = load_trained_pipeline(project, "finetuned")("Ann sold the farm.")
    assert get_role_texts(doc, "sold") == {"ARG1": "Ann", "ARG0": "the farm"}
    assert doc._.srl[0].happened is not None


def test_adapt_trains_on_user_text_that_the_large_model_labels(project):
    project.run_command("train-large")
    project.run_command("export-large")
    assert_expected_roles(project, "large")
    text_directory = project.directory / "domain"
    text_directory.mkdir()
    (text_directory / "a.txt").write_text("We fixed the truck yesterday. We sold it today.\n")
    output = project.run_command("adapt", base="output/neural", text="domain", workers="2")
    assert "labelling domain" in output
    assert_expected_roles(project, "adapted")


def test_finished_workflow_adds_case_embeddings(project):
    manifests = [
        srsly.read_json(project.output_directory / model_name / "model.json")
        for model_name in ("neural", "finished")
    ]
    assert [manifest["shape"]["cases"] for manifest in manifests] == [False, True]


def test_papers_workflow_writes_models_preset_and_report(project):
    project.run_command("papers", report="papers.md")
    for model_name in ("linear", "shallow"):
        assert_expected_roles(project, model_name)
    preset = srsly.read_json(project.output_directory / "joint.json")
    assert preset["members"][0]["model"] == "neural"
    parser_config = srsly.read_json(project.output_directory / "parsers/core/network.json")
    assert "NP^ARGM" in parser_config["labels"]["constituents"]
    report = (project.directory / "papers.md").read_text(encoding="utf-8")
    assert report.count("\n## ") == 7
    assert "| 100.00 (100.0 to 100.0) | 25.94, 97.27 |" in report
