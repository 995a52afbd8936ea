"""Lexical selection of the sentences that are most worth a teacher's time.

They have a construction that the model often mislabels, a verb that decides whether its complement
happened, or an ambiguous predicate that the sentences so far lack.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from spacy_srl.propbank.lexicon import load_default_lexicon
from spacy_srl.propbank.word_classes import FACTIVE_PREDICATES, IMPLICATIVE_PREDICATES
from spacy_srl.syntax.function_words import NEGATIVE_ADVERBS
from spacy_srl.syntax.morphology import generate_lemma_candidates
from training.distillation.factuality_rules import has_rare_cue

_NON_YEAR_NUMBER = r"(?!(19|20)\d\d\b)\d"
_CONSTRUCTION_PATTERNS = {
    name: re.compile(pattern)
    for name, pattern in {
        "a gerund": r"\b(?i:after|before|despite|since|upon|when|while|without) (\w+ly )?"
        r"[a-z]{2,}ing\b",
        "a change of value": r"\b(rose|fell|grew|cut|(increas|decreas|declin|dropp|jump|climb|rais"
        rf"|reduc|lower)ed)\b.* (from|to) (\S+ ){{0,5}}{_NON_YEAR_NUMBER}",
        "an initial adverb": r"^(Very |Quite |More )?\w+(ful|ous|less|ck|ow|et|ft|ent|ed)ly ,",
        "an initial manner phrase": r"^(With|Without|Like|Through|In an?) ([a-z]+ ){1,4},",
        "a passive light verb": r"\b(is|are|was|were|been|be) (\w+ly )?(made|taken|given|done) "
        r"(in|at|on|near|inside|outside) ",
        "an infinitive after a noun": r"\b(is|was|as) an? ([a-z]+ ){1,2}to [a-z]+ (an?|the) ",
        "a name before a noun": r"\bthe [A-Z][a-z]+ (?!govern)[a-z]+([st]ion|ment|over|out) ",
    }.items()
}
_COMPLEMENT_VERBS = FACTIVE_PREDICATES | IMPLICATIVE_PREDICATES
_SENTENCES_PER_CONSTRUCTION = 400
_SENTENCES_PER_COMPLEMENT = 8
_SENTENCES_PER_ROLESET = 2


@cache
def _find_complement_verb(word: str) -> str | None:
    """Return the factive or implicative verb of which `word` is a form, or None."""
    return next(filter(_COMPLEMENT_VERBS.__contains__, generate_lemma_candidates(word)), None)


def _iter_quotas(words: Sequence[str]) -> Iterator[tuple[object, int]]:
    """Yield a key for each feature of the sentence `words`, with its number of sentences."""
    text, lexicon = " ".join(words), load_default_lexicon()
    for name, pattern in _CONSTRUCTION_PATTERNS.items():
        if pattern.search(text):
            yield name, _SENTENCES_PER_CONSTRUCTION
    if has_rare_cue(words):
        yield "a rare negation", _SENTENCES_PER_CONSTRUCTION
    for index, word in enumerate(words):
        if word.islower() and len(senses := lexicon.find_senses(words, index)) > 1:
            yield from ((sense.roleset_id, _SENTENCES_PER_ROLESET) for sense in senses)
        if word in ("to", "that") and index and (verb := _find_complement_verb(words[index - 1])):
            is_negated = not NEGATIVE_ADVERBS.isdisjoint(words[max(index - 4, 0) : index])
            yield (verb, word, is_negated), _SENTENCES_PER_COMPLEMENT


class HardExampleMiner:
    """Counts the features of the sentences that it selects, so that no feature dominates."""

    def __init__(self) -> None:
        self._sentence_counts = Counter[object]()

    def select_sentence(self, words: Sequence[str], *, is_required: bool) -> bool:
        """Count `words` and return True if `is_required`, or if a feature is below its quota."""
        quotas, counts = dict(_iter_quotas(words)), self._sentence_counts
        is_selected = is_required or any(counts[key] < quota for key, quota in quotas.items())
        if is_selected:
            counts.update(quotas.keys())
        return is_selected
