"""Oversampling of the constructions and rolesets that the teacher's labels show to be rare."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from spacy_srl.learning.data.batch_sampler import WeightedDataset
from spacy_srl.learning.data.examples import LabelVocabulary, TrainingExample
from spacy_srl.propbank.lexicon import Lexicon
from spacy_srl.propbank.word_classes import FACTIVE_PREDICATES, IMPLICATIVE_PREDICATES
from training.distillation.soft_frames import SoftFrame, build_frames, get_tags

_MAX_EPOCHS = 16
_MIN_ROLESET_PROBABILITY = 0.75
_EXAMPLES_PER_ROLESET = 6
_COMPLEMENT_VERBS = FACTIVE_PREDICATES | IMPLICATIVE_PREDICATES


def build_oversampled_datasets(
    examples_by_name: Mapping[str, Sequence[TrainingExample]], sample_count: int
) -> list[WeightedDataset]:
    """Return a dataset for each name, from which about `sample_count` examples are drawn."""
    print("Oversampled:", {name: len(examples) for name, examples in examples_by_name.items()})
    return [
        WeightedDataset(name, examples, min(sample_count / len(examples), _MAX_EPOCHS))
        for name, examples in examples_by_name.items()
        if examples
    ]


def _iter_constructions(frame: SoftFrame, tags: Sequence[str]) -> Iterator[str]:
    """Yield the names of the often mislabeled constructions that `frame` has."""
    index, arguments, subject = frame.word_index, frame.arguments, frame.find_subject()
    starts = {argument.role: argument.start for argument in arguments}
    is_noun, has_light_verb = tags[index].startswith("NN"), "ARGM-LVB" in starts
    if subject and starts.get("ARGM-MNR", index) < subject.start:
        yield "manner before the subject"
    if has_light_verb and starts.get("ARGM-LOC", 0) > starts["ARGM-LVB"] > index:
        yield "location after a passive light verb"
    if "ARG4" in starts and ("ARG2" in starts or "ARG3" in starts):
        yield "change of value"
    if frame.roleset.partition(".")[0] in _COMPLEMENT_VERBS and any(
        argument.start > index and tags[argument.start] in ("TO", "VBG", "IN")
        for argument in arguments
        if argument.role == "ARG1" and not is_noun
    ):
        yield "implicative or factive verb"
    if subject is None:
        return
    is_under_verb = any(tag.startswith("VB") for tag in tags[subject.end : index])
    if subject.role == "ARG0" and is_under_verb and is_noun and not has_light_verb:
        yield "subject of a noun"
    elif subject.role == "ARG0" and is_under_verb and tags[index - 1 : index + 1] == ["IN", "VBG"]:
        yield "subject of a gerund"
    elif subject.role == "ARG0" and tags[subject.end : index] == ["TO"]:
        yield "subject of an infinitive"
    elif subject.role == "ARG1" and is_noun and tags[subject.end - 1 : index] == ["NNP"]:
        yield "name before a noun"


def _balance_rolesets(examples: Sequence[TrainingExample]) -> list[TrainingExample]:
    """Return up to `_EXAMPLES_PER_ROLESET` of `examples` for each confidently labeled roleset."""
    indices_by_roleset = defaultdict[int, list[int]](list)
    for index in random.Random(0).sample(range(len(examples)), len(examples)):
        for _, roleset_id, _, probability, _ in examples[index].predicates.tolist():
            indices = indices_by_roleset[roleset_id]
            if probability > _MIN_ROLESET_PROBABILITY and len(indices) < _EXAMPLES_PER_ROLESET:
                indices.append(index)
    return [examples[index] for index in sorted(set().union(*indices_by_roleset.values()))]


def oversample_constructions(
    examples: Sequence[TrainingExample],
    labels: LabelVocabulary,
    lexicon: Lexicon,
    sample_count: int,
) -> list[WeightedDataset]:
    """Return a dataset of `examples` for each construction, and one with balanced rolesets."""
    examples_by_name = defaultdict[str, list[TrainingExample]](list)
    for example in examples:
        tags, frames = get_tags(example, labels), build_frames(example, labels, lexicon).values()
        for name in sorted({name for frame in frames for name in _iter_constructions(frame, tags)}):
            examples_by_name[name].append(example)
    balanced = WeightedDataset("balanced rolesets", _balance_rolesets(examples), 1)
    return [*build_oversampled_datasets(examples_by_name, sample_count), balanced]
