"""Rules that decide whether a noun denotes an event."""

from functools import lru_cache

from spacy_srl.propbank import word_classes
from spacy_srl.storage.sentence_view import StoredFrame
from spacy_srl.syntax import content_words, pos
from spacy_srl.syntax.morphology import guess_lemma
from spacy_srl.syntax.parsed_sentence import ParsedSentence

_POSSESSOR_END_CODES = pos.POSSESSIVE + pos.DETERMINER


@lru_cache(maxsize=1 << 14)
def _classify_noun(noun: str, roleset: str) -> bool | None:
    """Return whether `noun` with `roleset` denotes an event, or None if its syntax must decide.

    *Approval* and *sale* do, and *government* does not.
    """
    forms = [noun, guess_lemma(noun, is_verb=False), noun.removesuffix("s")]
    if not content_words.NON_EVENT_NOUNS.isdisjoint(forms):
        return False
    if roleset in word_classes.ACTION_ROLESETS or any(
        form.endswith(content_words.EVENT_NOUN_SUFFIXES) for form in forms
    ):
        return True
    return None if roleset in word_classes.POSSIBLE_ACTION_ROLESETS else False


def is_event_noun(syntax: ParsedSentence, frame: StoredFrame) -> bool:
    """Return whether the noun of `frame` denotes an event.

    An ambiguous noun does if it has a participant outside a compound: *the senator's veto*, but
    not *health care*. A noun that modifies another does not: *a parcel sorting machine*.
    """
    index, pos_codes = frame.predicate_index, syntax.pos_codes
    is_event = _classify_noun(syntax.words[index], frame.roleset)
    if is_event is False or pos_codes[index + 1 : index + 2] == pos.COMMON_NOUN:
        return False
    return is_event or any(
        argument.role in ("ARG0", "ARG1")
        and (argument.start > index or pos_codes[argument.end - 1] in _POSSESSOR_END_CODES)
        for argument in frame.arguments
    )
