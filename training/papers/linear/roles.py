"""Train the stages that both feature models share, each on the output of the previous stage."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from spacy_srl.core.batch import Batch, Parse, Predicates, Spans, Words
from spacy_srl.core.propositions import LabeledSentence, Proposition
from spacy_srl.ml.linear.context import CandidateContext
from spacy_srl.ml.linear.hashed_classifier import FeatureKeys, FeatureSet
from spacy_srl.ml.linear.model import IDENTIFIER_THRESHOLD, FeatureModel
from spacy_srl.ml.linear.predicate_features import (
    DETECTOR_FEATURES,
    SENSE_FEATURES,
    SenseCandidate,
    WordContext,
)
from spacy_srl.propbank.roles import PREDICATE_KINDS
from spacy_srl.stages.candidate_pruning import PRUNING_RULES
from training.papers.linear.logistic_regression import encode_binary, encode_one_hot, fit_classifier

_MIN_ROLE_COUNT = 25


@dataclass(frozen=True, eq=False)
class GoldExample:
    """One training sentence for a feature model."""

    batch: Batch
    """A batch of the one sentence, with its gold tree and gold predicates."""
    propositions: dict[int, Proposition]
    """The gold propositions, keyed by the word index of the predicate."""
    has_all_predicates: bool
    """Whether every kind of predicate is annotated in the sentence."""

    @classmethod
    def from_sentence(cls, sentence: LabeledSentence, *, has_all_predicates: bool) -> GoldExample:
        """Build an example from `sentence`, which must have a tree."""
        assert sentence.tree
        predicate_rows = [
            (0, proposition.predicate_index, proposition.kind, 1.0, "", None)
            for proposition in sentence.propositions
            if proposition.kind != "auxiliary"
        ]
        batch = Batch(
            Words([sentence.words]),
            (),
            [Parse.from_tree(sentence.tree, is_supplied=True)],
            Predicates.from_rows(predicate_rows),
        )
        propositions = {
            proposition.predicate_index: proposition for proposition in sentence.propositions
        }
        return cls(batch, propositions, has_all_predicates)

    def get_roles_by_span(self, predicate_index: int) -> dict[tuple[int, int], str]:
        """Return the gold role of each argument of the predicate at the word `predicate_index`."""
        arguments = self.propositions[predicate_index].arguments
        return {(argument.start, argument.end): argument.role for argument in arguments}


def select_frequent_roles(sentences: Sequence[LabeledSentence]) -> list[str]:
    """Return the roles that are frequent enough in `sentences` to learn, in sorted order."""
    role_counts = Counter(
        argument.role
        for sentence in sentences
        for proposition in sentence.propositions
        for argument in proposition.arguments
    )
    min_count = min(_MIN_ROLE_COUNT, role_counts.total() // 2000)
    return sorted(role for role, count in role_counts.items() if count >= min_count)


def extract_features[Item, Label](
    name: str,
    examples: Sequence[GoldExample],
    features: FeatureSet[Item],
    iter_labeled_items: Callable[[GoldExample], Iterator[tuple[Item, Label]]],
) -> tuple[FeatureKeys, list[Label]]:
    """Compute `features` for the items that `iter_labeled_items` yields for each of `examples`.

    Return the keys, of shape [item_count, feature_count], and the label of each item. `name` is
    shown in the progress bar.
    """
    key_arrays, labels = [features.compute_keys([])], []
    for example in tqdm(examples, f"reading {name}", mininterval=5):
        labeled_items = list(iter_labeled_items(example))
        key_arrays.append(features.compute_keys([item for item, _ in labeled_items]))
        labels += [label for _, label in labeled_items]
    return np.concatenate(key_arrays), labels


def train_predicate_classifiers(model: FeatureModel, examples: Sequence[GoldExample]) -> None:
    """Train the predicate detector and the roleset classifier of `model` on `examples`."""

    def iter_labeled_words(example: GoldExample) -> Iterator[tuple[WordContext, int]]:
        for context in model.build_word_contexts(example.batch):
            gold = example.propositions.get(context.word_index)
            yield context, 1 + PREDICATE_KINDS.index(gold.kind) if gold else 0

    def iter_labeled_senses(example: GoldExample) -> Iterator[tuple[SenseCandidate, bool]]:
        for word_index, gold in example.propositions.items():
            sentence = model.get_sentence_context(example.batch.parses[0])
            predicate = sentence.get_predicate_context(word_index)
            candidates = model.build_sense_candidates(predicate, gold.kind)
            if len(candidates) > 1:
                for candidate in candidates:
                    roleset = model.lexicon.rolesets[candidate.sense.roleset_id]
                    yield candidate, roleset == gold.roleset

    complete_examples = [example for example in examples if example.has_all_predicates]
    keys, kind_ids = extract_features(
        "predicates", complete_examples, DETECTOR_FEATURES, iter_labeled_words
    )
    targets = encode_one_hot(kind_ids, 1 + len(PREDICATE_KINDS))
    model.classifiers["detector"] = fit_classifier(
        "predicates", keys, targets, inverse_regularization=0.7, max_weight_count=60_000
    )

    keys, is_gold = extract_features("rolesets", examples, SENSE_FEATURES, iter_labeled_senses)
    targets = encode_binary(is_gold)
    model.classifiers["senses"] = fit_classifier(
        "rolesets", keys, targets, inverse_regularization=0.7, max_weight_count=50_000
    )


def train_argument_classifiers(
    model: FeatureModel, examples: Sequence[GoldExample], max_weight_count: int
) -> None:
    """Train the argument identifier and the role classifier of `model` on `examples`.

    The identifier learns from the spans that pruning keeps, and the role classifier from those that
    the identifier keeps. `max_weight_count` limits the size of the role classifier.
    """
    spans_by_example: dict[GoldExample, Spans] = {
        example: model.propose_spans(example.batch, PRUNING_RULES["yi-palmer"])
        for example in tqdm(examples, "pruning", mininterval=5)
    }

    def iter_labeled_candidates(example: GoldExample) -> Iterator[tuple[CandidateContext, str]]:
        gold_roles = {index: example.get_roles_by_span(index) for index in example.propositions}
        for candidate in model.build_candidate_contexts(example.batch, spans_by_example[example]):
            roles_by_span = gold_roles[candidate.predicate.word_index]
            yield candidate, roles_by_span.get((candidate.start, candidate.end), "")

    keys, roles = extract_features(
        "candidates", examples, model.identifier_features, iter_labeled_candidates
    )
    identifier = fit_classifier(
        "identifier",
        keys,
        encode_binary(roles),
        inverse_regularization=0.15,
        max_weight_count=max_weight_count // 6,
        min_feature_count=3,
    )
    model.classifiers["identifier"] = identifier

    is_selected = identifier.compute_binary_probabilities(keys)[:, 0] > IDENTIFIER_THRESHOLD
    for example, spans in spans_by_example.items():
        span_count = len(spans.starts)
        spans_by_example[example] = spans.select_rows(is_selected[:span_count])
        is_selected = is_selected[span_count:]
    keys, roles = extract_features(
        "arguments", examples, model.classifier_features, iter_labeled_candidates
    )
    role_ids = {role: role_id for role_id, role in enumerate(model.roles, 1)}
    targets = encode_one_hot([role_ids.get(role, 0) for role in roles], 1 + len(model.roles))
    model.classifiers["classifier"] = fit_classifier(
        "classifier", keys, targets, inverse_regularization=0.4, max_weight_count=max_weight_count
    )
