"""Rules that split a distributive coordination into one extraction for each conjunct."""

from collections.abc import Sequence

from spacy_srl.events.mention import EventMention
from spacy_srl.events.plurality import is_plural
from spacy_srl.openie.extraction import Extraction, TupleField
from spacy_srl.openie.field_conjuncts import find_field_conjuncts, split_field
from spacy_srl.openie.word_lists import (
    COLLECTIVE_MARKERS,
    JOINT_PREDICATES,
    NEGATIVE_PREDICATES,
    PART_WHOLE_PREDICATES,
)
from spacy_srl.propbank.lexicon import load_default_lexicon
from spacy_srl.propbank.word_classes import COLLECTIVE_ROLESETS
from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.content_words import COPULAS
from spacy_srl.syntax.parsed_sentence import ParsedSentence

_NON_DISTRIBUTIVE_WORDS = (
    COLLECTIVE_MARKERS
    | function_words.PROVISO_WORDS
    | function_words.DISJUNCTION_WORDS
    | {"but", "only"}
)
_PARTNER_ROLE_NAMES = ("co-agent", "co-patient", "co-theme", "companion")


def _is_collective(syntax: ParsedSentence, verb: EventMention) -> bool:
    """Return whether `verb` relates conjuncts to each other, because it names no other party.

    *Ann and Tom conspired* and *She mixed oil and water* do. *Ann and Tom conspired with Joe* and
    *Ann and Tom met Joe* do not.
    """
    return verb.roleset in COLLECTIVE_ROLESETS and not any(
        argument.start > verb.word_index
        and (argument.name in _PARTNER_ROLE_NAMES or syntax.words[argument.start] == "with")
        for argument in verb.arguments
        if not argument.is_modifier
    )


def _has_collective_object(syntax: ParsedSentence, verb: EventMention) -> bool:
    """Return whether `verb` holds only of its whole object: *mixes A and B*."""
    lexicon = load_default_lexicon()
    return _is_collective(syntax, verb) and any(
        lexicon.get_role_name(verb.roleset, role) in ("co-patient", "co-theme")
        for role in ("ARG1", "ARG2", "ARG3")
    )


def _distributes_over_subject(
    syntax: ParsedSentence, verbs: Sequence[EventMention], extraction: Extraction
) -> bool:
    """Return whether `extraction` holds for each conjunct of its subject.

    It does not in *A and B are friends*, *A and B own 60%* or, for one name, *A and B is a firm*.
    """
    if not allows_split(syntax, extraction.get_word_indices()):
        return False
    core_codes = {
        syntax.pos_codes[index]
        for field in extraction.arguments
        if field.is_core
        for index in field.word_indices
    }
    if not core_codes.isdisjoint(pos.QUANTITIES) or any(
        _is_collective(syntax, verb) for verb in verbs
    ):
        return False
    is_singular = syntax.words[extraction.relation.word_indices[0]] in function_words.SINGULAR_VERBS
    if is_singular or verbs[-1].lemma in JOINT_PREDICATES:
        return False
    return (
        verbs[-1].lemma not in COPULAS
        or not any(
            field.is_core and syntax.pos_codes[field.word_indices[0]] != pos.PREPOSITION
            for field in extraction.arguments
        )
        or core_codes.isdisjoint(pos.NOUNS)
    )


def _distributes_over_argument(
    syntax: ParsedSentence, verbs: Sequence[EventMention], extraction: Extraction, field: TupleField
) -> bool:
    """Return whether `extraction` holds for each conjunct of its argument `field`.

    It does not in *The winners are A and B*, *It consists of A and B* or *She refused A and B*.
    """
    word_indices = [
        extraction.subject.word_indices[0],
        *extraction.relation.word_indices,
        *field.word_indices,
        *(index for other in extraction.arguments for index in other.word_indices[:1]),
    ]
    if not allows_split(syntax, word_indices) or any(
        verb.negated or verb.lemma in NEGATIVE_PREDICATES for verb in verbs
    ):
        return False
    if not field.is_core or syntax.pos_codes[field.word_indices[-1]] == pos.ADJECTIVE:
        return True
    if verbs[-1].lemma in PART_WHOLE_PREDICATES:
        return False
    if syntax.pos_codes[field.word_indices[0]] in pos.PREPOSITIONS_AND_TO:
        return True
    if verbs[-1].lemma == "be":
        return not is_plural(syntax, extraction.subject.span)
    return not _has_collective_object(syntax, verbs[-1])


def allows_split(syntax: ParsedSentence, word_indices: Sequence[int]) -> bool:
    """Return whether the words have *and* or *as well as*, and none that prevents a split.

    *Ann and Tom work together* and *She did not buy apples and pears* are not split.
    """
    words = {syntax.words[index] for index in word_indices}
    if words.isdisjoint(("and", "well")) or not words.isdisjoint(_NON_DISTRIBUTIVE_WORDS):
        return False
    return not any(map(function_words.is_negative_word, words))


def split_coordination(
    syntax: ParsedSentence, verbs: Sequence[EventMention], extraction: Extraction, binary: bool
) -> list[Extraction]:
    """Return one extraction for each conjunct, or only `extraction` if it cannot be split.

    `verbs` are the events in its relation. An extraction with two coordinations is not split,
    because their conjuncts may be paired: *Ann and Tom visited Rome and Paris*.
    """
    if not {"and", "well"}.intersection([syntax.words[i] for i in extraction.get_word_indices()]):
        return [extraction]
    fields = [extraction.subject, *extraction.arguments]
    coordinated_indices = [
        index
        for index, field in enumerate(fields)
        # A triple contains at most one modifier, which is split later.
        if (not binary or not index or field.is_core)
        and find_field_conjuncts(syntax, field, binary and index > 0)
    ]
    if len(coordinated_indices) != 1:
        return [extraction]
    (index,) = coordinated_indices
    if index:
        is_distributive = _distributes_over_argument(syntax, verbs, extraction, fields[index])
    else:
        is_distributive = _distributes_over_subject(syntax, verbs, extraction)
    if not is_distributive:
        return [extraction]
    variants = (
        [*fields[:index], conjunct, *fields[index + 1 :]]
        for conjunct in split_field(syntax, fields[index], binary)
    )
    return [Extraction(subject, extraction.relation, arguments) for subject, *arguments in variants]
