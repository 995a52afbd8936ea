"""Run and score the systems under comparison on the verbs of one data split."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from spacy_srl.core.batch import Batch, Candidates, Predicates, Spans
from spacy_srl.core.metrics import MatchCounts
from spacy_srl.core.propositions import LabeledSentence
from spacy_srl.engine.labeler import STAGES, Labeler
from spacy_srl.engine.options import Options
from spacy_srl.learning.evaluation import build_input_batch, label_sentences, score_batch

GOLD_PARSER = "gold"
"""The value of a `parser` parameter that selects the gold trees."""


class ExperimentRunner:
    """Run pipeline stages on `gold_sentences`, and cache the trees of each parser."""

    def __init__(self, gold_sentences: Sequence[LabeledSentence]) -> None:
        self.gold_sentences = gold_sentences
        self._verb_propositions = [
            (sentence_index, proposition)
            for sentence_index, sentence in enumerate(gold_sentences)
            for proposition in sentence.propositions
            if proposition.kind == "verb"
        ]
        self._batch_by_parser = {
            GOLD_PARSER: build_input_batch(gold_sentences, use_gold_trees=True)
        }

    def get_parsed_batch(self, parser: str) -> Batch:
        """Return a batch with the trees of `parser` and the gold verbs as predicates."""
        if parser not in self._batch_by_parser:
            self._batch_by_parser[parser] = self.run_stages(
                build_input_batch(self.gold_sentences), STAGES[:1], model="linear", parser=parser
            )
        predicate_rows = [
            (sentence_index, proposition.predicate_index, proposition.kind, 1.0, "", None)
            for sentence_index, proposition in self._verb_propositions
        ]
        predicates = Predicates.from_rows(predicate_rows)
        return self._batch_by_parser[parser].replace_predicates(predicates)

    def build_candidate_batch(self, parser: str, spans: Spans) -> Batch:
        """Return the batch of `parser`, with `spans` as candidates whose score is 1."""
        candidates = Candidates(spans, np.ones(len(spans.starts)))
        return self.get_parsed_batch(parser).replace_candidates(candidates)

    def get_gold_spans(self) -> Spans:
        """Return the spans of the gold arguments of every verb."""
        return Spans.from_lists(
            [(argument.start, argument.end) for argument in proposition.arguments]
            for _, proposition in self._verb_propositions
        )

    def run_stages(self, batch: Batch, stages: Sequence[str], **options: Any) -> Batch:
        """Run `stages` on `batch` with the component `options`."""
        return Labeler(Options(**options))(batch, stages)

    def score_arguments(self, batch: Batch) -> MatchCounts:
        """Match the labeled arguments in `batch` against the gold arguments."""
        return score_batch(self.gold_sentences, batch).arguments

    def evaluate_system(self, parser: str | None, **options: Any) -> MatchCounts:
        """Run and score the system that `options` configure, on the trees of `parser`.

        If `parser` is None, the system runs its default parser.
        """
        if parser is None:
            batch = label_sentences(Labeler(Options(**options)), self.gold_sentences)
        else:
            batch = self.run_stages(self.get_parsed_batch(parser), STAGES[1:], **options)
        return self.score_arguments(batch)

    def score_candidates(self, batch: Batch, *, match_roles: bool = False) -> MatchCounts:
        """Match the candidate spans in `batch` against the gold spans.

        If `match_roles` is true, a candidate's most probable role must also be the gold role.
        """
        predicate_positions = batch.get_predicate_positions()
        predicted_by_sentence = [set[object]() for _ in self.gold_sentences]
        for predicate_index, (start, end, _, probabilities) in zip(
            batch.candidates.spans.predicate_indices, batch.candidates.to_rows(), strict=True
        ):
            sentence_index, word_index = predicate_positions[predicate_index]
            role = match_roles and max(probabilities, key=probabilities.__getitem__, default="")
            predicted_by_sentence[sentence_index].add((word_index, start, end, role))
        counts = MatchCounts()
        for sentence, predicted in zip(self.gold_sentences, predicted_by_sentence, strict=True):
            gold = (
                (proposition.predicate_index, start, end, match_roles and gold_role)
                for proposition in sentence.propositions
                for start, end, gold_role, _ in proposition.arguments
            )
            counts.add_sentence(gold, predicted)
        return counts
