"""The base class of the full-parse and shallow models, which differ in how they view a span."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np

from spacy_srl.core.batch import Batch, Candidates, Parse, Spans
from spacy_srl.core.probabilities import round_probabilities
from spacy_srl.core.ragged import FloatArray
from spacy_srl.core.trees import Tree
from spacy_srl.ml.base_model import BaseModel, compute_eligible_mask
from spacy_srl.ml.linear.context import CandidateContext, PredicateContext, SentenceContext
from spacy_srl.ml.linear.hashed_classifier import FeatureSet, HashedClassifier
from spacy_srl.ml.linear.predicate_features import (
    DETECTOR_FEATURES,
    SENSE_FEATURES,
    SenseCandidate,
    WordContext,
)
from spacy_srl.ml.model_archive import ModelArchive
from spacy_srl.stages.candidate_pruning import PruningRule

IDENTIFIER_THRESHOLD = 0.1
"""The paper's value. It is low because the classifier can still reject a candidate."""


class FeatureModel(BaseModel):
    """A role scorer with a linear classifier for each .npz file in `archive`."""

    identifier_features: FeatureSet[CandidateContext]
    classifier_features: FeatureSet[CandidateContext]

    def __init__(self, archive: ModelArchive) -> None:
        super().__init__(archive)
        self.classifiers: dict[str, HashedClassifier] = {
            file_name.removesuffix(".npz"): HashedClassifier.from_bytes(content)
            for file_name, content in archive.contents.items()
            if file_name.endswith(".npz")
        }
        self._sentence_contexts: WeakKeyDictionary[Parse, SentenceContext] = WeakKeyDictionary()

    @abstractmethod
    def build_candidate_context(
        self, predicate: PredicateContext, start: int, end: int
    ) -> CandidateContext:
        """Build the context of the span from `start` to `end` as an argument of `predicate`."""

    def propose_spans(self, batch: Batch, pruning_rule: PruningRule) -> Spans:
        """Return the spans that `pruning_rule` selects, except those containing their predicate."""
        spans = pruning_rule(batch)
        return spans.select_rows(spans.excludes_predicate(batch.predicates.word_indices))

    def get_feature_tree(self, parse: Parse) -> Tree:
        """Return the version of `parse.tree` from which features are extracted."""
        return parse.tree

    def get_sentence_context(self, parse: Parse) -> SentenceContext:
        """Return the context of `parse`, which is cached for the lifetime of `parse`."""
        if parse not in self._sentence_contexts:
            self._sentence_contexts[parse] = SentenceContext(
                self.get_feature_tree(parse), self.lexicon, is_shallow=not self.uses_full_trees
            )
        return self._sentence_contexts[parse]

    def get_predicate_contexts(self, batch: Batch) -> list[PredicateContext]:
        """Return the context of each predicate in `batch`."""
        return [
            self.get_sentence_context(batch.parses[sentence]).get_predicate_context(word_index)
            for sentence, word_index in batch.get_predicate_positions()
        ]

    def build_word_contexts(self, batch: Batch) -> list[WordContext]:
        """Build the context of each word in `batch`."""
        return [
            WordContext(sentence, word_index)
            for sentence in map(self.get_sentence_context, batch.parses)
            for word_index in range(sentence.length)
        ]

    def build_candidate_contexts(self, batch: Batch, spans: Spans) -> list[CandidateContext]:
        """Build the context of each of `spans`, which belong to the predicates of `batch`."""
        predicates = self.get_predicate_contexts(batch)
        rows = zip(*(column.tolist() for column in spans), strict=True)
        return [
            self.build_candidate_context(predicates[predicate_index], start, end)
            for predicate_index, start, end in rows
        ]

    def predict_kind_probabilities(self, batch: Batch) -> FloatArray:
        keys = DETECTOR_FEATURES.compute_keys(self.build_word_contexts(batch))
        return self.classifiers["detector"].compute_class_probabilities(keys)

    def identify_candidates(self, batch: Batch, pruning_rule: PruningRule) -> Candidates:
        return self.filter_spans(batch, self.propose_spans(batch, pruning_rule))

    def filter_spans(self, batch: Batch, spans: Spans) -> Candidates:
        """Return the `spans` whose identifier probability exceeds `IDENTIFIER_THRESHOLD`."""
        spans = spans.select_rows(compute_eligible_mask(spans, batch.predicates))
        keys = self.identifier_features.compute_keys(self.build_candidate_contexts(batch, spans))
        probabilities = self.classifiers["identifier"].compute_binary_probabilities(keys)
        scores = round_probabilities(probabilities[:, 0])
        is_selected = scores > IDENTIFIER_THRESHOLD
        return Candidates(spans.select_rows(is_selected), scores[is_selected])

    def build_sense_candidates(
        self, predicate: PredicateContext, kind: str
    ) -> list[SenseCandidate]:
        """Build a candidate for each roleset that `predicate` can have as a `kind`."""
        sentence, word_index = predicate.sentence, predicate.word_index
        senses = self.lexicon.find_senses(sentence.tree.words, word_index, kind)
        return [SenseCandidate(sentence, word_index, predicate, sense) for sense in senses]

    def _predict_rolesets(self, batch: Batch) -> Iterator[str]:
        """Yield each predicate's best roleset, or "" if it is preset or the lexicon has none."""
        candidates_per_predicate = [
            [] if preset_roleset else self.build_sense_candidates(predicate, kind)
            for predicate, kind, preset_roleset in zip(
                self.get_predicate_contexts(batch),
                batch.predicates.kinds,
                batch.predicates.rolesets,
                strict=True,
            )
        ]
        keys = SENSE_FEATURES.compute_keys(
            [candidate for candidates in candidates_per_predicate for candidate in candidates]
        )
        logits = iter(self.classifiers["senses"].compute_logits(keys)[:, 0].tolist())
        for candidates in candidates_per_predicate:
            if candidates:
                best = candidates[int(np.argmax(list(islice(logits, len(candidates)))))]
                yield self.lexicon.rolesets[best.sense.roleset_id]
            else:
                yield ""

    def classify_candidates(self, batch: Batch) -> Batch:
        contexts = self.build_candidate_contexts(batch, batch.candidates.spans)
        keys = self.classifier_features.compute_keys(contexts)
        probabilities = self.classifiers["classifier"].compute_class_probabilities(keys)
        return self._add_classification(batch, list(self._predict_rolesets(batch)), probabilities)

    def explain_role(
        self, parse: Parse, predicate_word_index: int, span: Sequence[int], role: str
    ) -> Mapping[str, float]:
        """Return each feature's contribution to the logit of `role` over that of no role.

        `span` is the argument's start and end. The result is sorted by descending magnitude.
        """
        feature_set, classifier = self.classifier_features, self.classifiers["classifier"]
        predicate = self.get_sentence_context(parse).get_predicate_context(predicate_word_index)
        candidate = self.build_candidate_context(predicate, *span)
        values = {name: feature(candidate) for name, feature in feature_set.features.items()}
        weights = classifier.weights[classifier.find_rows(feature_set.compute_keys([candidate]))[0]]
        differences = weights[:, 1 + self.roles.index(role)] - weights[:, 0]
        contributions = [
            (" & ".join(f"{name}={values[name]}" for name in template), contribution)
            for template, contribution in zip(
                feature_set.templates, round_probabilities(differences).tolist(), strict=True
            )
            if contribution
        ]
        return dict(sorted(contributions, key=lambda item: -abs(item[1])))
