"""The command that trains a network from gold labels and, optionally, from a teacher."""

import gc
import hashlib
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import srsly
import torch
import typer

from spacy_srl.cli.options import resolve_model_name
from spacy_srl.core.propositions import LabeledSentence
from spacy_srl.learning.cache import compute_cache_key, get_cache_directory
from spacy_srl.learning.config import SourceConfig, TrainingConfig
from spacy_srl.learning.data.batch_sampler import BatchSampler, WeightedDataset
from spacy_srl.learning.data.examples import LabelVocabulary, TrainingExample, build_gold_example
from spacy_srl.learning.data.factuality import read_factuality_sentences
from spacy_srl.learning.distillation.pseudo_labeling import CachedPseudoLabeler, open_network
from spacy_srl.learning.evaluation import read_gold_sentences
from spacy_srl.learning.initialization import initialize_from_glosses, initialize_from_teacher
from spacy_srl.learning.network import Network
from spacy_srl.learning.serialization import save_network
from spacy_srl.learning.source_digest import compute_code_digest
from spacy_srl.learning.trainer import train_network
from spacy_srl.preprocessing.sentence_segmentation import MAX_SENTENCE_WORDS
from spacy_srl.propbank.lexicon import Lexicon
from training.command import run_command
from training.corpora.convert import GLOSSES_FILE, HELD_OUT_FILE
from training.distillation.factuality_alignment import add_factuality_labels
from training.distillation.factuality_rules import has_rare_cue
from training.distillation.label_correction import correct_labels
from training.distillation.negated_governors import read_ratings
from training.distillation.oversampling import oversample_constructions
from training.distillation.unlabeled_text import read_unlabeled_examples
from training.papers.marks import add_argument_marks

_WEAK_LABELS_END_FRACTION = 0.92
"""After this fraction of a run, frame file examples and out-of-domain trees are not sampled."""
_INITIALIZATION_EXAMPLE_COUNT = 400
_CODE_DIGESTS = [
    compute_code_digest(function.__module__)
    for function in (train_network, initialize_from_teacher)
]
"""Other code affects a run only through its examples and initial weights, which are hashed too."""

type SentencesBySource = dict[SourceConfig, list[LabeledSentence]]


def _read_sources(config: TrainingConfig, corpus_directory: Path) -> SentencesBySource:
    """Read the sources in `config` that have roles or trees, skipping overlong sentences."""
    sentences_by_source = {}
    for source in config.sources:
        if source.labels == "happened":
            continue
        all_sentences = read_gold_sentences(corpus_directory / source.path)
        sentences = [
            sentence for sentence in all_sentences if len(sentence.words) <= MAX_SENTENCE_WORDS
        ]
        if skipped_count := len(all_sentences) - len(sentences):
            print(
                f"{source.path}: skipped {skipped_count} sentences "
                f"of over {MAX_SENTENCE_WORDS} words"
            )
        if config.argument_marks != "none":
            sentences = [
                add_argument_marks(sentence, distinguish_core=config.argument_marks == "core")
                for sentence in sentences
            ]
        sentences_by_source[source] = sentences
    return sentences_by_source


def _build_gold_datasets(
    config: TrainingConfig,
    corpus_directory: Path,
    sentences_by_source: SentencesBySource,
    network: Network,
) -> list[WeightedDataset]:
    """Build a dataset for each source in `config`, with the label ids of `network`."""
    datasets = []
    for source in config.sources:
        if source.labels == "happened":
            examples = [
                sentence.to_example()
                for sentence in read_factuality_sentences(corpus_directory / source.path)
                if len(sentence.words) <= MAX_SENTENCE_WORDS
            ]
        else:
            examples = [
                build_gold_example(sentence, source.labels, network.labels, network.lexicon)
                for sentence in sentences_by_source[source]
            ]
        if source.judged:
            factuality_sentences = read_factuality_sentences(corpus_directory / source.judged)
            add_factuality_labels(examples, factuality_sentences)
        if config.syntax_only:
            examples = [
                example._replace(predicates=example.predicates[:0], arguments=example.arguments[:0])
                for example in examples
            ]
        end_fraction = _WEAK_LABELS_END_FRACTION if source.labels in ("examples", "trees") else 1.0
        datasets.append(WeightedDataset(source.path, examples, source.epochs, end_fraction))
    return datasets


def _has_factuality_source(config: TrainingConfig) -> bool:
    return any(source.judged or source.labels == "happened" for source in config.sources)


def _create_network(
    config: TrainingConfig, corpus_directory: Path, sentences_by_source: SentencesBySource
) -> Network:
    """Create a network on `config.encoder`, with the labels of the sources that have roles."""
    labels = LabelVocabulary.from_sentences(
        sentence
        for source, sentences in sentences_by_source.items()
        if source.labels != "trees"
        for sentence in sentences
    )
    architecture = config.architecture
    if not _has_factuality_source(config):
        architecture = replace(architecture, factuality_width=0)
    lexicon = Lexicon.load(corpus_directory)
    network = Network(config.encoder, labels, lexicon, architecture, config.dropout)
    if config.glosses:
        initialize_from_glosses(network, srsly.read_json(corpus_directory / GLOSSES_FILE))
    return network


def _load_base_network(config: TrainingConfig, name: str) -> tuple[Network, str]:
    """Return the network `name`, with any missing layers that `config` has, and its checksum."""
    network, checksum = open_network(name, config.dropout)
    if _has_factuality_source(config):
        network.add_word_heads(config.architecture)
    if config.architecture.use_case_embeddings and not network.architecture.use_case_embeddings:
        network.add_case_embeddings()
    return network, checksum


def _build_unlabeled_dataset(
    config: TrainingConfig, corpus_directory: Path, text_directory: Path, worker_count: int
) -> WeightedDataset:
    held_out_fingerprints = set(srsly.read_json(corpus_directory / HELD_OUT_FILE))
    examples = read_unlabeled_examples(text_directory, config, held_out_fingerprints, worker_count)
    return WeightedDataset(text_directory.name, examples, config.unlabeled_epochs)


def _subsample_dataset(dataset: WeightedDataset, config: TrainingConfig) -> WeightedDataset:
    """Convert a partial epoch to one epoch over a sample, so the teacher labels nothing unused."""
    if dataset.epochs >= 1:
        return dataset
    rng = random.Random(config.seed)
    examples = [
        example
        for example in dataset.examples
        if rng.random() < dataset.epochs
        or (config.correction_sample_count and has_rare_cue(example.words))
    ]
    return dataset._replace(examples=examples, epochs=1)


def _pseudo_label_datasets(
    datasets: Sequence[WeightedDataset],
    labeler: CachedPseudoLabeler,
    student: Network,
    *,
    initialize_student: bool,
) -> list[WeightedDataset]:
    """Label `datasets`, and optionally initialize `student` from the teacher."""
    labeler.teacher.validate_labels(student)
    labeled_datasets = labeler.label_datasets(datasets)
    if initialize_student:
        examples = labeled_datasets[0].examples
        stride = 1 + len(examples) // _INITIALIZATION_EXAMPLE_COUNT
        initialize_from_teacher(student, labeler.teacher.network, examples[::stride])
    return labeled_datasets


def _get_checkpoint_path(
    config: TrainingConfig,
    model_checksums: object,
    network: Network,
    examples: Sequence[TrainingExample],
) -> Path:
    """Return a path that is specific to the code, config, data and initial weights of a run.

    `model_checksums` identifies the base model and the teacher.
    """
    initial_state = hashlib.sha256(network.lexicon.to_bytes() + network.tokenizer_json.encode())
    for parameter in network.parser.pretrained_model.parameters():
        initial_state.update(parameter.detach().flatten()[:4096].numpy().tobytes())
    settings = _CODE_DIGESTS, config, model_checksums, initial_state.hexdigest()
    return get_cache_directory("checkpoints") / f"{compute_cache_key(settings, examples)}.pt"


def run_training(
    config_file: Path,
    corpus_directory: Path,
    output_directory: Path,
    teacher: Annotated[str | None, typer.Option(help="A model or a trained network.")] = None,
    text_directory: Annotated[
        Path | None,
        typer.Option("--text", help="A directory of .txt files for the teacher to label."),
    ] = None,
    allow_no_text: Annotated[
        bool, typer.Option(help="Continue if the --text directory is empty.")
    ] = False,
    start_from: Annotated[
        str | None, typer.Option(help="A model directory, or 'neural', to fine-tune.")
    ] = None,
    worker_count: Annotated[
        int, typer.Option("--workers", min=1, help="The processes that sample and label text.")
    ] = 1,
) -> None:
    """Train on the sources of CONFIG_FILE in CORPUS_DIRECTORY, and save to OUTPUT_DIRECTORY."""
    if text_directory and not teacher:
        raise typer.BadParameter("--text requires a --teacher to label it.")
    # Millions of small objects live for the whole run, and each collection would scan them all.
    gc.set_threshold(100_000, 100, 100)
    config = TrainingConfig.from_yaml(config_file)
    torch.manual_seed(config.seed)
    sentences_by_source = _read_sources(config, corpus_directory)
    teacher_name = teacher and resolve_model_name(teacher)
    model_checksums: list[object] = []
    if start_from:
        base_name = resolve_model_name(start_from)
        network, checksum = _load_base_network(config, base_name)
        model_checksums.append(checksum)
        # Without a teacher, the base model supplies the missing labels, to prevent forgetting.
        teacher_name = teacher_name or base_name
    else:
        network = _create_network(config, corpus_directory, sentences_by_source)

    datasets = _build_gold_datasets(config, corpus_directory, sentences_by_source, network)
    if text_directory and (any(text_directory.iterdir()) or not allow_no_text):
        datasets.append(
            _build_unlabeled_dataset(config, corpus_directory, text_directory, worker_count)
        )
    datasets = [_subsample_dataset(dataset, config) for dataset in datasets]
    if teacher_name:
        teacher_weight = config.teacher_weight if teacher else 0.0
        with CachedPseudoLabeler(teacher_name, teacher_weight, worker_count) as labeler:
            datasets = _pseudo_label_datasets(
                datasets, labeler, network, initialize_student=not start_from
            )
        model_checksums.append(labeler.teacher_checksum)
    if sample_count := config.correction_sample_count:
        labels, lexicon = network.labels, network.lexicon
        text_datasets = slice(len(config.sources), len(datasets))
        ratings = read_ratings(corpus_directory)
        datasets = correct_labels(datasets, labels, lexicon, ratings, sample_count)
        for dataset in datasets[text_datasets]:
            datasets += oversample_constructions(dataset.examples, labels, lexicon, sample_count)

    sampler = BatchSampler(datasets, network.subword_tokenizer.count_subwords)
    word_count = sum(
        dataset.epochs * len(example.words) for dataset in datasets for example in dataset.examples
    )
    print(f"Training on {word_count:,.0f} words", flush=True)
    checkpoint_path = _get_checkpoint_path(config, model_checksums, network, sampler.examples)
    train_network(network, sampler, config, checkpoint_path)
    save_network(network, output_directory)


if __name__ == "__main__":
    run_command(run_training)
