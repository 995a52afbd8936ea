"""The 2008 paper's system that uses a full parse."""

from spacy_srl.ml.linear.context import CandidateContext, PredicateContext
from spacy_srl.ml.linear.feature_sets import FULL_CLASSIFIER_FEATURES, FULL_IDENTIFIER_FEATURES
from spacy_srl.ml.linear.model import FeatureModel
from spacy_srl.syntax.heads import find_head_index


class LinearModel(FeatureModel):
    """The `linear` model, which represents a span by the constituent that covers it."""

    identifier_features = FULL_IDENTIFIER_FEATURES
    classifier_features = FULL_CLASSIFIER_FEATURES

    def build_candidate_context(
        self, predicate: PredicateContext, start: int, end: int
    ) -> CandidateContext:
        node = predicate.sentence.nodes.find_covering_node(start, end)
        head_index = min(max(find_head_index(node), start), end - 1)
        return CandidateContext(predicate.sentence, predicate, start, end, node, head_index)
