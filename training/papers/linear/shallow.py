"""Train the classifiers that only the shallow model has: its syntax and its argument boundaries."""

from collections.abc import Iterator, Sequence

import numpy as np

from spacy_srl.core.propositions import LabeledSpan
from spacy_srl.core.tree_nodes import TreeNodes
from spacy_srl.core.trees import Tree
from spacy_srl.formats.bio import build_bio_tags
from spacy_srl.ml.linear.context import CandidateContext
from spacy_srl.ml.linear.feature_sets import SHALLOW_BOUNDARY_FEATURES
from spacy_srl.ml.linear.hashed_classifier import FeatureSet, HashedClassifier
from spacy_srl.ml.linear.shallow import ShallowModel
from spacy_srl.ml.linear.shallow_syntax import (
    CHUNKER_FEATURES,
    CLAUSE_BOUNDARY_FEATURES,
    CLAUSE_FEATURES,
    TAGGER_FEATURES,
    TaggedSentence,
    TokenContext,
    build_token_contexts,
    compute_previous_label_keys,
)
from spacy_srl.syntax.chunks import extract_chunks
from training.papers.linear.logistic_regression import encode_binary, encode_one_hot, fit_classifier
from training.papers.linear.roles import GoldExample, extract_features


def _train_sequence_tagger(
    name: str,
    sentences: Sequence[TaggedSentence],
    features: FeatureSet[TokenContext],
    gold_sequences: Sequence[Sequence[str]],
    max_weight_count: int,
) -> tuple[HashedClassifier, list[str]]:
    """Train a left-to-right tagger on `features` and the previous gold label.

    `gold_sequences` has a label for each word of `sentences`. Return the classifier and its labels.
    """
    gold_labels = [label for sequence in gold_sequences for label in sequence]
    previous_labels = [label for sequence in gold_sequences for label in ["", *sequence[:-1]]]
    token_keys = features.compute_keys(build_token_contexts(sentences))
    keys = np.hstack([token_keys, compute_previous_label_keys(previous_labels)])
    labels, label_ids = np.unique(gold_labels, return_inverse=True)
    targets = encode_one_hot(label_ids.tolist(), len(labels))
    classifier = fit_classifier(
        name, keys, targets, inverse_regularization=1.0, max_weight_count=max_weight_count
    )
    return classifier, labels.tolist()


def _train_clause_classifiers(
    model: ShallowModel, sentences: Sequence[TaggedSentence], trees: Sequence[Tree]
) -> None:
    """Train `model` to find the starts and ends of the clauses in `trees`, then to pair them."""
    gold_clauses = [set(tree.find_clauses()) for tree in trees]
    boundary_targets = [
        (any(start == index for start, _ in clauses), any(end == index + 1 for _, end in clauses))
        for sentence, clauses in zip(sentences, gold_clauses, strict=True)
        for index in range(len(sentence))
    ]
    model.classifiers["clause_edges"] = fit_classifier(
        "clause boundaries",
        CLAUSE_BOUNDARY_FEATURES.compute_keys(build_token_contexts(sentences)),
        np.array(boundary_targets),
        inverse_regularization=0.2,
        max_weight_count=50_000,
    )
    proposals = model.propose_clauses(sentences)
    is_gold = [
        (candidate.word_index, candidate.last_index + 1) in clauses
        for candidates, clauses in zip(proposals, gold_clauses, strict=True)
        for candidate in candidates
    ]
    keys = CLAUSE_FEATURES.compute_keys(
        [candidate for candidates in proposals for candidate in candidates]
    )
    model.classifiers["clauses"] = fit_classifier(
        "clauses", keys, encode_binary(is_gold), inverse_regularization=0.2, max_weight_count=40_000
    )


def train_syntax_classifiers(model: ShallowModel, trees: Sequence[Tree]) -> dict[str, list[str]]:
    """Train the tagger, the chunker and the clause identifier of `model` on the gold `trees`.

    Return the manifest entries that list the labels of the tagger and the chunker.
    """
    sentences = [TaggedSentence.from_words(tree.words, model.lexicon) for tree in trees]
    chunk_sequences = [
        build_bio_tags(
            (LabeledSpan(*chunk) for chunk in extract_chunks(TreeNodes(tree))), len(tree.words)
        )
        for tree in trees
    ]
    for sentence, tree, chunk_tags in zip(sentences, trees, chunk_sequences, strict=True):
        sentence.set_tags(tree.tags)
        sentence.set_chunks(chunk_tags)
    model.classifiers["tagger"], tag_labels = _train_sequence_tagger(
        "tagger", sentences, TAGGER_FEATURES, [tree.tags for tree in trees], 250_000
    )
    model.classifiers["chunker"], chunk_labels = _train_sequence_tagger(
        "chunker", sentences, CHUNKER_FEATURES, chunk_sequences, 100_000
    )
    _train_clause_classifiers(model, sentences, trees)
    return {"tags": tag_labels, "chunks": chunk_labels}


def train_boundary_classifier(model: ShallowModel, examples: Sequence[GoldExample]) -> None:
    """Train `model` on `examples` to predict whether a word starts or ends an argument."""

    def iter_labeled_words(
        example: GoldExample,
    ) -> Iterator[tuple[CandidateContext, tuple[bool, bool]]]:
        for predicate in model.get_predicate_contexts(example.batch):
            spans = example.get_roles_by_span(predicate.word_index)
            starts, ends = {start for start, _ in spans}, {end for _, end in spans}
            for context in model.build_boundary_contexts(predicate):
                yield context, (context.start in starts, context.end in ends)

    keys, targets = extract_features(
        "boundaries", examples, SHALLOW_BOUNDARY_FEATURES, iter_labeled_words
    )
    model.classifiers["boundaries"] = fit_classifier(
        "boundaries",
        keys,
        np.array(targets),
        inverse_regularization=0.1,
        max_weight_count=120_000,
        min_feature_count=4,
    )
