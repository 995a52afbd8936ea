"""Classes of predicates, derived from PropBank's frame files and from MegaVeridicality.

`python -m training.corpora.word_classes` generates `word_classes.json`. A set named `_PREDICATES`
contains the lemmas of rolesets, and one named `_ROLESETS` contains whole rolesets.
"""

from pathlib import Path

import srsly

from spacy_srl.syntax.function_words import build_word_set

_CLASSES = {
    name: build_word_set(words)
    for name, words in srsly.read_json(Path(__file__).with_suffix(".json")).items()
}

SPEECH_PREDICATES = _CLASSES["speech"]
"""Predicates of communication: *say*, *warn*, *reply*."""
BELIEF_PREDICATES = _CLASSES["belief"]
"""Predicates of opinion: *think*, *suspect*, *assume*."""
DIRECTIVE_PREDICATES = _CLASSES["directive"]
"""Predicates that demand, permit or cause their complement: *require that*, *ensure that*."""
REPORTING_PREDICATES = _CLASSES["reporting"]
"""Predicates that attribute a finite complement to a source: *said*, *knew* or *regretted that*."""
VERIDICAL_PREDICATES = _CLASSES["veridical"]
"""Predicates that present a finite complement as true: *said that*, but not *claimed that*."""
FACTIVE_PREDICATES = _CLASSES["factive"]
"""Predicates that present a finite complement as true even if negated: *did not realize that*."""
IMPLICATIVE_PREDICATES = _CLASSES["implicative"]
"""Predicates that entail a non-finite complement: *managed to*, *forced them to*, *kept*."""
INTERROGATIVE_PREDICATES = _CLASSES["interrogative"]
"""Predicates after which *if* means *whether*: *asked if*, *checked if*."""
SCALAR_CHANGE_PREDICATES = _CLASSES["scalar_change"]
"""Predicates whose agentless noun names a change that its theme undergoes: *growth in sales*."""
INTENSIONAL_ROLESETS = _CLASSES["intensional"]
"""Rolesets whose object need not exist or happen: *seeks a merger*, *prevented an attack*."""
COLLECTIVE_ROLESETS = _CLASSES["collective"]
"""Rolesets that hold of a coordination but not of each conjunct: *Ann and Tom conspired*."""
INTRANSITIVE_ROLESETS = _CLASSES["intransitive"]
"""Rolesets that often have no direct object: *smile*, *listen*."""
ACTION_ROLESETS = _CLASSES["action"]
"""Rolesets that VerbNet classes as actions, so that their nouns name events: *sale*, *attack*."""
POSSIBLE_ACTION_ROLESETS = _CLASSES["possible_action"]
"""Rolesets of verbs that VerbNet lacks or classes both as actions and otherwise: *veto*."""
IDIOMS = _CLASSES["idioms"]
"""Expressions that start with a verb, with "_" between their lemmas: *take_place*, *give_up*."""
LIGHT_HAVE_NOUNS = _CLASSES["light_have_nouns"]
"""Nouns with which *have* is a light verb: *have an effect*, but not *have applications*."""
