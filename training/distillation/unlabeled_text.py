"""Sampling of sentences from plain text files, for the teacher to label."""

import hashlib
import random
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

import spacy
import srsly

from spacy_srl.core.errors import SrlError
from spacy_srl.core.files import write_atomically
from spacy_srl.learning.cache import get_cache_directory
from spacy_srl.learning.config import TrainingConfig
from spacy_srl.learning.data.examples import TrainingExample
from spacy_srl.learning.source_digest import compute_code_digest
from spacy_srl.learning.workers import create_executor
from spacy_srl.storage.sentence_alignment import segment_sentences
from training.corpora.convert import compute_fingerprint
from training.distillation.hard_example_mining import HardExampleMiner

_MIN_SENTENCE_WORDS = 3
_MAX_MINED_SENTENCE_WORDS = 40
_CODE_DIGEST = compute_code_digest(__name__, ("training", "spacy_srl"))


def _segment_file(path: Path, word_budget: int) -> Iterator[list[str]]:
    """Yield the sentences of the shuffled lines of `path`, until `word_budget` is exhausted."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise SrlError(f"{path} is not UTF-8: {error}") from None
    for doc in spacy.blank("en").pipe(random.Random(0).sample(lines, len(lines))):
        for sentence in segment_sentences(doc, doc.text):
            word_budget -= len(sentence.words)
            yield list(sentence.words)
        if word_budget <= 0:
            break


def _select_sentences(path: Path, config: TrainingConfig) -> Iterator[list[str]]:
    """Yield `config.words_per_file` words of sentences from `path`, then only hard examples."""
    remaining_words, miner = config.words_per_file, HardExampleMiner()
    for words in _segment_file(path, max(remaining_words, config.mining_words_per_file)):
        is_required = remaining_words > 0
        # A long sentence costs the teacher more, and has more of its errors.
        is_eligible = is_required or len(words) <= _MAX_MINED_SENTENCE_WORDS
        if is_eligible and miner.select_sentence(words, is_required=is_required):
            remaining_words -= len(words)
            yield words


def _sample_file(path: Path, config: TrainingConfig) -> list[list[str]]:
    """Sample sentences from `path`, which has one paragraph per line, and cache them on disk."""
    settings = _CODE_DIGEST, config.words_per_file, config.mining_words_per_file
    hasher = hashlib.sha256(repr(settings).encode() + path.read_bytes())
    cache_path = get_cache_directory("sentences") / f"{hasher.hexdigest()[:20]}.json"
    if not cache_path.exists():
        with write_atomically(cache_path) as temporary_path:
            srsly.write_json(temporary_path, list(_select_sentences(path, config)), indent=0)
    sentences: list[list[str]] = srsly.read_json(cache_path)
    return sentences


def read_unlabeled_examples(
    directory: Path,
    config: TrainingConfig,
    held_out_fingerprints: Collection[str],
    worker_count: int = 1,
) -> list[TrainingExample]:
    """Sample the `.txt` files under `directory`, omitting duplicates and held-out sentences."""
    paths = sorted(directory.rglob("*.txt"))
    with create_executor(worker_count) as executor:
        sentences_by_fingerprint = {
            compute_fingerprint(words): words
            for sentences in executor.map(partial(_sample_file, config=config), paths)
            for words in sentences
            if len(words) >= _MIN_SENTENCE_WORDS
        }
    examples = [
        TrainingExample.from_words(words)
        for fingerprint, words in sentences_by_fingerprint.items()
        if fingerprint not in held_out_fingerprints
    ]
    if not examples:
        raise SrlError(f"The directory {directory} has no .txt files that contain sentences.")
    return examples
