"""Features for predicate detection and sense disambiguation. The papers assume gold predicates.

The keys of the feature tables are stored names: they are hashed into trained models' weights.
"""

from typing import NamedTuple

from spacy_srl.ml.linear.context import PredicateContext, SentenceContext
from spacy_srl.ml.linear.hashed_classifier import Features, FeatureSet
from spacy_srl.propbank.lexicon import Sense


class WordContext(NamedTuple):
    """A word that may be a predicate."""

    sentence: SentenceContext
    word_index: int


class SenseCandidate(NamedTuple):
    """A predicate with one of its possible rolesets."""

    sentence: SentenceContext
    word_index: int
    predicate: PredicateContext
    sense: Sense


type _Context = WordContext | SenseCandidate


def get_word(context: _Context) -> str:
    return context.sentence.words[context.word_index]


def get_tag(context: _Context) -> str:
    return context.sentence.tags[context.word_index]


def get_previous_word(context: _Context) -> str:
    return context.sentence.words[context.word_index - 1]


def get_next_word(context: _Context) -> str:
    return context.sentence.words[context.word_index + 1]


def get_previous_tag(context: _Context) -> str:
    return context.sentence.tags[context.word_index - 1]


def get_next_tag(context: _Context) -> str:
    return context.sentence.tags[context.word_index + 1]


def get_pos_bits(context: _Context) -> str:
    """Return the parts of speech in which the word has a roleset."""
    return str(context.sentence.lexicon.get_pos_bits(get_word(context)))


def get_prefix(context: _Context) -> str:
    return get_word(context)[:6]


def get_suffix(context: _Context) -> str:
    return get_word(context)[-3:]


def get_next_verb_tag(context: _Context) -> str:
    """Return the next tag after any adverbs or subject. A verb there indicates an auxiliary."""
    for tag in context.sentence.tags[context.word_index + 1 : context.word_index + 6]:
        if not tag.startswith(("RB", "PRP", "DT", "NN")):
            return tag
    return ""


def get_parent_pattern(context: _Context) -> str:
    """Return the labels of the parent and the right sibling, and whether any sibling is a VP."""
    leaf = context.sentence.nodes.leaves[context.word_index]
    siblings = leaf.parent.children if leaf.parent else []
    next_label = next((node.label for node in siblings if node.start == leaf.end), "")
    has_verb_phrase = any(node.label == "VP" for node in siblings)
    return f"{leaf.parent and leaf.parent.label} {next_label} {has_verb_phrase}"


def get_roleset(candidate: SenseCandidate) -> str:
    return candidate.sentence.lexicon.rolesets[candidate.sense.roleset_id]


def get_sense_number(candidate: SenseCandidate) -> str:
    return get_roleset(candidate).rpartition(".")[2]


def get_match_type(candidate: SenseCandidate) -> str:
    return str(candidate.sense.match_type)


def get_particle_tag(candidate: SenseCandidate) -> str:
    """Return the tag of a phrasal verb's particle, and its distance from the verb."""
    if not candidate.sense.particles:
        return ""
    sentence, word_index = candidate.sentence, candidate.word_index
    particle_index = sentence.words.index(candidate.sense.particles[0], word_index + 1)
    return f"{sentence.tags[particle_index]} {min(particle_index - word_index, 4)}"


def get_voice(candidate: SenseCandidate) -> str:
    return candidate.predicate.voice


def get_following_chunks(candidate: SenseCandidate) -> str:
    chunk_index = candidate.sentence.chunk_indices[candidate.word_index]
    return "-".join(candidate.sentence.chunk_labels[chunk_index + 1 : chunk_index + 3])


def _find_nearest_chunk_word(candidate: SenseCandidate, label: str, *, forward: bool) -> str:
    """Return the last word of the nearest chunk with `label`, within three chunks."""
    sentence = candidate.sentence
    index = sentence.chunk_indices[candidate.word_index]
    chunks = sentence.chunks[index + 1 : index + 4] if forward else sentence.chunks[:index][:-4:-1]
    return next((sentence.words[chunk.end - 1] for chunk in chunks if chunk.label == label), "")


def get_noun_after(candidate: SenseCandidate) -> str:
    return _find_nearest_chunk_word(candidate, "NP", forward=True)


def get_noun_before(candidate: SenseCandidate) -> str:
    return _find_nearest_chunk_word(candidate, "NP", forward=False)


def get_preposition(candidate: SenseCandidate) -> str:
    return _find_nearest_chunk_word(candidate, "PP", forward=True)


def get_object_pos_bits(candidate: SenseCandidate) -> str:
    """Return the object's parts of speech as a predicate. A light verb's object is a predicate."""
    return str(candidate.sentence.lexicon.get_pos_bits(get_noun_after(candidate)))


_WORD_FEATURES: Features[_Context] = {
    "word": get_word,
    "tag": get_tag,
    "previous_word": get_previous_word,
    "next_word": get_next_word,
    "previous_tag": get_previous_tag,
    "next_tag": get_next_tag,
    "next_verb": get_next_verb_tag,
    "parent": get_parent_pattern,
}
DETECTOR_FEATURES: FeatureSet[WordContext] = FeatureSet(
    {**_WORD_FEATURES, "aliases": get_pos_bits, "stem": get_prefix, "ending": get_suffix},
    (
        "word tag",
        "aliases tag",
        "word next_verb",
        "word parent",
        "word next_word",
        "word previous_word",
        "aliases tag parent",
        "tag next_verb",
        "aliases tag next_word",
        "stem tag",
    ),
)
_SENSE_CONTEXT_FEATURES: Features[SenseCandidate] = {
    **_WORD_FEATURES,
    "voice": get_voice,
    "following_chunks": get_following_chunks,
    "noun_after": get_noun_after,
    "noun_before": get_noun_before,
    "preposition": get_preposition,
    "object_aliases": get_object_pos_bits,
}
SENSE_FEATURES: FeatureSet[SenseCandidate] = FeatureSet(
    {
        "roleset": get_roleset,
        "sense_number": get_sense_number,
        "match": get_match_type,
        "particle_tag": get_particle_tag,
        **_SENSE_CONTEXT_FEATURES,
    },
    (
        "match tag",
        "sense_number match",
        "match particle_tag",
        "roleset particle_tag",
        "sense_number object_aliases",
        *(f"roleset {name}" for name in _SENSE_CONTEXT_FEATURES),
    ),
)
