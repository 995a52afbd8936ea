"""Syntactic rules that correct a teacher's factuality labels where the human judgments fail.

The judgments cover no copulas, nouns or adjectives. They are also inconsistent under negation: two
in five say that the *go* of *did not go* happened. Denials are too rare in them to be learned.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import spacy
from spacy.tokens import Doc
from tqdm import tqdm

from spacy_srl import Event
from spacy_srl.learning.data.examples import LabelVocabulary, TrainingExample
from spacy_srl.syntax import function_words
from spacy_srl.syntax.function_words import build_word_set
from spacy_srl.syntax.morphology import generate_lemma_candidates
from training.corpora.veridicality import ComplementRatings
from training.distillation.negated_governors import find_complement_bounds

_MAX_NONFACTUAL_SCORE = 0.15
"""The maximum factuality of an event that the text negates, denies or only asks about."""
_MIN_OVERSAMPLED_CHANGE = 0.2
_DENIAL_VERBS = build_word_set("deny dispute doubt refute")
_REFUSAL_VERBS = build_word_set(
    "avoid decline fail forget neglect omit pretend prevent refrain refuse"
)
"""Verbs that imply that their complement does not happen."""
_RARE_CUES = _DENIAL_VERBS | build_word_set("forget neglect neither nobody pretend refuse")
_CUES = (
    function_words.NEGATIVE_ADVERBS
    | function_words.NEGATIVE_QUANTIFIERS
    | _DENIAL_VERBS
    | _REFUSAL_VERBS
    | {"without", "?"}
)


class Correction(NamedTuple):
    """The bounds that the rule `reason` puts on the factuality of a word of `example`."""

    example: TrainingExample
    word_index: int
    reason: str
    minimum: float
    maximum: float


@cache
def _find_cues(word: str) -> frozenset[str]:
    """Return the cues of which `word` is a form."""
    return _CUES.intersection([word.lower(), *generate_lemma_candidates(word.lower())])


def has_rare_cue(words: Sequence[str]) -> bool:
    """Return whether `words` has a cue that is so rare that sampling should never omit it."""
    return any(_find_cues(word) & _RARE_CUES for word in words)


def _classify_negation(event: Event) -> str:
    """Name the construction that negates `event`, such as the subject of "No bus came"."""
    if event.frame.negation:
        return "not, after be" if event.lemma == "be" else "not"
    first_word = event.subject.span[0].lower_ if event.subject else ""
    if first_word in function_words.NEGATIVE_QUANTIFIERS:
        return "no, in the subject" if first_word == "no" else "another negative subject"
    return "another negation"


def _is_complement(event: Event, governor: Event) -> bool:
    """Return whether the predicate of `event` is inside the ARG1 or ARG2 of `governor`."""
    token_index = event.frame.predicate.i
    return any(
        argument.span.start <= token_index < argument.span.end
        for argument in governor.frame.arguments
        if argument.role.endswith(("ARG1", "ARG2"))
    )


def _classify_governor(event: Event, governor: Event) -> str | None:
    """Name the way in which `governor` makes `event` nonfactual, or return None.

    "Ivo denies that he took it" is a denial, and "Ivo forgot to lock it" is a refusal. "Ivo forgot
    that he locked it" is neither.
    """
    if governor.negated or event.frame.kind != "verb" or not _is_complement(event, governor):
        return None
    if governor.lemma in _DENIAL_VERBS and (event.source or event.status == "embedded"):
        return "a denial"
    verb = event.frame.predicate
    is_factive = governor.lemma == "forget" and verb.doc[verb.i - 1].lower_ != "to"
    is_refused = governor.lemma in _REFUSAL_VERBS and event.status == "embedded" and not is_factive
    return "a refusal" if is_refused else None


def _find_nonfactual_reason(event: Event) -> str | None:
    """Name the negation, governor or polar question that makes `event` nonfactual, if any."""
    if event.negated:
        return _classify_negation(event)
    if event.parent:
        return _classify_governor(event, event.parent)
    starts_with_auxiliary = event.frame.sentence[0].lower_ in function_words.AUXILIARIES
    return "a question" if event.status == "question" and starts_with_auxiliary else None


def _find_bounds(event: Event, ratings: ComplementRatings) -> tuple[str, float, float] | None:
    """Return the name of the rule that applies to `event`, and its bounds on the factuality."""
    if reason := _find_nonfactual_reason(event):
        return reason, 0, _MAX_NONFACTUAL_SCORE
    if (governor := event.parent) and governor.negated and _is_complement(event, governor):
        return find_complement_bounds(event, governor, ratings)
    return None


def iter_corrections(
    examples: Sequence[TrainingExample], ratings: ComplementRatings
) -> Iterator[Correction]:
    """Yield a correction for each event of `examples` to which a rule applies.

    The rules are applied to the frames that the bundled model predicts.
    """
    nlp = spacy.blank("en")
    nlp.add_pipe("srl")
    candidates = [example for example in examples if any(map(_find_cues, example.words))]
    docs = nlp.pipe(
        Doc(nlp.vocab, list(words), sent_starts=[index == 0 for index in range(len(words))])
        for words, *_ in tqdm(candidates, "reading negations", mininterval=5)
    )
    for example, doc in zip(candidates, docs, strict=True):
        for event in doc._.srl_events:
            if bounds := _find_bounds(event, ratings):
                light_verb = event.frame.get("ARGM-LVB")
                token = light_verb.span[0] if light_verb else event.frame.predicate
                yield Correction(example, token.i, *bounds)


def _find_initial_adjective(
    example: TrainingExample, labels: LabelVocabulary, start: int, end: int
) -> int | None:
    """Return the index of an adjective that follows only adverbs: *red* in "very red in places"."""
    for word_index in range(start, end) if example.has_tree else ():
        tag = labels.tags[example.tag_ids[word_index]]
        if not tag.startswith("RB"):
            return word_index if tag.startswith("JJ") else None
    return None


def _propagate_verb_factuality(example: TrainingExample, labels: LabelVocabulary) -> None:
    """Copy factuality from light verbs to their nouns, and from copulas to their adjectives.

    Examples: "will take a walk", "will be very cold".
    """
    predicate_word_indices = example.predicates["word_index"].tolist()
    likely_arguments = example.arguments[example.arguments["probability"] > 0.5]
    for predicate_index, start, end, role_id, _ in likely_arguments.tolist():
        word_index, role = predicate_word_indices[predicate_index], labels.roles[role_id]
        if role == "ARGM-LVB":
            example.factuality[word_index] = example.factuality[start]
        elif role == "ARG2" and "be" in generate_lemma_candidates(
            example.words[word_index].lower()
        ):
            adjective_index = _find_initial_adjective(example, labels, start, end)
            if adjective_index in predicate_word_indices:
                example.factuality[adjective_index] = example.factuality[word_index]


def correct_factuality(
    examples: Sequence[TrainingExample], labels: LabelVocabulary, ratings: ComplementRatings
) -> dict[str, list[TrainingExample]]:
    """Correct the factuality of `examples` in place. Return those that changed much, by rule."""
    changed_examples = defaultdict(list)
    for example, word_index, reason, minimum, maximum in iter_corrections(examples, ratings):
        score = example.factuality[word_index]
        example.factuality[word_index] = corrected = np.clip(score, minimum, maximum)
        if abs(corrected - score) > _MIN_OVERSAMPLED_CHANGE:
            changed_examples[reason].append(example)
    for example in examples:
        _propagate_verb_factuality(example, labels)
    return changed_examples
