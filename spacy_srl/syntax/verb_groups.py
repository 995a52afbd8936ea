"""Derive a verb's voice, modals and negation from its auxiliaries and adverbs."""

import re
from collections.abc import Container
from dataclasses import dataclass

from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.noun_phrases import find_noun_phrase_ending_at
from spacy_srl.syntax.parsed_sentence import ParsedSentence, WordSpan
from spacy_srl.syntax.semi_modals import (
    DUAL_MODALS,
    SemiModal,
    find_deontic_semi_modal,
    find_grammatical_semi_modal,
)

_BASE_VERB_AUXILIARIES = function_words.MODALS | function_words.DO_FORMS
_INTERRUPTED_AUXILIARY = re.compile(r"[mV]R*[,:(]")
"""The codes of a finite verb, its adverbs and opening punctuation: *shall not,*."""
_SHARED_VERB_PREFIX = re.compile(
    r"(?P<first>mR*|(?<=R)T)[,(]?&[^.:]*?B[^.:]*(?:T|[mV]R)(?P<closing>[,):]*)$"
)
"""An auxiliary without a verb, and a conjunct that also lacks it: *shall not, nor help X to,*."""
_VERBLESS_CONJUNCT = re.compile(r"&[mR]*B[^TB]*T[,):]")
"""A conjunct that ends in a *to* without a verb: *and shall not allow anyone to,*."""
_MAX_PREFIX_LENGTH = 48
_SHARED_PREVERBAL_WORDS = pos.ADVERB + pos.CONJUNCTION + pos.TO + pos.MODAL
_AFTER_AUXILIARY = pos.ADVERB + pos.NONFINITE_VERBS
_BEFORE_INVERTED_AUXILIARY = pos.WH_WORDS + pos.QUOTE + pos.CONJUNCTION
_SEPARATORS = pos.CONJUNCT_SEPARATORS + pos.OPEN_BRACKET + pos.CLOSE_BRACKET + pos.OTHER
_BEFORE_SHARED_VERB = pos.TO + pos.COMMA + pos.CLOSE_BRACKET + pos.COLON
_POSSIBLE_PASSIVES = pos.PAST_PARTICIPLE + pos.FINITE_VERB


@dataclass(slots=True)
class VerbGroup:
    """A verb and its preceding auxiliaries and adverbs, which coordinated verbs may share."""

    start: int
    """The index of the first word of the group."""
    form: str
    """The part-of-speech code of the first verb, or `pos.TO` for a *to*-infinitive."""
    is_passive: bool = False
    is_negated: bool = False
    modals: tuple[str, ...] = ()
    """The modals and semi-modals in canonical form, such as ("will", "have to")."""
    semi_modal_indices: tuple[int, ...] = ()
    """The indices of the words that only act as semi-modals, such as *has* in *has to pay*."""
    inverted_subject: WordSpan | None = None
    """The subject, if it follows an auxiliary: *she* in *Did she pay?*"""
    word_indices: tuple[int, ...] = ()
    """The indices of the auxiliaries and adverbs, without the verb or any intervening words."""

    has_negative_modal: bool = False
    """Whether the first of `modals` is negated without a negator: *is prohibited from paying*."""
    skips_conjunct: bool = False
    """Whether a conjunct with another subject interrupts it: *shall not, nor help X to, pay*."""

    @property
    def is_finite(self) -> bool:
        """Whether the first verb of the group is tensed or is a modal."""
        return self.form in pos.FINITE_VERBS


def is_true_negation(sentence: ParsedSentence, word_index: int) -> bool:
    """Return whether the negative word at `word_index` negates.

    It does in *She did not pay*, but not in *not only* or *whether or not*.
    """
    if sentence.has_phrase_at(word_index, function_words.PSEUDO_NEGATIONS):
        return False
    return not sentence.has_phrase_before(word_index, ("whether or ",))


def _is_negator(sentence: ParsedSentence, word_index: int) -> bool:
    """Return whether the word at `word_index` is a negative adverb that negates its verb."""
    word = sentence.words[word_index]
    is_negative = word in function_words.NEGATIVE_ADVERBS or word.endswith("n't")
    return is_negative and is_true_negation(sentence, word_index)


def _find_first_coordinated_verb(sentence: ParsedSentence, word_index: int) -> int:
    """Return the index of the first verb coordinated with the conjunct at `word_index`.

    In *will not buy or sell*, the index of *sell* gives that of *buy*. Return `word_index` if it
    does not start a later conjunct of a verb phrase.
    """
    ancestors = [
        constituent
        for constituent in sentence.get_enclosing_constituents(word_index)
        if constituent[0] < word_index
    ]
    if not ancestors or not ancestors[-1][2].endswith("VP"):
        return word_index
    words, pos_codes, index = sentence.words, sentence.pos_codes, ancestors[-1][0]
    while index < word_index and (
        pos_codes[index] in _SHARED_PREVERBAL_WORDS
        or (words[index] in function_words.AUXILIARIES and pos_codes[index + 1] in _AFTER_AUXILIARY)
    ):
        index += 1
    return index if pos_codes[index] in pos.VERBS else word_index


def _find_parenthetical_start(sentence: ParsedSentence, form: str, last_index: int) -> int | None:
    """Return the start of the parenthetical that ends with the word `last_index`, or None.

    A parenthetical separates a verb of the given `form` from its auxiliary: *shall not, without
    notice, sell*. Earlier list items count as parentheticals for the later ones: *shall not: (a)
    copy it; (b) sell it*.
    """
    pos_codes = sentence.pos_codes
    if form == pos.BASE_VERB:
        return max(
            (
                match.end() - 1
                for match in _INTERRUPTED_AUXILIARY.finditer(pos_codes, 0, last_index + 1)
                if sentence.words[match.start()] in _BASE_VERB_AUXILIARIES
            ),
            default=None,
        )
    opening_comma_index = pos_codes.rfind(pos.COMMA, 0, last_index)
    is_between_commas = pos_codes[last_index] == pos.COMMA and opening_comma_index > 0
    if form in pos.PARTICIPLES and is_between_commas:
        auxiliary_index = len(pos_codes[:opening_comma_index].rstrip(pos.ADVERB)) - 1
        if sentence.get_word(auxiliary_index) in function_words.AUXILIARIES:
            return opening_comma_index
    return None


def _find_unpunctuated_parenthetical_start(
    sentence: ParsedSentence, form: str, end: int
) -> int | None:
    """Return the start of a prepositional phrase that follows a modal and ends at `end`, or None.

    The verb's `form` must be the base form: *shall not without notice sell*.
    """
    if form != pos.BASE_VERB:
        return None
    for start, phrase_end, label in sentence.get_enclosing_constituents(end - 1):
        follows_negator = sentence.get_word(start - 1) in function_words.NEGATORS
        auxiliary = sentence.get_word(start - 1 - follows_negator)
        if phrase_end == end and label == "PP" and auxiliary in function_words.MODALS:
            return start
    return None


def _find_first_auxiliary_end(sentence: ParsedSentence, end: int) -> int:
    """Return the end of an auxiliary that shares the verb at `end` with a later clause, or 0.

    In *shall not, and shall not allow anyone to, sell*, this is the end of the first *shall not*.
    """
    match = _SHARED_VERB_PREFIX.search(sentence.pos_codes, max(end - _MAX_PREFIX_LENGTH, 0), end)
    if not match:
        return 0
    # "Can and will ask him to go" repeats no modal, and shares "ask" instead.
    repeats_modal = sentence.words[match.start()] in sentence.words[match.end("first") : end - 1]
    return match.end("first") if match["closing"] or repeats_modal else 0


def _find_inverted_subject(sentence: ParsedSentence, form: str, end: int) -> WordSpan | None:
    """Return the noun phrase that ends at `end` if it follows the auxiliary, or else None.

    `form` is the form of the verb after it. *May the tenant sell* gives *the tenant*.
    """
    subject = find_noun_phrase_ending_at(sentence, end)
    if not subject or not subject[0]:
        return None
    follows_negator = sentence.get_word(subject[0] - 1) in function_words.NEGATORS
    auxiliary_index = subject[0] - 1 - follows_negator
    auxiliary = sentence.get_word(auxiliary_index)
    if form == pos.BASE_VERB:
        return subject if auxiliary in _BASE_VERB_AUXILIARIES else None
    pos_codes = sentence.pos_codes
    if auxiliary not in function_words.AUXILIARIES or pos_codes[auxiliary_index] != pos.FINITE_VERB:
        return None
    starts_clause = (
        auxiliary_index == 0
        or (auxiliary_index == 1 and function_words.is_negative_word(sentence.words[0]))
        or pos_codes[auxiliary_index - 1] in _BEFORE_INVERTED_AUXILIARY
    )
    return subject if starts_clause else None


class _VerbGroupScanner:
    """Scan leftward from a verb up to the finite verb, and record the words in `group`.

    A method that consumes words returns the index of the leftmost word that it consumed, or None
    if the group has ended.
    """

    def __init__(
        self, sentence: ParsedSentence, form: str, start: int, purpose_starts: Container[int]
    ) -> None:
        self.sentence = sentence
        self.purpose_starts = purpose_starts
        self.group = VerbGroup(start, form)
        self.nearest_auxiliary = ""
        """The auxiliary nearest to the verb, which determines the voice."""
        self.has_crossed_but = False
        """Whether the scan crossed *but*, which ends the scope of adverbs and negation."""
        self.has_crossed_parenthetical = False

    def consume_word(self, index: int) -> int | None:
        """Extend the group leftward over the word at `index`."""
        sentence, group = self.sentence, self.group
        word, code = sentence.words[index], sentence.pos_codes[index]
        if code == pos.ADVERB or word in function_words.NEGATIVE_ADVERBS:
            if not self.has_crossed_but:
                group.is_negated |= _is_negator(sentence, index)
                self._record_word(index)
            if word != "nor" or group.is_finite:
                return index
            return min(index, _find_first_coordinated_verb(sentence, index + 1))
        if group.is_finite:
            return None
        may_share_verb = group.form == pos.BASE_VERB and code in _BEFORE_SHARED_VERB
        if may_share_verb and (auxiliary_end := _find_first_auxiliary_end(sentence, index + 1)):
            group.skips_conjunct = True
            return auxiliary_end
        if code == pos.TO and group.form in pos.INFINITIVES:
            return self._consume_infinitive_marker(index)
        if word == "from" and group.form == pos.GERUND:
            semi_modal = find_deontic_semi_modal(sentence, index)
            return semi_modal and self._consume_semi_modal(semi_modal, self._record_word(index))
        is_bare_modal = (
            word in function_words.BARE_MODALS
            and sentence.words[index + 1] in function_words.NEGATORS
        )
        if is_bare_modal:
            group.form, group.modals, group.semi_modal_indices = pos.MODAL, (word,), (index,)
            return self._record_word(index)
        is_auxiliary = (
            code == pos.MODAL
            or (code in pos.VERBS and word in function_words.AUXILIARIES)
            or word.endswith("n't")
        )
        if is_auxiliary:
            return None if group.form == pos.TO else self._consume_auxiliary(index)
        if code in _SEPARATORS:
            return self._consume_separator(index)
        if code in pos.NOUNS_AND_PRONOUNS and group.form != pos.TO and not group.inverted_subject:
            group.inverted_subject = _find_inverted_subject(sentence, group.form, index + 1)
            if group.inverted_subject:
                return group.inverted_subject[0]
            return _find_unpunctuated_parenthetical_start(sentence, group.form, index + 1)
        return None

    def _record_word(self, index: int) -> int:
        """Prepend `index` to the word indices of the group, and return it."""
        self.group.word_indices = (index, *self.group.word_indices)
        return index

    def _consume_infinitive_marker(self, index: int) -> int:
        """Consume the *to* at `index` and any semi-modal before it: *has to pay*."""
        self.group.form = pos.TO
        self.nearest_auxiliary = self.nearest_auxiliary or "to"
        self._record_word(index)
        semi_modal = find_grammatical_semi_modal(self.sentence, index)
        if not semi_modal and index not in self.purpose_starts:
            semi_modal = find_deontic_semi_modal(self.sentence, index)
        return self._consume_semi_modal(semi_modal, index) if semi_modal else index

    def _consume_semi_modal(self, semi_modal: SemiModal, marker_index: int) -> int:
        """Consume `semi_modal`, whose *to* or *from* is at `marker_index`."""
        group, (name, start, end, is_negative) = self.group, semi_modal
        self.nearest_auxiliary = self.nearest_auxiliary or "to"
        # In "is required not to pay", the negator is between the semi-modal and its marker.
        has_negator = end < marker_index and _is_negator(self.sentence, marker_index - 1)
        if has_negator:
            self._record_word(marker_index - 1)
        if (has_negator or group.is_negated) and name in DUAL_MODALS:
            name, is_negative, group.is_negated = DUAL_MODALS[name], not is_negative, False
        group.has_negative_modal ^= is_negative
        group.modals = (name, *group.modals)
        group.word_indices = (*range(start, end), *group.word_indices)
        group.semi_modal_indices = (*range(start, end), *group.semi_modal_indices)
        code = self.sentence.pos_codes[start]
        group.form = code if code in pos.VERBS else pos.PAST_PARTICIPLE
        return start

    def _consume_auxiliary(self, index: int) -> int:
        """Consume the auxiliary or modal at `index`, which may include a negator: *didn't pay*."""
        group, code = self.group, self.sentence.pos_codes[index]
        auxiliary = self.sentence.words[index].removesuffix("n't")
        group.is_negated |= auxiliary != self.sentence.words[index]
        group.form = code if code in pos.VERBS else pos.FINITE_VERB
        self.nearest_auxiliary = self.nearest_auxiliary or auxiliary
        if code == pos.MODAL:
            modal = function_words.CONTRACTED_MODALS.get(auxiliary, auxiliary)
            group.modals = (modal, *group.modals)
        return self._record_word(index)

    def _consume_separator(self, index: int) -> int | None:
        """Skip the earlier conjuncts, or one parenthetical, that end at the separator `index`.

        From *sell*, this skips *buy or* in *will buy or sell*, and *, however,* in *will, however,
        sell*.
        """
        first_verb_index = _find_first_coordinated_verb(self.sentence, index + 1)
        if first_verb_index < index:
            self.has_crossed_but |= self.sentence.words[index] == "but"
            return first_verb_index
        if self.sentence.words[index] == ":" and self.sentence.get_word(index - 1) in (
            "to",
            "from",
        ):
            return index
        if self.has_crossed_parenthetical:
            return None
        self.has_crossed_parenthetical = True
        start = _find_parenthetical_start(self.sentence, self.group.form, index)
        if start and _VERBLESS_CONJUNCT.search(self.sentence.pos_codes, start, index + 1):
            self.group.skips_conjunct = True
        return start


def build_verb_group(
    sentence: ParsedSentence, verb_index: int, start: int, purpose_starts: Container[int] = ()
) -> VerbGroup:
    """Build the verb group of the verb or adjective at `verb_index`.

    `start` is the index of the verb's hyphenated prefix if it has one, and otherwise `verb_index`.
    In *It will not be sold*, the group of *sold* is passive and negated, with the modal *will*.
    A *to* at one of `purpose_starts` belongs to no semi-modal: *Heat is required to melt it*.
    """
    verb, code = sentence.words[verb_index], sentence.pos_codes[verb_index]
    if code in pos.VERBS:
        form = code
    else:
        form = pos.PAST_PARTICIPLE if code == pos.ADJECTIVE else pos.FINITE_VERB
    scanner = _VerbGroupScanner(sentence, form, start, purpose_starts)
    group = scanner.group
    while start and (consumed_start := scanner.consume_word(start - 1)) is not None:
        start = consumed_start
        if not group.inverted_subject:
            group.start = start
    if code in _POSSIBLE_PASSIVES:
        auxiliary = scanner.nearest_auxiliary
        is_reduced_passive = not auxiliary and code == pos.PAST_PARTICIPLE
        group.is_passive = auxiliary in function_words.PASSIVE_AUXILIARIES or is_reduced_passive
    # An auxiliary that is the main verb precedes its negator: "She is not ready".
    if (
        verb in function_words.AUXILIARIES
        and sentence.get_word(verb_index + 1) in function_words.NEGATORS
    ):
        group.is_negated |= is_true_negation(sentence, verb_index + 1)
    group.is_negated |= verb.endswith("n't")
    return group
