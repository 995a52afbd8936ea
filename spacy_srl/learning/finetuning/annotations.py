"""Reading, validation and splitting of a user's annotations."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from os import PathLike
from pathlib import Path

from spacy.tokens import Doc

from spacy_srl.core.errors import SrlError
from spacy_srl.core.logging import log_message
from spacy_srl.core.propositions import LabeledSentence
from spacy_srl.engine.labeler import Labeler
from spacy_srl.formats.corpus import iter_labeled_sentences, read_sentences
from spacy_srl.learning.config import PredicateCoverage
from spacy_srl.learning.data.examples import normalize_sentence
from spacy_srl.learning.evaluation import predict_propositions
from spacy_srl.preprocessing.sentence_segmentation import MAX_SENTENCE_WORDS

Annotations = Doc | str | PathLike[str] | Iterable[Doc | str | PathLike[str]]
"""One or more Docs, or paths of files or directories."""

_MIN_SENTENCES_TO_SPLIT = 5
_HEADS_ONLY_HELD_OUT_FRACTION, _HEADS_ONLY_MAX_HELD_OUT = 0.2, 50
_HELD_OUT_FRACTION, _MAX_HELD_OUT = 0.1, 300
_MAX_SAMPLE_SIZE = 500
_MIN_ANNOTATED_VERB_FRACTION = 0.85
"""A corpus that annotates every verb covers well over this fraction of the predicted verbs."""


def _iter_sentences(annotations: Annotations) -> Iterator[LabeledSentence]:
    is_collection = isinstance(annotations, Iterable) and not isinstance(annotations, Doc | str)
    for source in annotations if is_collection else [annotations]:  # type: ignore[union-attr]
        if isinstance(source, Doc):
            yield from iter_labeled_sentences([source])
        elif isinstance(source, str) and "[V:" in source:
            raise SrlError(
                "A string of annotations must be a path. Parse bracket text with `from_brackets`."
            )
        elif isinstance(source, str | PathLike):
            yield from read_sentences(Path(source).expanduser())
        else:
            raise SrlError(f"Annotations must be Docs or paths, not {type(source).__name__}.")


def read_annotations(annotations: Annotations, description: str) -> list[LabeledSentence]:
    """Read and normalize the sentences of `annotations`, skipping those that are too long.

    `description` names the annotations in messages.
    """
    normalized = list(map(normalize_sentence, _iter_sentences(annotations)))
    sentences = [
        sentence for sentence in normalized if 0 < len(sentence.words) <= MAX_SENTENCE_WORDS
    ]
    if skipped := [sentence for sentence in normalized if len(sentence.words) > MAX_SENTENCE_WORDS]:
        excerpt = " ".join(skipped[0].words[:8])
        log_message(
            f"Skipped {len(skipped)} of over {MAX_SENTENCE_WORDS} words in the {description}, "
            f"as {excerpt!r}."
        )
    if not any(sentence.propositions for sentence in sentences):
        raise SrlError(
            f"There are no frames in the {description}. "
            "A .spacy file must be written with DocBin(store_user_data=True)."
        )
    if all(word == "_" for sentence in sentences for word in sentence.words):
        raise SrlError(f"There are no words in the {description}. Put them in the first column.")
    sort_key = attrgetter("predicate_index")
    return [
        replace(sentence, propositions=sorted(sentence.propositions, key=sort_key))
        for sentence in sentences
    ]


def add_missing_rolesets(
    sentences: Sequence[LabeledSentence], base_labeler: Labeler
) -> list[LabeledSentence]:
    """Give each proposition without a roleset the one that `base_labeler` predicts."""
    results = list(sentences)
    incomplete_indices = [
        index
        for index, sentence in enumerate(sentences)
        if not all(proposition.has_sense for proposition in sentence.propositions)
    ]
    predictions = predict_propositions(
        base_labeler, [sentences[index] for index in incomplete_indices]
    )
    for index, predicted_propositions in zip(incomplete_indices, predictions, strict=True):
        pairs = zip(sentences[index].propositions, predicted_propositions, strict=True)
        propositions = [
            gold if gold.has_sense else replace(gold, roleset=predicted.roleset)
            for gold, predicted in pairs
        ]
        results[index] = replace(sentences[index], propositions=propositions)
    return results


def sample_sentences(sentences: Sequence[LabeledSentence]) -> list[LabeledSentence]:
    """Return a deterministic sample of `sentences` that is large enough to estimate a metric."""
    return random.Random(0).sample(sentences, min(_MAX_SAMPLE_SIZE, len(sentences)))


def infer_coverage(
    sentences: Sequence[LabeledSentence], base_labeler: Labeler
) -> PredicateCoverage:
    """Infer which predicates `sentences` annotate, from the verbs that `base_labeler` detects.

    Sentences that are marked as partial are ignored.
    """
    sample = sample_sentences([sentence for sentence in sentences if not sentence.is_partial])
    predictions = predict_propositions(base_labeler, sample, use_gold_predicates=False)
    is_annotated = [
        predicted.predicate_index in {gold.predicate_index for gold in sentence.propositions}
        for sentence, predicted_propositions in zip(sample, predictions, strict=True)
        for predicted in predicted_propositions
        if predicted.kind == "verb"
    ]
    if not sample or sum(is_annotated) < _MIN_ANNOTATED_VERB_FRACTION * len(is_annotated):
        return "some"
    kinds = {proposition.kind for sentence in sample for proposition in sentence.propositions}
    return "all" if kinds & {"noun", "adjective"} else "verbs"


def split_held_out(
    sentences: Sequence[LabeledSentence], *, heads_only: bool
) -> tuple[Sequence[LabeledSentence], Sequence[LabeledSentence]]:
    """Split `sentences` into a training set and a held-out set, which may be empty.

    Duplicates of a sentence are in the same set. `heads_only` selects the size of the split.
    """
    unique_texts = sorted(
        {tuple(sentence.words) for sentence in sentences if sentence.propositions}
    )
    fraction = _HEADS_ONLY_HELD_OUT_FRACTION if heads_only else _HELD_OUT_FRACTION
    max_count = _HEADS_ONLY_MAX_HELD_OUT if heads_only else _MAX_HELD_OUT
    can_split = len(unique_texts) >= _MIN_SENTENCES_TO_SPLIT
    held_out_count = min(round(fraction * len(unique_texts)), max_count) if can_split else 0
    held_out_texts = set(random.Random(0).sample(unique_texts, held_out_count))
    return (
        [sentence for sentence in sentences if tuple(sentence.words) not in held_out_texts],
        [sentence for sentence in sentences if tuple(sentence.words) in held_out_texts],
    )
