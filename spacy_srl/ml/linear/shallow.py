"""The 2008 paper's system that uses only chunks and clauses."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from spacy_srl.core.batch import Batch, Parse, Spans, Words
from spacy_srl.core.chart_decoding import Chart
from spacy_srl.core.ragged import FloatArray, compute_offsets
from spacy_srl.core.trees import Tree, get_preorder_key
from spacy_srl.ml.linear.context import CandidateContext, PredicateContext
from spacy_srl.ml.linear.feature_sets import (
    SHALLOW_BOUNDARY_FEATURES,
    SHALLOW_CLASSIFIER_FEATURES,
    SHALLOW_IDENTIFIER_FEATURES,
)
from spacy_srl.ml.linear.model import FeatureModel
from spacy_srl.ml.linear.shallow_syntax import (
    CHUNKER_FEATURES,
    CLAUSE_BOUNDARY_FEATURES,
    CLAUSE_FEATURES,
    TAGGER_FEATURES,
    TaggedSentence,
    TokenContext,
    build_token_contexts,
    decode_bio_chunks,
    predict_label_sequences,
)
from spacy_srl.stages.candidate_pruning import PruningRule
from spacy_srl.stages.constraints import (
    ConstraintContext,
    find_violating_variables,
    forbid_clause_crossing,
    forbid_embedding_in_clauses,
    forbid_predicate_overlap,
)
from spacy_srl.syntax.chunks import build_pseudo_tree, build_shallow_tree

BOUNDARY_THRESHOLD = 0.04
"""The paper's threshold on the product of an argument's start and end probabilities."""
_CLAUSE_THRESHOLD = 0.02
_MIN_CONFIDENT_CLAUSE_LOGIT = 1.5
"""The constraints use only the clauses with a higher logit."""
_MAX_SPAN_COUNT = 150
_SPAN_CONSTRAINTS = (forbid_predicate_overlap, forbid_clause_crossing, forbid_embedding_in_clauses)
"""The paper's constraints 1 to 3, which do not depend on roles."""


def _find_likely_spans(probabilities: FloatArray, threshold: float) -> list[tuple[int, int]]:
    """Return the best spans whose start and end probabilities multiply to over `threshold`.

    `probabilities` has shape [word_count, 2].
    """
    products = np.triu(probabilities[:, :1] * probabilities[:, 1])
    starts, last_indices = np.nonzero(products > threshold)
    best = np.sort(np.argsort(-products[starts, last_indices], kind="stable")[:_MAX_SPAN_COUNT])
    return list(zip(starts[best].tolist(), (last_indices[best] + 1).tolist(), strict=True))


class ShallowModel(FeatureModel):
    """The `shallow` model, which includes a tagger, a chunker and a clause identifier."""

    has_parser = True
    uses_full_trees = False
    identifier_features = SHALLOW_IDENTIFIER_FEATURES
    classifier_features = SHALLOW_CLASSIFIER_FEATURES

    def propose_clauses(self, sentences: Sequence[TaggedSentence]) -> list[list[TokenContext]]:
        """Return the candidate clauses of each of `sentences`, in preorder."""
        keys = CLAUSE_BOUNDARY_FEATURES.compute_keys(build_token_contexts(sentences))
        probabilities_per_sentence = np.split(
            self.classifiers["clause_edges"].compute_binary_probabilities(keys),
            np.cumsum(list(map(len, sentences)))[:-1],
        )
        clauses = []
        for sentence, probabilities in zip(sentences, probabilities_per_sentence, strict=True):
            spans = _find_likely_spans(probabilities, _CLAUSE_THRESHOLD)
            spans.sort(key=get_preorder_key)
            clauses.append([TokenContext(sentence, start, end - 1) for start, end in spans])
        return clauses

    def _tag_sentences(self, words: Words) -> list[TaggedSentence]:
        """Run the part-of-speech tagger and then the chunker on `words`."""
        sentences = [
            TaggedSentence.from_words(sentence, self.lexicon) for sentence in words.sentences
        ]
        for name, features, manifest_key, set_labels in (
            ("tagger", TAGGER_FEATURES, "tags", TaggedSentence.set_tags),
            ("chunker", CHUNKER_FEATURES, "chunks", TaggedSentence.set_chunks),
        ):
            sequences = predict_label_sequences(
                sentences, features, self.classifiers[name], self.archive.manifest[manifest_key]
            )
            for sentence, labels in zip(sentences, sequences, strict=True):
                set_labels(sentence, labels)
        return sentences

    def parse(self, words: Words) -> list[Parse]:
        sentences = self._tag_sentences(words)
        candidates_per_sentence = self.propose_clauses(sentences)
        keys = CLAUSE_FEATURES.compute_keys(
            [candidate for candidates in candidates_per_sentence for candidate in candidates]
        )
        logits = iter(self.classifiers["clauses"].compute_logits(keys)[:, 0].tolist())
        parses = []
        for sentence_words, sentence, candidates in zip(
            words.sentences, sentences, candidates_per_sentence, strict=True
        ):
            margins = {(start, last + 1, "S"): next(logits) for _, start, last in candidates}
            clauses = Chart(list(margins), list(margins.values())).decode_trees()[0]
            tree = build_pseudo_tree(
                sentence_words,
                sentence.tags[: len(sentence)],
                decode_bio_chunks(sentence.chunk_tags[: len(sentence)]),
                [clause[:2] for clause in clauses],
            )
            confident_clauses = [
                clause[:2] for clause in clauses if margins[clause] > _MIN_CONFIDENT_CLAUSE_LOGIT
            ]
            parses.append(Parse(tree, confident_clauses, is_shallow=True))
        return parses

    def get_feature_tree(self, parse: Parse) -> Tree:
        """Return `parse.tree`, reduced to its chunks and clauses if it is a full tree."""
        return parse.tree if parse.is_shallow else build_shallow_tree(parse.tree)

    def build_candidate_context(
        self, predicate: PredicateContext, start: int, end: int
    ) -> CandidateContext:
        sentence = predicate.sentence
        node = sentence.shallow_nodes.leaves[start]
        while (
            node.parent
            and node.parent.parent
            and node.parent.start == start
            and node.parent.end <= end
        ):
            node = node.parent
        # The head is the last word of a noun chunk, and the first word of any other chunk.
        chunk = sentence.chunks[sentence.chunk_indices[start]]
        head_index = min(chunk.end, end) - 1 if chunk.label == "NP" else start
        return CandidateContext(sentence, predicate, start, end, node, head_index)

    def build_boundary_contexts(self, predicate: PredicateContext) -> list[CandidateContext]:
        """Build a one-word context for each word in the sentence of `predicate`."""
        sentence = predicate.sentence
        return [
            CandidateContext(sentence, predicate, index, index + 1, leaf, index)
            for index, leaf in enumerate(sentence.shallow_nodes.leaves)
        ]

    def propose_spans(self, batch: Batch, pruning_rule: PruningRule) -> Spans:
        """Pair likely starts with likely ends, subject to `_SPAN_CONSTRAINTS`.

        `pruning_rule` is ignored, because there is no full tree to prune.
        """
        predicates = self.get_predicate_contexts(batch)
        keys = SHALLOW_BOUNDARY_FEATURES.compute_keys(
            [word for predicate in predicates for word in self.build_boundary_contexts(predicate)]
        )
        probabilities = self.classifiers["boundaries"].compute_binary_probabilities(keys)
        offsets = compute_offsets(predicate.sentence.length for predicate in predicates)
        spans = Spans.from_lists(
            _find_likely_spans(probabilities[start:end], BOUNDARY_THRESHOLD)
            for start, end in pairwise(offsets.tolist())
        )
        context = ConstraintContext(
            batch, spans, np.zeros_like(spans.starts), (), self.lexicon.get_illegal_roles
        )
        invalid_rows = find_violating_variables(context, _SPAN_CONSTRAINTS)
        return spans.select_rows(np.delete(np.arange(len(spans.starts)), invalid_rows))
