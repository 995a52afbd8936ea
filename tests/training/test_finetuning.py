"""Fine-tuning the bundled model on a few corrections in the bracket format."""

from pathlib import Path

import pytest

from spacy_srl import SrlError, from_brackets
from spacy_srl.core.propositions import LabeledSentence, LabeledSpan, Proposition
from spacy_srl.engine.loading import read_model_files
from spacy_srl.learning.evaluation import create_labeler, predict_propositions
from spacy_srl.learning.finetuning.annotations import (
    add_missing_rolesets,
    infer_coverage,
    read_annotations,
    split_held_out,
)
from spacy_srl.learning.finetuning.roleset_overrides import find_roleset_overrides
from spacy_srl.learning.finetuning.train import train
from spacy_srl.learning.model_directory import save_model
from spacy_srl.propbank.lexicon import load_default_lexicon
from spacy_srl.propbank.lexicon_extension import extend_lexicon
from tests.helpers import build_annotated_doc, build_pipeline, get_role_texts, import_or_skip
from tests.training.conftest import TRAINING_MODULES

pytestmark = pytest.mark.slow

# inhibit.01 has no ARG2, and the lexicon has no "sumoylate".
CORRECTIONS = """
[ARG1: MDM2] [V: binds] [ARG0: p53] and blocks it.
bind.01: We found that [ARG1: calmodulin] [V: bound] [ARG0: calcium].
[ARG0: The promoter] is [V: bound] [ARG1: by a polymerase].
[ARG1: This domain] [ARGM-MOD: can] [V: bind] [ARG0: DNA].
inhibit.01: [ARG0: Aspirin] [V: inhibits] [ARG1: the enzyme] [ARG2: in platelets].
inhibit.01: [ARG0: The drug] [V: inhibited] [ARG1: growth] [ARG2: in cultured cells].
inhibit.01: [ARG1: Feeding] is [V: inhibited] [ARG0: by leptin] [ARG2: in mice].
sumoylate.02: [ARG0: The ligase] [V: sumoylates] [ARG2: the receptor].
sumoylate.02: [ARG0: These enzymes] [V: sumoylated] [ARG2: many factors].
sumoylate.02: [ARG0: The mutant] [ARGM-MOD: can] [V: sumoylate] [ARG2: histones].
"""


def parse_sentences(bracketed_text):
    return read_annotations(from_brackets(bracketed_text), "annotations")


@pytest.fixture(scope="module")
def cache_directory(tmp_path_factory):
    for module_name in TRAINING_MODULES:
        import_or_skip(module_name)
    with pytest.MonkeyPatch.context() as patch:
        directory = tmp_path_factory.mktemp("cache")
        patch.setenv("SPACY_SRL_CACHE", str(directory))
        yield directory


@pytest.fixture(scope="module")
def report(cache_directory, tmp_path_factory):
    return train(from_brackets(CORRECTIONS), tmp_path_factory.mktemp("trained") / "model")


def test_train_generalizes_corrections_without_changing_other_verbs(report):
    nlp = build_pipeline(model=str(report.output))
    doc = nlp("Insulin binds its receptor and blocks the channel.")
    assert get_role_texts(doc, "binds") == {"ARG1": "Insulin", "ARG0": "its receptor"}
    assert get_role_texts(doc, "blocks") == {"ARG0": "Insulin", "ARG1": "the channel"}
    doc = nlp("Zinc inhibits the protease in rats.")
    assert get_role_texts(doc, "inhibits")["ARG2"] == "in rats"
    assert str(nlp("The complex sumoylated two proteins.")._.srl) == (
        "[sumoylate.02: [ARG0: The complex] [V: sumoylated] [ARG2: two proteins]]"
    )


def test_train_with_few_corrections_also_trains_on_held_out_sentences(report):
    assert (report.trial, report.held_out.sentences, report.trained.sentences) == (True, 2, 10)
    assert report.trained.before < 0.6 and report.trained.after == 1
    assert report.retaught == ["bind.01", "inhibit.01", "sumoylate.02"]
    assert report.general.changed < 0.05 * report.general.frames
    assert f"{report.general.changed} of {report.general.frames} frames changed" in str(report)


def test_train_with_few_corrections_preserves_encoder_and_calibration(report):
    base, finetuned = read_model_files("neural"), read_model_files(str(report.output))
    assert finetuned.contents["encoder.onnx"] == base.contents["encoder.onnx"]
    for key in ("calibration", "happened_calibration", "role_frequencies"):
        assert finetuned.manifest.get(key) == base.manifest.get(key)


def test_train_deletes_checkpoints_after_saving_model(report, cache_directory):
    assert not list(cache_directory.rglob("*.pt"))


def test_train_from_finetuned_model_resumes_after_interruption(
    report, tmp_path, monkeypatch, capsys
):
    from spacy_srl.learning import trainer
    from spacy_srl.learning.finetuning import finetuner

    save_checkpoint = trainer.Trainer.save_checkpoint

    def save_and_interrupt(self, **extra_state):
        save_checkpoint(self, **extra_state)
        raise KeyboardInterrupt

    monkeypatch.setattr(finetuner, "_REPLAY_EPOCHS", 0.5)
    docs = from_brackets("[ARG0: Zinc] [V: blocks] [ARG1: it].")
    output_directory = tmp_path / "model"
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trainer, "CHECKPOINT_INTERVAL_SECONDS", -1)
        patch.setattr(trainer.Trainer, "save_checkpoint", save_and_interrupt)
        train(docs, output_directory, model=report.output)
    assert not list(tmp_path.iterdir())
    assert train(docs, output_directory, model=report.output).held_out is None
    assert "Resuming after 1 of" in capsys.readouterr().out
    doc = build_pipeline(model=str(output_directory))("Insulin binds its receptor.")
    assert get_role_texts(doc, "binds") == {"ARG1": "Insulin", "ARG0": "its receptor"}


def test_expand_labels_preserves_weights_of_existing_labels(cache_directory):
    from spacy_srl.learning.export.model import restore_network
    from spacy_srl.learning.finetuning.label_expansion import expand_labels

    network = restore_network(read_model_files("neural"))
    old_embeddings = network.roleset_feature_embedding(network.roleset_feature_ids)
    old_role_weights = network.role_output.weight.clone()
    role_count = len(old_role_weights)
    sentences = parse_sentences(CORRECTIONS)[4:]
    expand_labels(network, extend_lexicon(network.lexicon, sentences, ["sell.01"]), [])
    old_custom_weights = network.custom_role_embedding.weight.data.normal_().view(2, role_count, -1)
    expand_labels(network, extend_lexicon(network.lexicon, [], ["buy.01"]), ["ARGM-DOM"])

    embeddings = network.roleset_feature_embedding(network.roleset_feature_ids)
    assert embeddings[:-1].equal(old_embeddings) and not embeddings[-1].any()
    assert network.role_output.weight[:-1].equal(old_role_weights)
    assert network.labels.roles[-1] == "ARGM-DOM"
    custom_weights = network.custom_role_embedding.weight.view(3, role_count + 1, -1)
    assert custom_weights[:2, :-1].equal(old_custom_weights)
    assert not custom_weights[2].any() and not custom_weights[:, -1].any()


def test_extend_lexicon_adds_roles_rolesets_and_words_to_copy():
    extra_lines = "attach.01: It [V: bound].\nzip_off.01: It [V: zipped off]."
    lexicon = extend_lexicon(load_default_lexicon(), parse_sentences(CORRECTIONS + extra_lines)[4:])
    assert lexicon.get_illegal_roles("inhibit.01") == {"ARG3", "ARG4", "ARG5", "ARG6"}
    assert lexicon.matches_roleset("sumoylate.02", ["sumoylating"], 0)
    assert lexicon.matches_roleset("attach.01", ["binds"], 0)
    assert lexicon.matches_roleset("zip_off.01", ["zips", "off"], 0)
    assert not lexicon.matches_roleset("zip_off.01", ["zips"], 0)
    assert "ARG2" in load_default_lexicon().get_illegal_roles("inhibit.01")


def test_find_roleset_overrides_ignores_single_correction_of_frequent_roleset():
    predicted = Proposition(0, "be.01", "verb", [LabeledSpan(1, 2, "ARG1")])
    gold = Proposition(0, "be.01", "verb", [LabeledSpan(1, 2, "ARG2")])
    assert find_roleset_overrides([(predicted, gold)], []).rolesets == {"be.01"}
    assert find_roleset_overrides([(predicted, gold)], [predicted] * 9).rolesets == set()
    assert find_roleset_overrides([(predicted, predicted)], []).rolesets == set()


@pytest.fixture(scope="module")
def labeler():
    return create_labeler(read_model_files("neural"))


def test_infer_coverage_detects_unannotated_verbs(labeler):
    sold, left = ("sold", "sell.01", {}), ("left", "leave.01", {})
    for expected, frames in {"some": [sold], "verbs": [sold, left]}.items():
        doc = build_annotated_doc("She sold it and left.", *frames)
        assert infer_coverage(read_annotations(doc, ""), labeler) == expected


def test_add_missing_rolesets_uses_prediction_of_base_model(labeler):
    (sentence,) = add_missing_rolesets(parse_sentences("She [V: sold] it."), labeler)
    assert sentence.is_partial and sentence.propositions[0].roleset == "sell.01"
    assert len(predict_propositions(labeler, [sentence])[0]) == 1


def test_split_held_out_assigns_duplicate_sentences_to_one_split():
    proposition = Proposition(0, "go.02", "verb", [])
    sentences = [LabeledSentence(["go", str(i % 20)], [proposition]) for i in range(60)]
    training_sentences, held_out = split_held_out(sentences, heads_only=True)
    assert (len(training_sentences), len(held_out)) == (48, 12)
    assert not [sentence for sentence in held_out if sentence in training_sentences]


def test_save_model_failure_preserves_existing_model(tmp_path, monkeypatch):
    old_model, new_model = read_model_files("linear"), read_model_files("shallow")
    directory = tmp_path / "model"
    save_model(old_model, directory, overwrite=False)
    with pytest.raises(SrlError, match="--overwrite"):
        save_model(new_model, directory, overwrite=False)

    def rename_or_fail(path, target):
        if path.suffix == ".new":
            raise OSError("No space left")
        return path.replace(target)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space left"):
        patch.setattr(Path, "rename", rename_or_fail)
        save_model(new_model, directory, overwrite=True)
    assert read_model_files(str(directory)).checksum == old_model.checksum
    save_model(new_model, directory, overwrite=True)
    assert read_model_files(str(directory)).checksum == new_model.checksum
    assert list(tmp_path.iterdir()) == [directory]
