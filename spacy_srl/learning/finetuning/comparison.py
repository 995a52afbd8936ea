"""Comparison of a model's output before and after fine-tuning."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from spacy_srl.core.metrics import MatchCounts, index_arguments
from spacy_srl.core.propositions import LabeledSentence
from spacy_srl.engine.labeler import Labeler
from spacy_srl.learning.evaluation import predict_propositions
from spacy_srl.learning.finetuning.report import F1Scores, FrameChanges

type _FrameIndex = dict[tuple[int, int], tuple[str, set[object]]]
"""A map from a sentence index and a word index to the frame's roleset and arguments."""


def _compute_f1(labeler: Labeler, gold: Sequence[LabeledSentence]) -> float:
    counts = MatchCounts()
    for sentence, predicted in zip(gold, predict_propositions(labeler, gold), strict=True):
        counts.add_sentence(index_arguments(sentence.propositions), index_arguments(predicted))
    return counts.total.f1


def _predict_frames(labeler: Labeler, sentences: Sequence[LabeledSentence]) -> _FrameIndex:
    predictions = predict_propositions(labeler, sentences, use_gold_predicates=False)
    return {
        (sentence_index, proposition.predicate_index): (
            proposition.roleset,
            set(index_arguments([proposition])),
        )
        for sentence_index, propositions in enumerate(predictions)
        for proposition in propositions
    }


@dataclass(frozen=True)
class ModelComparison:
    """The labelers of a base model and of its fine-tuned version."""

    base: Labeler
    finetuned: Labeler

    def compute_f1_scores(self, gold: Sequence[LabeledSentence]) -> F1Scores:
        """Score both models on `gold`, with its predicates given."""
        return F1Scores(_compute_f1(self.base, gold), _compute_f1(self.finetuned, gold), len(gold))

    def count_frame_changes(
        self, sentences: Sequence[LabeledSentence], overridden_rolesets: Collection[str]
    ) -> FrameChanges:
        """Count the frames of `sentences` that differ: in total, and of `overridden_rolesets`."""
        old_frames = _predict_frames(self.base, sentences)
        new_frames = _predict_frames(self.finetuned, sentences)
        all_frames = old_frames | new_frames
        changed_rolesets = [
            roleset
            for position, (roleset, _) in all_frames.items()
            if old_frames.get(position) != new_frames.get(position)
        ]
        intended_count = sum(roleset in overridden_rolesets for roleset in changed_rolesets)
        return FrameChanges(len(all_frames), len(changed_rolesets), intended_count)
