"""Measure an exported coreference model on OntoGUM and GAP, with their own words and sentences."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import srsly
import typer

from spacy_srl.coreference.clustering import MIN_PRONOUN_CONFIDENCE, build_clusters
from spacy_srl.coreference.features import (
    PRONOUN_LEMMAS,
    compute_mention_keys,
    compute_word_features,
    fold_case,
)
from spacy_srl.coreference.model import CoreferenceModel, Mentions
from spacy_srl.ml.model_archive import ModelArchive
from training.command import run_command
from training.coreference.documents import Document, read_records
from training.coreference.metrics import Clusters, compute_conll_scores, compute_gap_f1

type Sentences = Sequence[Sequence[str]]


def detect_mentions(model: CoreferenceModel, sentences: Sentences) -> Mentions:
    """Return the candidate mentions of the document that consists of `sentences`."""
    features = compute_word_features(sentences)
    windows = model.split_windows(sentences)
    return Mentions.concatenate(model.detect_mentions(window, features) for window in windows)


def iter_link_results(
    sentences: Sentences, gold: Clusters, predicted: Clusters
) -> Iterator[tuple[bool, bool]]:
    """Yield for each link whether it is from a third-person pronoun, and whether it is correct.

    Every mention of a `predicted` cluster but the first is a link. It is correct if its cluster in
    `gold` has, as a string, the head of an earlier mention of its predicted cluster. A third-person
    pronoun counts only after a noun phrase, and its gold cluster must have the nearest one's head.
    """
    features = compute_word_features(sentences)
    words = [fold_case(word) for sentence in sentences for word in sentence]
    lemmas = [PRONOUN_LEMMAS.get(word, word) for word in words]

    def find_heads(cluster: Sequence[Sequence[int]]) -> list[int]:
        starts, ends = np.array(sorted(map(tuple, cluster))).T
        return list(compute_mention_keys(features, starts, ends - 1).head_words)

    gold_lemmas: dict[int, set[str]] = {}
    for cluster in gold:
        cluster_lemmas = {lemma for start, end in cluster for lemma in lemmas[start:end]}
        gold_lemmas |= dict.fromkeys(find_heads(cluster), cluster_lemmas)
    for cluster in predicted:
        earlier_lemmas: set[str] = set()
        noun = None
        for head in find_heads(cluster):
            lemma, expected = lemmas[head], gold_lemmas.get(head, set())
            if lemma in MIN_PRONOUN_CONFIDENCE:
                if noun:
                    yield True, noun in expected
            elif earlier_lemmas:
                yield False, not earlier_lemmas.isdisjoint(expected)
            earlier_lemmas.add(lemma)
            noun = noun if words[head] in PRONOUN_LEMMAS else lemma


def score_clusters(
    records: Sequence[Mapping[str, Any]], predictions: Sequence[Clusters]
) -> dict[str, float]:
    """Return the metrics of `predictions` that suit `records`, which are OntoGUM's or GAP's."""
    pairs = list(zip(records, predictions, strict=True))
    if "pronoun" in records[0]:
        return {"F1": round(compute_gap_f1(pairs), 1)}
    scores = compute_conll_scores((record["clusters"], clusters) for record, clusters in pairs)
    is_pronoun, is_correct = (
        np.array(
            [
                result
                for record, clusters in pairs
                for result in iter_link_results(record["sentences"], record["clusters"], clusters)
            ],
            bool,
        )
        .reshape(-1, 2)
        .T
    )
    for name, results in (("link", is_correct), ("pronoun link", is_correct[is_pronoun])):
        scores[f"{name} precision"] = 100 * int(results.sum()) / max(len(results), 1)
    return {name: round(score, 1) for name, score in scores.items()}


def evaluate_model(
    model_directory: Path,
    corpus_directory: Path,
    output: Path,
    name: Annotated[
        list[str] | None, typer.Option(help="A file's stem. Default: the dev and test sets.")
    ] = None,
) -> None:
    """Write the metrics of MODEL_DIRECTORY on CORPUS_DIRECTORY to OUTPUT, and print them."""
    model, metrics = CoreferenceModel(ModelArchive.from_directory(model_directory)), {}
    for file_stem in name or ("ontogum-dev", "gap-dev", "ontogum-test"):
        records = read_records(corpus_directory, file_stem)
        texts = (Document.from_record(record).sentences for record in records)
        predictions = [build_clusters(text, detect_mentions(model, text)) for text in texts]
        metrics[file_stem] = score_clusters(records, predictions)
    output.parent.mkdir(parents=True, exist_ok=True)
    srsly.write_json(output, metrics)
    print(srsly.yaml_dumps(metrics))


if __name__ == "__main__":
    run_command(evaluate_model)
