"""The end of the inference stage, which builds a proposition from each predicate's arguments."""

from collections.abc import Sequence

from spacy_srl.core.batch import Batch, Calibration
from spacy_srl.core.probabilities import calibrate_probability
from spacy_srl.core.propositions import LabeledSpan, Proposition
from spacy_srl.propbank.lexicon import Lexicon


def add_propositions(
    batch: Batch,
    arguments_per_predicate: Sequence[list[LabeledSpan]],
    lexicon: Lexicon,
    calibration: Calibration,
) -> Batch:
    """Return `batch` with the propositions built from `arguments_per_predicate`.

    `calibration` applies only if the candidates do not carry their classifier's calibration.
    """
    if batch.candidates.calibration is not None:
        calibration = batch.candidates.calibration
    propositions: list[list[Proposition]] = [[] for _ in batch.words.sentences]
    for (sentence_index, word_index), arguments, kind, score, roleset, happened in zip(
        batch.get_predicate_positions(), arguments_per_predicate, *batch.predicates[2:], strict=True
    ):
        if calibration:
            arguments = [
                LabeledSpan(start, end, role, calibrate_probability(probability, *calibration))
                for start, end, role, probability in arguments
            ]
        proposition = Proposition(word_index, roleset, kind, arguments, [], score, happened)
        if "_" in roleset:
            words = batch.words.sentences[sentence_index]
            proposition.particles = _find_particles(words, proposition, lexicon)
        propositions[sentence_index].append(proposition)
    return batch._replace(propositions=propositions)


def _find_particles(words: Sequence[str], proposition: Proposition, lexicon: Lexicon) -> list[int]:
    """Return the indices in `words` of a phrasal roleset's particles, outside every argument."""
    roleset_id = lexicon.roleset_ids.get(proposition.roleset)
    senses = lexicon.find_senses(words, proposition.predicate_index)
    remaining_particles = next(
        (list(sense.particles) for sense in senses if sense.roleset_id == roleset_id), []
    )
    particle_indices = []
    for word_index in range(proposition.predicate_index + 1, len(words)):
        if (
            remaining_particles
            and words[word_index].lower() == remaining_particles[0]
            and not any(span.start <= word_index < span.end for span in proposition.arguments)
        ):
            particle_indices.append(word_index)
            del remaining_particles[0]
    return particle_indices
