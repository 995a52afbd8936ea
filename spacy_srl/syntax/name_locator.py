"""The rules that delimit the proper name among the words of a mention."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile

from spacy_srl.syntax import name_words, pos
from spacy_srl.syntax.content_words import COORDINATED_NAME_LAST_WORDS
from spacy_srl.syntax.function_words import (
    DETERMINERS,
    PREPOSITIONS,
    RELATIVE_WORDS,
    build_word_set,
)
from spacy_srl.syntax.name_words import INSTITUTION_NOUNS, LEGAL_SUFFIXES, PERSON_NOUNS, TITLES
from spacy_srl.syntax.parsed_sentence import WordSpan

POSSESSIVE_MARKERS = frozenset({"'s", "'"})
_QUOTES = frozenset("\"'")
_SEPARATORS = frozenset({",", "(", "[", ":", ";", "--"})
_ASCII_PUNCTUATION = str.maketrans(
    dict.fromkeys("\u2018\u2019", "'") | dict.fromkeys("“”«»", '"') | dict.fromkeys("\u2013—", "--")
)
_POSTMODIFIER_STARTS = _SEPARATORS | PREPOSITIONS | RELATIVE_WORDS | {"to"}
_FUNCTION_WORDS = DETERMINERS | name_words.PERSONAL_PRONOUNS
NAME_JOINERS = name_words.NAME_PARTICLES | {"-", "&", "/", "and", "et"}
_NAMING_PARTICIPLES = frozenset({"called", "dubbed", "entitled", "named", "titled"})
_DESCRIPTIVE_ADJECTIVES = build_word_set(
    "current even fellow former just last late many most next now only other several then"
)
_PERSON_DESCRIPTION = re.compile(
    r"\w{5,}ist|\w{3,}(?:ch|sh|s)(?:wo)?man|democrat|republican|pc"
    r"|briton|croat|pole|scot|serb|spaniard|swede|turk|zealander"
)
"""A word that describes the person whose full name follows: *Environmentalist*, *Dutchman*."""
_INDEFINITE_STARTS = build_word_set(
    "a an another any each either every few many most neither no other several some "
    "one two three four five six seven eight nine ten"
)
_MAX_MENTION_WORD_COUNT = 40
"""A name is sought only in this many words at the start of a mention."""


def normalize_words(words: Sequence[str]) -> list[str]:
    """Return `words` in lowercase, with ASCII punctuation and without final periods."""
    return [word.lower().translate(_ASCII_PUNCTUATION).rstrip(".") for word in words]


class NameLocator:
    """The `words` of a mention, with the rules that delimit its name."""

    def __init__(self, words: Sequence[str], pos_codes: str | None) -> None:
        self.words = words[:_MAX_MENTION_WORD_COUNT]
        self.keys = normalize_words(self.words)
        self.pos_codes = pos_codes
        for index in range(1, len(self.words) - 1):
            # An en dash joins the two one-word names in "the Iran-Iraq War".
            is_after_one_word = index == 1 or not self.words[index - 2].istitle()
            if (
                self.words[index] == "\u2013"
                and is_after_one_word
                and self.words[index + 1].istitle()
            ):
                self.keys[index] = "-"
        self.is_uncased_name = self.keys[0] not in DETERMINERS and "".join(self.words).islower()

    @cached_property
    def _has_proper_noun(self) -> bool:
        """Whether a word is tagged as a proper noun, or is a capitalized noun after the first."""
        return any(
            code == pos.PROPER_NOUN or (index and code == pos.COMMON_NOUN and word[0].isupper())
            for index, (word, code) in enumerate(
                zip(self.words, self.pos_codes or "", strict=False)
            )
        )

    def is_name_word(self, index: int) -> bool:
        """Return whether the word at `index` is a proper noun or is capitalized like one."""
        word = self.words[index]
        if self.keys[index] in _FUNCTION_WORDS and not (word.isupper() and len(word) > 1):
            return index > 0 and word in ("A", "A.", "I", "I.")
        is_capitalized = not word.islower() and any(map(str.isupper, word))
        if self.pos_codes is None:
            return is_capitalized
        code = self.pos_codes[index]
        if code == pos.PROPER_NOUN:
            # In lowercase, the tag is trusted only for a bare name: "ann lee", not "the ministry".
            return is_capitalized or (word[0].isalnum() and self.is_uncased_name)
        if not is_capitalized or not self._has_proper_noun:
            return False
        if index == 0 or (index == 1 and self.keys[0] in _QUOTES):
            return self._is_initial_name_word(index)
        return True

    def _is_initial_name_word(self, index: int) -> bool:
        """Return whether the first word, which is not tagged as a proper noun, starts the name.

        It may be capitalized only because it starts a sentence or is a nationality. It starts
        *Liberal Democrats* and *Saudi Supreme Court*, but not *Canadian Ann Lee*.
        """
        following = list(
            takewhile(lambda word: word[0].isupper() or word == "-", self.words[index + 1 :])
        )
        if not following or self.keys[index] in _DESCRIPTIVE_ADJECTIVES:
            return False
        last_key = self.keys[index + len(following)]
        return (
            len(following) == 1
            or following[0] == "-"
            or self.keys[index] in ("new", "united")
            or last_key in INSTITUTION_NOUNS
            or ((self.pos_codes or "")[index] == pos.COMMON_NOUN)
        )

    def _starts_postmodifier(self, index: int) -> bool:
        """Return whether the word at `index` starts a phrase that modifies the words before it.

        *Of* and *featuring* do in *a video of Ann* and *a video featuring Ann*. *Called* does not
        in *a firm called Acme*, which is therefore a name.
        """
        key, previous_key = self.keys[index], self.keys[index - 1]
        if key in _SEPARATORS:
            return True
        is_hyphenated = "-" in (previous_key, *self.keys[index + 1 : index + 2])
        if is_hyphenated or previous_key == "'s" or self.words[index].istitle():
            return False
        if self.pos_codes is None:
            is_participle = key.endswith(("ing", "ed")) and self.words[index].islower()
            is_participle &= previous_key not in DETERMINERS and key not in LEGAL_SUFFIXES
        else:
            is_participle = self.pos_codes[index] in pos.VERBS
            is_participle &= self.pos_codes[index - 1] in pos.NOUNS_AND_PRONOUNS
        is_preposition = key in _POSTMODIFIER_STARTS or key in ("like", "including")
        return is_preposition or (is_participle and key not in _NAMING_PARTICIPLES)

    def find_head_end(self, start: int) -> int:
        """Return the end of the noun phrase at `start`, without its postmodifiers."""
        word_count = len(self.keys)
        return next(filter(self._starts_postmodifier, range(start + 1, word_count)), word_count)

    def trim_end(self, start: int, end: int) -> int:
        """Return `end` without final punctuation, possessive markers and legal suffixes.

        *Corporation* stays where the rest is no name: *British Broadcasting Corporation*.
        """
        keys = self.keys
        while end - start > 1:
            last = keys[end - 1]
            is_suffix = self.words[end - 2][0].isalnum() or keys[end - 2] in ("&", ",", ")")
            is_suffix &= keys[end - 2] not in DETERMINERS and last in LEGAL_SUFFIXES
            if (
                last == "corporation"
                and self.words[end - 1][0] == "C"
                and end - start <= 3 + (keys[start] == "the")
            ):
                is_suffix = self.is_name_word(end - 2) and not keys[end - 2].endswith("ing")
            is_punctuation = last in POSSESSIVE_MARKERS or not any(map(str.isalnum, last))
            if not (is_suffix or is_punctuation or last == "and"):
                break
            end -= 1
        return end

    def find_run_start(self, start: int, end: int) -> int:
        """Return the start of the name words that end at `end`, or `end` if there are none.

        They may include numbers (*Apollo 11*), particles and a nickname in quotation marks.
        """
        run_start = end
        for index in range(end - 1, start - 1, -1):
            key = self.keys[index]
            is_particle = key in name_words.NAME_PARTICLES and index + 1 == run_start < end
            if is_particle or self.is_name_word(index):
                run_start = index
            elif index == end - 1:
                if not key.isdigit():
                    break
            elif key in POSSESSIVE_MARKERS:
                # "People's Party" is one name, and "France's Emmanuel Macron" is two.
                is_institution = self.keys[end - 1] in INSTITUTION_NOUNS and index >= end - 3
                if not is_institution and self.keys[max(index - 2, 0)] not in ("st", "saint"):
                    break
            elif key not in NAME_JOINERS and key not in _QUOTES:
                break
        return run_start

    def find_complement_end(self, start: int) -> int:
        """Return the end of the name's prepositional phrases at `start`, or `start` if it has none.

        An example is *of Health and Human Services*.
        """
        end, keys = start, self.keys
        for index in range(start, len(keys)):
            is_preposition = keys[index] in name_words.NAME_PREPOSITIONS
            if index > start and self.is_name_word(index):
                is_date = keys[end] == "on" and keys[index].endswith("day")
                if is_date:
                    break
                end = index + 1
            elif is_preposition:
                if (
                    index > start
                    and keys[index] != "of"
                    and keys[index - 1] not in INSTITUTION_NOUNS
                ):
                    break
            elif index == start or not (
                keys[index] in NAME_JOINERS
                or (keys[index] == "the" and keys[index - 1] in name_words.NAME_PREPOSITIONS)
            ):
                break
        return end

    def is_modifier_end(self, end: int) -> bool:
        """Return whether the name that ends at `end` only modifies a following noun.

        *Bank of England* does in *the Bank of England report* and *the Bank of England's report*.
        """
        if end >= len(self.keys) or self._starts_postmodifier(end):
            return False
        if self.keys[end] in POSSESSIVE_MARKERS:
            return any(map(str.isalpha, self.keys[end + 1 : end + 2]))
        if self.pos_codes is None:
            return self.keys[end].isalpha() and self.keys[end] not in NAME_JOINERS
        return self.pos_codes[end] in pos.NOUNS + pos.ADJECTIVE

    def skip_titles(self, start: int, end: int) -> int:
        """Return the start of the name after its titles: *Finance Minister Oren Talbot*.

        *King Street* and *General Motors* have no title.
        """
        keys = self.keys
        if keys[end - 1] in INSTITUTION_NOUNS and keys[start] not in ("mr", "mrs", "ms", "dr"):
            return next(
                (
                    index + 1
                    for index in range(end - 3, start - 1, -1)
                    if keys[index] in ("minister", "president", "secretary", "senator")
                ),
                start,
            )
        name_end = end - (keys[end - 1] in name_words.GENERATIONAL_SUFFIXES)
        for index in range(name_end - 2, start - 1, -1):
            key = keys[index]
            is_description = key in PERSON_NOUNS or _PERSON_DESCRIPTION.fullmatch(key)
            if not is_description or not self.words[index + 1][0].isalpha():
                continue
            is_before_full_name = end - index > 2
            if key in TITLES and key not in name_words.ADJECTIVAL_TITLES:
                return index + 1
            if is_before_full_name or (index > start and key in TITLES):
                return index + 1
        return start

    def is_office(self, start: int, end: int) -> bool:
        """Return whether the words name an office, as *Prime Minister* does but not *Ann King*."""
        last = self.keys[end - 1]
        if last in name_words.SURNAME_TITLES:
            return "the" in self.keys[max(start - 1, 0) : start]
        if last in ("justice", "general"):
            return end - start == 1 or self.keys[end - 2] in PERSON_NOUNS | {"-"}
        return last in PERSON_NOUNS and last != "star"

    def find_office_holder(self, start: int, end: int) -> WordSpan | None:
        """Return the name after an office's complement: *(Secretary) of State Ann Lee*."""
        run_start = max(
            index + 1
            for index in range(start, end)
            if self.keys[index] in name_words.NAME_PREPOSITIONS | {"the"}
        )
        if (name_start := self.skip_titles(run_start, end)) > run_start:
            return name_start, end
        is_full_name = (
            end - run_start > 2
            and self.keys[end - 1] not in INSTITUTION_NOUNS
            and name_words.REGION_MODIFIERS.isdisjoint(self.keys[end - 3 : end])
            and all(map(self.is_name_word, range(end - 3, end)))
        )
        return (end - 2, end) if is_full_name and self.keys[0] != "the" else None

    def is_coordination(self, start: int, end: int) -> bool:
        """Return whether *and* joins two names, unlike in *the Food and Drug Administration*."""
        keys = self.keys
        if "and" not in keys[start:end]:
            return False
        index = keys.index("and", start, end)
        has_shared_head = keys[end - 1] in INSTITUTION_NOUNS and (
            keys[index - 1] not in INSTITUTION_NOUNS and keys[0] == "the"
        )
        is_company = index == start + 1 and not LEGAL_SUFFIXES.isdisjoint(keys[end : end + 2])
        return not (has_shared_head or is_company or keys[end - 1] in COORDINATED_NAME_LAST_WORDS)

    def find_head_name(self, start: int) -> WordSpan | None:
        """Return the name that heads the noun phrase at `start`, or None."""
        keys, head_end = self.keys, self.find_head_end(start)
        end = self.trim_end(start, head_end)
        name_start = self.find_run_start(start, end)
        if name_start == end or self.is_coordination(name_start, end):
            return None
        if keys[head_end : head_end + 3 : 2] == ["(", ")"] and self.is_modifier_end(head_end + 3):
            return self.find_head_name(head_end + 3)
        complement_end = self.find_complement_end(end) if end == head_end else end
        is_office = self.is_office(name_start, end)
        is_one_word_before_of = end - name_start == 1 and "of" in keys[end : end + 1]
        if complement_end > end and (
            is_office or keys[end - 1] in INSTITUTION_NOUNS or is_one_word_before_of
        ):
            if self.is_modifier_end(complement_end):
                return self.find_head_name(complement_end)
            if is_office:
                return self.find_office_holder(end, complement_end)
            return name_start, self.trim_end(name_start, complement_end)
        if LEGAL_SUFFIXES.isdisjoint(keys[end:head_end]):
            name_start = self.skip_titles(name_start, end)
        # "Pro-Acme" and "farmers and Acme" do not denote Acme.
        is_part = name_start > start and keys[name_start - 1] in ("-", "and")
        # "Three Kenyans" and "an Australian" are descriptions.
        is_indefinite = keys[start].isdigit() or not _INDEFINITE_STARTS.isdisjoint(
            keys[start:name_start][:2]
        )
        is_description = (
            is_indefinite
            and start < name_start == end - 1
            and keys[name_start - 1] not in _NAMING_PARTICIPLES
        )
        return None if is_office or is_part or is_description else (name_start, end)

    def find_appositive_name(self) -> WordSpan | None:
        """Return the name that follows a description: *the mayor of Cork, Ann Lee*.

        *A town in Cork, Ireland* has none.
        """
        keys = self.keys
        if "," not in keys[1:-1]:
            return None
        comma_index = keys.index(",", 1)
        head_end = self.find_head_end(0)
        is_person = keys[self.trim_end(0, head_end) - 1] in PERSON_NOUNS or keys[0] == "one"
        if not is_person and (head_end < comma_index or self.is_name_word(comma_index - 1)):
            return None
        if keys[comma_index + 1] in _POSTMODIFIER_STARTS | DETERMINERS | {"and", "including"}:
            return None
        name = self.find_head_name(comma_index + 1)
        if name is None or "and" in keys[name[1] : name[1] + 4]:
            return None
        is_bare = all(map(self.is_name_word, range(comma_index + 1, name[0])))
        return name if is_bare else None
