"""Bounds on the factuality of a negated verb's complement, from MegaVeridicality's ratings.

It Happened has few such complements, and MegaVeridicality's templates alone do not train a network
to separate the *sell* of *did not manage to sell* from that of *did not hesitate to sell*.
"""

from pathlib import Path

from spacy_srl import Event
from spacy_srl.learning.data.factuality import read_factuality_sentences
from spacy_srl.propbank.lexicon import load_default_lexicon
from spacy_srl.propbank.word_classes import SPEECH_PREDICATES
from training.corpora.veridicality import ComplementRatings, compute_ratings

_MIN_ENTAILED_RATING = 0.85
_MAX_UNENTAILED_RATINGS = {"to": 0.3, "that": 0.55}
"""The bound for "to" excludes neutral verbs: *did not want to* already gets a low score."""


def read_ratings(corpus_directory: Path) -> ComplementRatings:
    """Return the ratings of the converted templates in `corpus_directory`."""
    sentences = read_factuality_sentences(corpus_directory / "veridicality.jsonl")
    templates = ((" ".join(sentence.words), sentence.events[0][1]) for sentence in sentences)
    lemmas = {roleset.rpartition(".")[0] for roleset in load_default_lexicon().rolesets}
    return compute_ratings(templates, lemmas, SPEECH_PREDICATES)


def _find_complementizer(event: Event, governor: Event) -> str | None:
    """Return "to" or "that" if `event` is the verb of such a complement of `governor`."""
    verb, governor_index = event.frame.predicate, governor.frame.predicate.i
    if verb.i == governor_index + 2 and verb.nbor(-1).lower_ == "to":
        return "to"
    # In "does not know if it came", the complement is a question.
    has_that = verb.i > governor_index and verb.doc[governor_index + 1].lower_ == "that"
    return "that" if has_that and event.status == "reported" else None


def find_complement_bounds(
    event: Event, governor: Event, ratings: ComplementRatings
) -> tuple[str, float, float] | None:
    """Return the name of the construction, and the minimum and maximum factuality of `event`.

    `event` is a complement of the negated `governor`. Return None if that implies nothing.
    """
    is_plain = governor.status in ("asserted", "reported") and not (governor.modal or event.modal)
    complementizer = _find_complementizer(event, governor)
    if not is_plain or event.condition or complementizer is None:
        return None
    rating = ratings.get((complementizer, True), {}).get(governor.lemma)
    if rating is None:
        return None
    if rating >= _MIN_ENTAILED_RATING:
        return f"entailed, after not and {complementizer}", rating, 1
    if rating <= _MAX_UNENTAILED_RATINGS[complementizer]:
        return f"not entailed, after not and {complementizer}", 0, rating
    return None
