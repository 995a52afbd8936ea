"""A system: the parser, pruning rule and model that implement the first three stages."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from spacy_srl.core.batch import Batch, Candidates, Parse, Words
from spacy_srl.core.ragged import FloatArray
from spacy_srl.propbank.lexicon import Lexicon
from spacy_srl.stages.candidate_pruning import PruningRule, prune_with_chart
from spacy_srl.stages.predicate_detection import select_predicates


class Parser(Protocol):
    """A constituency parser."""

    makes_charts: bool
    """Whether its parses have a `chart`."""

    def get_input_size(self, words: Sequence[str]) -> int:
        """Return the input length of `words`. Sentences of equal size batch most efficiently."""

    def parse(self, words: Words) -> Sequence[Parse]:
        """Return a parse for each sentence of `words`."""


class RoleScorer(Protocol):
    """A model that scores predicates and arguments. Its output does not depend on the batching."""

    lexicon: Lexicon

    def predict_kind_probabilities(self, batch: Batch) -> FloatArray:
        """Return the probabilities of no predicate and of each kind, for every word of `batch`.

        The result has shape [word_count, 1 + kind_count].
        """

    def identify_candidates(self, batch: Batch, pruning_rule: PruningRule) -> Candidates:
        """Return the spans from `pruning_rule` that score high enough to be classified."""

    def classify_candidates(self, batch: Batch) -> Batch:
        """Return `batch` with role probabilities, and a roleset for each predicate without one."""


@dataclass(frozen=True)
class System[Model: RoleScorer]:
    """Runs parsing, identification and classification on a batch."""

    parser: Parser
    pruning_rule: PruningRule
    model: Model

    def parse(self, batch: Batch) -> Batch:
        """Return `batch` with parses. Existing parses are kept."""
        return batch if batch.parses else batch.replace_parses(self.parser.parse(batch.words))

    def restore_charts(self, batch: Batch) -> Batch:
        """Recompute the chart of each tree in `batch` that equals the output of `parser`.

        This is needed because a Doc stores trees but not charts.
        """
        if not self.parser.makes_charts or all(
            parse.chart or parse.is_supplied for parse in batch.parses
        ):
            return batch
        pairs = zip(batch.parses, self.parser.parse(batch.words), strict=True)
        return batch.replace_parses(
            [reparsed if stored.matches_parse(reparsed) else stored for stored, reparsed in pairs]
        )

    def detect_predicates(self, batch: Batch, kinds: Collection[str]) -> Batch:
        """Return `batch` with its given predicates, or else its detected predicates of `kinds`."""
        probabilities = self.model.predict_kind_probabilities(batch)
        return batch.replace_predicates(
            select_predicates(batch, probabilities, kinds, self.model.lexicon)
        )

    def propose_candidates(self, batch: Batch) -> Batch:
        """Return `batch` with candidate spans for its predicates."""
        if self.pruning_rule is prune_with_chart:
            batch = self.restore_charts(batch).replace_predicates(batch.predicates)
        return batch.replace_candidates(self.model.identify_candidates(batch, self.pruning_rule))

    def classify_candidates(self, batch: Batch) -> Batch:
        """Return `batch` with rolesets and role probabilities."""
        return self.model.classify_candidates(batch)
