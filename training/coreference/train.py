"""Train a coreference network on the gold corpora, or on the labels of a teacher."""

import gc
import random
from pathlib import Path
from typing import Annotated

import torch
import typer

from spacy_srl.learning.cache import compute_cache_key, get_cache_directory
from spacy_srl.learning.source_digest import compute_code_digest
from training.command import run_command
from training.coreference.articles import select_held_out_articles
from training.coreference.config import CoreferenceConfig
from training.coreference.documents import Document, read_records
from training.coreference.label_cache import CachedPseudoLabeler
from training.coreference.network import CoreferenceNetwork
from training.coreference.paragraphs import iter_paragraphs
from training.coreference.sampling import Sampler, create_distillation_sampler, create_gold_sampler
from training.coreference.trainer import train_network

_CODE_DIGEST = compute_code_digest("training.coreference.trainer", ("training",))


def _read_documents(corpus_directory: Path, name: str) -> list[Document]:
    return [
        Document.from_record(record, is_litbank=name == "litbank")
        for record in read_records(corpus_directory, name)
    ]


def _create_student_sampler(
    teacher_directory: Path,
    corpus_directory: Path,
    text_directory: Path | None,
    config: CoreferenceConfig,
) -> Sampler:
    """Pseudo-label the texts, relabeling LitBank and GAP by OntoGUM's conventions."""
    labeler = CachedPseudoLabeler(teacher_directory)

    def label_corpus(name: str) -> list[Document]:
        records = read_records(corpus_directory, name)
        held_out_ids = {article["id"] for article in select_held_out_articles(records)}
        documents = [
            Document.from_record({"sentences": record["sentences"]})
            for record in records
            if record.get("id") not in held_out_ids
        ]
        return labeler.label_documents(documents, name)

    paragraphs = iter_paragraphs(text_directory, config.paragraph_words) if text_directory else ()
    return create_distillation_sampler(
        _read_documents(corpus_directory, "ontogum-train"),
        label_corpus("unlabeled") + 2 * label_corpus("litbank"),
        labeler.label_documents(list(paragraphs), "paragraphs") + 3 * label_corpus("gap-train"),
        config.batch_words,
    )


def train_model(
    config_file: Path,
    corpus_directory: Path,
    output_directory: Path,
    teacher: Annotated[Path | None, typer.Option(help="A trained network to distill.")] = None,
    text: Annotated[
        Path | None, typer.Option(help="A directory of .txt files for the teacher to label.")
    ] = None,
    seed: int = 0,
) -> None:
    """Train by CONFIG_FILE on CORPUS_DIRECTORY, and save the network in OUTPUT_DIRECTORY."""
    config = CoreferenceConfig.from_yaml(config_file)
    torch.set_flush_denormal(True)
    # Millions of words live for the whole run, and collections would scan them repeatedly.
    gc.set_threshold(100_000, 100, 100)
    if teacher:
        sampler = _create_student_sampler(teacher, corpus_directory, text, config)
    else:
        ontogum, litbank, gap = (
            _read_documents(corpus_directory, name)
            for name in ("ontogum-train", "litbank", "gap-train")
        )
        sampler = create_gold_sampler(ontogum, litbank, gap, config.batch_words)
    torch.manual_seed(seed)
    network = CoreferenceNetwork(config.network)
    # The first batch's labels are the fingerprint of the data and the teacher.
    first_batch = sampler(random.Random(0), 0.0)
    cache_key = compute_cache_key((_CODE_DIGEST, config, seed, teacher, text, first_batch), ())
    checkpoint_path = get_cache_directory("checkpoints") / f"coreference-{cache_key}.pt"
    train_network(network, sampler, config, seed, checkpoint_path)
    network.save_directory(output_directory)


if __name__ == "__main__":
    run_command(train_model)
