"""Rule-based correction of the systematic errors that a teacher learns from the corpora."""

from collections.abc import Sequence

from spacy_srl.learning.data.batch_sampler import WeightedDataset
from spacy_srl.learning.data.examples import LabelVocabulary
from spacy_srl.propbank.lexicon import Lexicon
from training.corpora.veridicality import ComplementRatings
from training.distillation.factuality_rules import correct_factuality
from training.distillation.implicit_subjects import add_implicit_subjects
from training.distillation.oversampling import build_oversampled_datasets


def correct_labels(
    datasets: Sequence[WeightedDataset],
    labels: LabelVocabulary,
    lexicon: Lexicon,
    ratings: ComplementRatings,
    sample_count: int,
) -> list[WeightedDataset]:
    """Return the corrected `datasets`, followed by one dataset for each rule that changed a label.

    Some rules rarely apply, so each rule's examples are sampled about `sample_count` more times
    in total.
    """
    original_examples = [example for dataset in datasets for example in dataset.examples]
    datasets = [
        dataset._replace(
            examples=[
                add_implicit_subjects(example, labels, lexicon) for example in dataset.examples
            ]
        )
        for dataset in datasets
    ]
    examples = [example for dataset in datasets for example in dataset.examples]
    subject_corrections = [
        example
        for example, original in zip(examples, original_examples, strict=True)
        if example is not original
    ]
    corrections = {
        "an unspoken subject": subject_corrections,
        **correct_factuality(examples, labels, ratings),
    }
    return [*datasets, *build_oversampled_datasets(corrections, sample_count)]
