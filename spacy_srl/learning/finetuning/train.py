"""The public function `spacy_srl.train`. It imports PyTorch only after validating its input."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, get_args

from spacy_srl.core.errors import SrlError
from spacy_srl.core.logging import log_message
from spacy_srl.core.propositions import LabeledSentence
from spacy_srl.learning.dependencies import TRAINING_MODULES, validate_dependencies
from spacy_srl.learning.evaluation import create_labeler
from spacy_srl.learning.finetuning.annotations import (
    Annotations,
    add_missing_rolesets,
    infer_coverage,
    read_annotations,
    sample_sentences,
    split_held_out,
)
from spacy_srl.learning.finetuning.comparison import ModelComparison
from spacy_srl.learning.finetuning.replay_data import load_replay_data
from spacy_srl.learning.finetuning.report import TrainingReport, format_name_list
from spacy_srl.learning.model_directory import resolve_model, save_model, validate_output_directory
from spacy_srl.ml.model_archive import ModelArchive
from spacy_srl.propbank.roles import get_base_role

LabelsOption = Literal["auto", "all", "verbs", "some"]
_COVERAGE_MESSAGES = {
    "all": "The annotations are taken to label every predicate.",
    "verbs": "The annotations are taken to label every verb.",
    "some": "Predicates that the annotations leave out keep the base model's frames.",
}


def _log_new_labels(base_model: ModelArchive, sentences: Sequence[LabeledSentence]) -> None:
    """Log the labels in `sentences` that `base_model` lacks, so that typos are noticed."""
    lexicon = base_model.lexicon
    new_rolesets, new_aliases, new_roles = set(), set(), set()
    for sentence in sentences:
        for proposition in sentence.propositions:
            roleset, word_index = proposition.roleset, proposition.predicate_index
            if roleset not in lexicon.roleset_ids:
                new_rolesets.add(roleset)
            elif not lexicon.matches_roleset(roleset, sentence.words, word_index):
                new_aliases.add(f"{sentence.words[word_index].lower()} for {roleset}")
            for argument in proposition.arguments:
                if argument.role not in base_model.manifest["roles"]:
                    new_roles.add(argument.role)
                if get_base_role(argument.role) in lexicon.get_illegal_roles(roleset):
                    new_roles.add(f"{argument.role} of {roleset}")
    new_labels = {"rolesets": new_rolesets, "words for rolesets": new_aliases, "roles": new_roles}
    for description, names in new_labels.items():
        if names:
            log_message(f"New {description}: {format_name_list(sorted(names))}.")


def _resolve_neural_model(name: str) -> ModelArchive:
    archive = resolve_model(name)
    if archive.manifest["type"] != "neural":
        raise SrlError(f"Only a neural model can be fine-tuned, and {name} is not one.")
    return archive


def _validate_writable(directory: Path) -> None:
    """Create `directory`, and raise `OSError` if it is not writable."""
    directory.mkdir(parents=True, exist_ok=True)
    TemporaryDirectory(dir=directory).cleanup()


def train(
    annotations: Annotations,
    output: str | PathLike[str],
    *,
    dev: Annotations | None = None,
    model: str | PathLike[str] = "neural",
    labels: LabelsOption = "auto",
    passes: int | None = None,
    overwrite: bool = False,
) -> TrainingReport:
    """Fine-tune a neural model on annotated frames, and save it.

    With fewer than 300 sentences, only the predicate and role heads are trained. If training is
    interrupted, the same call resumes from the last checkpoint.

    Args:
        annotations: One or more Docs with frames, or paths of files or directories in the
            brackets, CoNLL, JSON Lines or `.spacy` format.
        output: The directory to which the fine-tuned model is written.
        dev: Annotations to evaluate on. By default, part of `annotations` is held out.
        model: The base model: "neural", a model directory, or a saved or installed spaCy pipeline.
        labels: Which predicates the annotations cover: "all", "verbs" or "some". With "all", every
            other word is learned as a non-predicate. "auto" infers this from the annotations.
        passes: The number of epochs over the annotations. The default decreases from 40 for ten
            sentences to 3 for 1,400.
        overwrite: Whether to replace a model that is already in `output`.

    Returns:
        The F1 before and after fine-tuning, and the changes to the output on general-domain text.

    Raises:
        SrlError: The `train` extra is not installed, an option is invalid, `model` is not a neural
            model, the annotations have no frames, or `output` cannot be overwritten.
        OSError: The annotations cannot be read, or `output` cannot be written.
    """
    validate_dependencies("Training", *TRAINING_MODULES)
    if labels not in get_args(LabelsOption):
        choices = ", ".join(get_args(LabelsOption))
        raise SrlError(f"`labels` must be one of {choices}, not {labels!r}.")
    if passes is not None and passes < 1:
        raise SrlError(f"`passes` must be at least 1, not {passes}.")
    output_directory = Path(output).expanduser()
    base_model = _resolve_neural_model(str(model))
    validate_output_directory(output_directory, overwrite=overwrite)
    base_labeler = create_labeler(base_model)
    sentences = add_missing_rolesets(read_annotations(annotations, "annotations"), base_labeler)
    dev_set: Sequence[LabeledSentence] = [] if dev is None else read_annotations(dev, "dev set")
    _validate_writable(output_directory.resolve().parent)
    coverage = infer_coverage(sentences, base_labeler) if labels == "auto" else labels
    log_message(_COVERAGE_MESSAGES[coverage])
    _log_new_labels(base_model, sentences)

    from spacy_srl.learning.finetuning.finetuner import MIN_FULL_FINETUNING_SENTENCES, FineTuner

    heads_only = len(sentences) < MIN_FULL_FINETUNING_SENTENCES
    finetuner = FineTuner(base_model, coverage, heads_only, passes)
    train_set: Sequence[LabeledSentence] = sentences
    if not dev_set:
        train_set, dev_set = split_held_out(sentences, heads_only=heads_only)
    is_trial = heads_only and len(train_set) < len(sentences)
    run_name = "A trial run" if is_trial else "Training"
    log_message(f"{run_name} on {len(train_set):,} of {len(sentences):,} sentences.")
    archive, overridden_rolesets = finetuner.train_model(train_set, dev_set)
    dev_scores = None
    if dev_set:
        comparison = ModelComparison(base_labeler, create_labeler(archive))
        dev_scores = comparison.compute_f1_scores(dev_set)
    if is_trial:
        # In a small dataset every correction matters, so the saved model is trained on all of them.
        log_message("Training on all of them.")
        train_set = sentences
        archive, overridden_rolesets = finetuner.train_model(train_set, [])
    comparison = ModelComparison(base_labeler, create_labeler(archive))
    regression_sentences = load_replay_data().regression_sentences
    changes = comparison.count_frame_changes(regression_sentences, overridden_rolesets)
    train_scores = comparison.compute_f1_scores(sample_sentences(train_set))
    save_model(archive, output_directory, overwrite=overwrite)
    finetuner.delete_checkpoints()
    return TrainingReport(
        output_directory, train_scores, dev_scores, is_trial, changes, sorted(overridden_rolesets)
    )
