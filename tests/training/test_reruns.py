"""A step reuses its cached results unless its config, data or training code has changed."""

import shutil
from dataclasses import replace

import pytest
import srsly

from spacy_srl import Tree
from spacy_srl.core.propositions import LabeledSentence
from spacy_srl.learning.cache import compute_cache_key
from spacy_srl.learning.data.examples import LabelVocabulary, build_gold_example
from spacy_srl.learning.source_digest import compute_code_digest
from spacy_srl.propbank.lexicon import load_default_lexicon
from tests.training.conftest import Project

pytestmark = pytest.mark.slow

NEW_FUNCTION = "def get_answer():\n    return 42"


@pytest.fixture
def project_copy(project, tmp_path):
    """A copy of the finished project, with its outputs, lock file and cache."""
    return Project(shutil.copytree(project.directory, tmp_path / "project"))


def append_source(project, module_path, source):
    """Append `source` to the existing file `module_path` in the project's copy of spacy_srl."""
    path = project.directory / "spacy_srl" / module_path
    path.write_text(f"{path.read_text(encoding='utf-8')}\n\n{source}\n", encoding="utf-8")


def read_weights(project, network_name):
    return (project.output_directory / "trained" / network_name / "heads.bin").read_bytes()


def list_cache_entries(project, subdirectory):
    return {path.name for path in (project.cache_directory / subdirectory).iterdir()}


def find_new_cache_entries(project, project_copy, subdirectory):
    old_entries = list_cache_entries(project, subdirectory)
    return list_cache_entries(project_copy, subdirectory) - old_entries


def test_rerun_after_config_change_trains_new_weights(project, project_copy):
    config_path = project_copy.directory / "configs/small.yml"
    srsly.write_yaml(config_path, srsly.read_yaml(config_path) | {"head_learning_rate": 1e-3})
    assert "Resuming" not in project_copy.run_command("train-small")
    assert read_weights(project_copy, "neural") != read_weights(project, "neural")


def test_rerun_after_loss_code_change_trains_from_scratch(project, project_copy):
    append_source(project_copy, "learning/losses.py", NEW_FUNCTION)
    assert "Resuming" not in project_copy.run_command("train-small")
    assert len(find_new_cache_entries(project, project_copy, "checkpoints")) == 1


def test_rerun_after_teacher_code_change_recomputes_pseudo_labels(project, project_copy):
    append_source(project_copy, "learning/distillation/teacher.py", NEW_FUNCTION)
    project_copy.run_command("distil", base="output/neural")
    assert find_new_cache_entries(project, project_copy, "pseudo_labels")


def test_rerun_after_unlabeled_text_change_trains_new_student(project, project_copy):
    (project_copy.directory / "new_text").mkdir()
    (project_copy.directory / "new_text/a.txt").write_text("We fixed the truck yesterday.\n")
    assert "Resuming" not in project_copy.run_command(
        "distil", base="output/neural", text="new_text"
    )
    assert read_weights(project_copy, "finished") != read_weights(project, "finished")


def test_rerun_after_comment_or_unrelated_code_change_reuses_cache(project, project_copy):
    append_source(project_copy, "learning/losses.py", "# A comment.")
    append_source(project_copy, "cli/main.py", NEW_FUNCTION)
    # The student resumes at the end of each of its two phases.
    assert project_copy.run_command("distil", base="output/neural").count("Resuming after") == 2
    assert read_weights(project_copy, "finished") == read_weights(project, "finished")
    for subdirectory in ("checkpoints", "pseudo_labels"):
        assert not find_new_cache_entries(project, project_copy, subdirectory)


def test_cache_key_depends_on_predicate_coverage_and_tags():
    tree = Tree.from_string("(S (NP (NN rain)))")
    sentence = LabeledSentence(["rain"], [], tree)
    retagged = replace(sentence, tree=replace(tree, tags=["VB"]))
    labels = LabelVocabulary.from_sentences([sentence, retagged])
    examples = [
        build_gold_example(variant, coverage, labels, load_default_lexicon())
        for variant, coverage in [(sentence, "all"), (sentence, "some"), (retagged, "all")]
    ]
    assert len({compute_cache_key((), [example]) for example in examples}) == 3


def test_code_digest_of_missing_module_raises():
    """A constant digest would never invalidate the cache."""
    with pytest.raises(ModuleNotFoundError):
        compute_code_digest("spacy_srl.learning.absent")
