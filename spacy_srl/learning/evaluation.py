"""Labeling of gold-tokenized sentences, and scoring of the output against their annotations."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import batched
from pathlib import Path

from spacy_srl.core.batch import Batch, Parse, Words
from spacy_srl.core.metrics import MatchCounts, Scorer, filter_by_gold_predicates
from spacy_srl.core.propositions import LabeledSentence, Proposition
from spacy_srl.core.tree_nodes import TreeNodes
from spacy_srl.core.trees import Tree
from spacy_srl.engine.labeler import Labeler
from spacy_srl.engine.loading import Loader
from spacy_srl.engine.options import Options
from spacy_srl.formats.corpus import read_sentences
from spacy_srl.learning.data.examples import normalize_sentence
from spacy_srl.ml.model_archive import ModelArchive

_PUNCTUATION_TAGS = frozenset({",", ":", "``", "''", "."})
_SENTENCES_PER_BATCH = 500


def format_f1(counts: MatchCounts) -> str:
    """Format the F1 of `counts` as a percentage, with its 95% bootstrap confidence interval."""
    low, high = counts.compute_interval()
    return f"{100 * counts.total.f1:.2f} ({100 * low:.1f} to {100 * high:.1f})"


def read_gold_sentences(path: Path) -> list[LabeledSentence]:
    """Read and normalize the annotated sentences in `path`, omitting empty ones."""
    sentences = map(normalize_sentence, read_sentences(path))
    return [sentence for sentence in sentences if sentence.words]


def build_input_batch(
    gold: Sequence[LabeledSentence],
    *,
    use_gold_predicates: bool = True,
    use_gold_trees: bool = False,
) -> Batch:
    """Build an unlabeled batch of the words of `gold`, optionally with its predicates or trees."""
    predicate_indices = (
        sorted(proposition.predicate_index for proposition in sentence.propositions)
        for sentence in gold
    )
    parses = (
        Parse.from_tree(sentence.tree, is_supplied=True) for sentence in gold if sentence.tree
    )
    return Batch(
        Words([sentence.words for sentence in gold]),
        list(predicate_indices) if use_gold_predicates else (),
        list(parses) if use_gold_trees else (),
    )


def label_sentences(
    labeler: Labeler, gold: Sequence[LabeledSentence], *, use_gold_predicates: bool = True
) -> Batch:
    """Run `labeler` on the words of `gold`, as one batch."""
    return labeler(build_input_batch(gold, use_gold_predicates=use_gold_predicates))


def create_labeler(archive: ModelArchive, parser: str | None = None) -> Labeler:
    """Create a labeler for the in-memory model `archive`, optionally with another `parser`."""
    return Labeler(Options(model="./new", parser=parser), Loader({"./new": archive}))


def predict_propositions(
    labeler: Labeler, gold: Sequence[LabeledSentence], *, use_gold_predicates: bool = True
) -> list[Sequence[Proposition]]:
    """Predict the propositions of each sentence in `gold`, in batches that bound memory use."""
    batches = (
        label_sentences(labeler, sentences, use_gold_predicates=use_gold_predicates)
        for sentences in batched(gold, _SENTENCES_PER_BATCH, strict=False)
    )
    return [propositions for batch in batches for propositions in batch.propositions]


def filter_verb_propositions(gold: Sequence[LabeledSentence]) -> list[LabeledSentence]:
    """Return the sentences of `gold` with only the propositions of verbs and auxiliaries."""
    return [
        replace(
            sentence,
            propositions=[
                proposition
                for proposition in sentence.propositions
                if proposition.kind in ("verb", "auxiliary")
            ],
        )
        for sentence in gold
    ]


def score_batch(
    gold: Sequence[LabeledSentence], batch: Batch, *, only_gold_predicates: bool = False
) -> Scorer:
    """Score the propositions of `batch` against `gold`.

    With `only_gold_predicates`, ignore predicted propositions whose predicate is not in `gold`.
    """
    scorer = Scorer()
    for sentence, predicted in zip(gold, batch.propositions, strict=True):
        if only_gold_predicates:
            predicted = filter_by_gold_predicates(predicted, sentence.propositions)
        scorer.add_sentence(sentence.propositions, predicted)
    return scorer


def score_trees(gold: Sequence[LabeledSentence], trees: Sequence[Tree]) -> MatchCounts:
    """Count the labeled brackets of `trees` that match `gold`, ignoring punctuation."""
    counts = MatchCounts()
    for sentence, predicted_tree in zip(gold, trees, strict=True):
        if gold_tree := sentence.tree:
            punctuation_indices = {
                index for index, tag in enumerate(gold_tree.tags) if tag in _PUNCTUATION_TAGS
            }
            counts.add_sentence(
                _extract_brackets(gold_tree.remove_words(punctuation_indices)),
                _extract_brackets(predicted_tree.remove_words(punctuation_indices)),
            )
    return counts


def _extract_brackets(tree: Tree) -> list[tuple[int, int, str]]:
    return [(node.start, node.end, node.label) for node in TreeNodes(tree).phrases]
