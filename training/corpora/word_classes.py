"""Derive the word classes of the event rules from the frame files and MegaVeridicality.

The output is `spacy_srl/propbank/word_classes.json`, and the module beside it defines each class.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

import srsly

from training.command import run_command
from training.corpora.factuality import FACTUALITY_FILES
from training.corpora.frame_files import read_rolesets
from training.corpora.veridicality import ComplementRatings, compute_ratings

# A lowercase name is a VerbNet class without its number, and a capitalized one a FrameNet frame.
_SPEECH_CLASSES = (
    "say tell complain advise confess promise lecture transfer_mesg indicate manner_speaking "
    "inquire Statement Telling Communication_response Commitment Reveal_secret"
)
_ASSERTIVE_CLASSES = "say tell advise confess complain manner_speaking transfer_mesg"
"""The speech classes whose verbs are veridical unless they are rated. *Refute* is in none."""
_BELIEF_CLASSES = "conjecture consider suspect declare deduce wish Opinion Expectation"
_DIRECTIVE_CLASSES = "order urge beg require want long ensure allow let engender seem"
_PREVENTIVE_CLASSES = "forbid refrain avoid neglect reject void Preventing Thwarting"
_INTENSIONAL_CLASSES = (
    f"{_PREVENTIVE_CLASSES} want long wish intend try hunt urge beg order require promise "
    "prosecute Notification_of_charges "
    "Desiring Seeking Request Waiting Expectation Purpose"
)
_IMPLICATIVE_CLASSES = "begin continue complete stop succeed engender compel see"
_INTERROGATIVE_CLASSES = (
    "inquire interrogate comprehend discover conjecture see investigate search assessment care "
    "Deciding Cogitation"
)
_COLLECTIVE_CLASSES = (
    "mix amalgamate shake harmonize separate differ distinguish correspond settle marry meet "
    "battle interact talk chit_chat conspire cooperate exchange correlate relate herd comprise "
    "multiply"
)
_SCALAR_CHANGE_CLASSES = "calibratable_cos caused_calibratable_cos other_cos entity_specific_cos"
_STATIVE_CLASSES = (
    "exist own contain comprise involve seem cost fit register price bill admire marvel amuse "
    "appeal want long wish intend require rely relate correlate differ matter care comprehend "
    "conjecture consider contiguous_location spatial_configuration representation base benefit "
    "risk limit function"
)
_RESULT_NOUN_CLASSES = (
    "butter pocket tape scribble transcribe illustrate image_impression create build performance "
    "patent order future_having instr_communication say advise transfer_mesg indicate dub orphan "
    "captain masquerade characterize declare classify sight peer help caring work conduct act equip"
)
"""Classes whose nouns mostly name a product or a means of the action: *copy*, *report*."""
# MegaVeridicality rates whether the complement happened, from -3 (no) to 3 (yes).
_MIN_VERIDICAL_RATING = 1.55
"""Just under the rating of *said that*."""
_MIN_ENTAILED_RATING = 2.3
_MIN_PRESUPPOSED_RATING = 1.3
_MAX_INTENSIONAL_RATING = 0.3
_MIN_TRANSITIVE_FRACTION = 0.6
_MIN_LINK_CONFIDENCE = 0.8
_MIN_STEM_LENGTH = 3


@dataclass
class _Roleset:
    """The parts of a roleset `element` that determine its classes."""

    element: Element

    def __post_init__(self) -> None:
        self.name = self.element.attrib["id"]
        self.lemma = self.name.rpartition(".")[0]
        links = [*self.element.iter("rolelink"), *self.element.iter("lexlink")]
        self.classes = {
            link.get("class", "").partition("-")[0]
            for link in links
            if float(link.get("confidence", 1)) >= _MIN_LINK_CONFIDENCE
        }
        self.verbnet_classes = {name for name in self.classes if name.islower()} - {"best_guess"}

    def get_aliases(self, part_of_speech: str) -> list[str]:
        """Return the lowercase aliases with the frame files' code `part_of_speech`."""
        return [
            "_".join((alias.text or "").lower().split())
            for alias in self.element.iter("alias")
            if alias.get("pos") == part_of_speech
        ]

    def is_in(self, class_names: str) -> bool:
        """Return whether the roleset links to one of the space-separated `class_names`."""
        return not self.classes.isdisjoint(class_names.split())

    def has_reciprocal_role(self) -> bool:
        """Return whether a role is a second participant in the same action: *conspire with*."""
        return any(
            role.get("f", "").upper() == "COM"
            or any(re.fullmatch("co.agent", link.text or "") for link in role.iter("rolelink"))
            for role in self.element.iter("role")
        )

    def is_transitive(self) -> bool:
        """Return whether most of the examples have an ARG1 that is not a prepositional phrase."""
        themes = [
            example.findtext(".//arg[@type='ARG1']", "") for example in self.element.iter("example")
        ]
        direct_count = sum(
            bool(theme) and not re.match(r"(?i)(at|to|for|with|on|in|of|about|from|over) ", theme)
            for theme in themes
        )
        return direct_count >= _MIN_TRANSITIVE_FRACTION * len(themes)


def _select_by_rating(ratings: dict[str, float], minimum: float) -> set[str]:
    """Return the lemmas whose value in `ratings` is at least `minimum`."""
    return {lemma for lemma, rating in ratings.items() if rating >= minimum}


def _derive_complement_classes(
    verbs: list[_Roleset], ratings: ComplementRatings
) -> dict[str, Iterable[str]]:
    """Return the classes that describe what each of `verbs` implies about its complement."""

    def select_lemmas(class_names: str) -> set[str]:
        return {verb.lemma for verb in verbs if verb.is_in(class_names)}

    clause_ratings, infinitive_ratings = ratings["that", False], ratings["to", False]
    speech, belief = select_lemmas(_SPEECH_CLASSES), select_lemmas(_BELIEF_CLASSES)
    assertive = select_lemmas(_ASSERTIVE_CLASSES) - select_lemmas(_DIRECTIVE_CLASSES)
    directive = select_lemmas(_DIRECTIVE_CLASSES) - speech - belief
    veridical = _select_by_rating(clause_ratings, _MIN_VERIDICAL_RATING)
    entailing = _select_by_rating(clause_ratings, _MIN_ENTAILED_RATING)
    unrealized = {
        lemma
        for complementizer in ("that", "for")
        for lemma, rating in ratings[complementizer, False].items()
        if rating <= _MAX_INTENSIONAL_RATING
    }
    unentailed = infinitive_ratings.keys() - _select_by_rating(
        infinitive_ratings, _MIN_VERIDICAL_RATING
    )
    implicative = (
        select_lemmas(_IMPLICATIVE_CLASSES) - select_lemmas(_PREVENTIVE_CLASSES) - unentailed
    )
    return {
        "speech": speech,
        "belief": belief - speech,
        "directive": directive,
        "reporting": (speech | belief | clause_ratings.keys()) - directive,
        "veridical": veridical | (assertive - belief - clause_ratings.keys()),
        "factive": entailing & _select_by_rating(ratings["that", True], _MIN_PRESUPPOSED_RATING),
        "implicative": implicative | _select_by_rating(infinitive_ratings, _MIN_ENTAILED_RATING),
        "interrogative": (select_lemmas(_INTERROGATIVE_CLASSES) - speech)
        | select_lemmas("inquire"),
        "intensional": [
            verb.name
            for verb in verbs
            if verb.is_in(_INTENSIONAL_CLASSES) or verb.lemma in unrealized - veridical
        ],
    }


def _derive_noun_classes(verbs: list[_Roleset]) -> dict[str, Iterable[str]]:
    """Classify the rolesets of `verbs` by whether their nouns name an action."""
    actions, ambiguous = [], []
    other_classes = {*_STATIVE_CLASSES.split(), *_RESULT_NOUN_CLASSES.split()}
    for verb in verbs:
        action_classes = verb.verbnet_classes - other_classes
        if len(action_classes) * 2 > len(verb.verbnet_classes):
            actions.append(verb.name)
        elif action_classes or not verb.verbnet_classes:
            ambiguous.append(verb.name)
    return {"action": actions, "possible_action": ambiguous}


def _derive_idioms(rolesets: list[_Roleset], verbs: set[str]) -> set[str]:
    """Return the multiword expressions that start with one of `verbs`: *take_place*.

    A light verb alias is one if its noun is not a form of the roleset's verb: *take_part* belongs
    to *partake*, and not to the verb *part*.
    """
    idioms = set()
    for roleset in rolesets:
        idioms.update([roleset.lemma, *roleset.get_aliases("m")])
        for alias in roleset.get_aliases("l"):
            noun = alias.rpartition("_")[2]
            has_other_stem = not roleset.lemma.startswith(noun[:_MIN_STEM_LENGTH])
            if noun != roleset.lemma and (has_other_stem or noun in verbs):
                idioms.add(alias)
    return {idiom for idiom in idioms if "_" in idiom and idiom.partition("_")[0] in verbs}


def derive_word_classes(frames: Path, factuality: Path, output: Path) -> None:
    """Write the classes from the corpus directories FRAMES and FACTUALITY to the file OUTPUT."""
    rolesets = list(map(_Roleset, read_rolesets(frames, Counter())))
    verbs = [roleset for roleset in rolesets if roleset.get_aliases("v")]
    verb_aliases = {alias for verb in verbs for alias in verb.get_aliases("v")}
    speech = {verb.lemma for verb in verbs if verb.is_in(_SPEECH_CLASSES)}
    records = srsly.read_jsonl(factuality / "glue_data" / FACTUALITY_FILES["veridicality"])
    templates = ((record["text"], record["targets"][0]["label"]) for record in records)
    ratings = compute_ratings(templates, verb_aliases, speech)
    classes = (
        _derive_complement_classes(verbs, ratings)
        | _derive_noun_classes(verbs)
        | {
            "collective": [
                verb.name
                for verb in verbs
                if verb.is_in(_COLLECTIVE_CLASSES) or verb.has_reciprocal_role()
            ],
            "scalar_change": [verb.lemma for verb in verbs if verb.is_in(_SCALAR_CHANGE_CLASSES)],
            "intransitive": [verb.name for verb in verbs if not verb.is_transitive()],
            "idioms": _derive_idioms(rolesets, verb_aliases),
            "light_have_nouns": [
                alias.rpartition("_")[2]
                for roleset in rolesets
                for alias in roleset.get_aliases("l")
                if alias.startswith("have_")
            ],
        }
    )
    entries = {name: " ".join(sorted(set(words))) for name, words in classes.items()}
    output.write_text(json.dumps(entries, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    run_command(derive_word_classes)
