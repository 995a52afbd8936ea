"""The words, part-of-speech codes and constituents of a sentence, as the rules query them."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter

from spacy_srl.core.trees import Constituent

WordSpan = tuple[int, int]
"""The index of the first word, and the index after the last word."""

_START_KEY = itemgetter(0)


@dataclass(slots=True)
class ParsedSentence:
    """The syntactic analysis of one sentence."""

    words: Sequence[str]
    """The normalized words, in lowercase."""
    pos_codes: str
    """One character for each word, as `spacy_srl.syntax.pos` defines them."""
    constituents: Sequence[Constituent]
    """The constituents in preorder. It is empty if the sentence has no full tree."""

    def get_word(self, index: int) -> str:
        """Return the word at `index`, or "" if `index` is out of range."""
        return self.words[index] if 0 <= index < len(self.words) else ""

    def has_phrase_at(self, start: int, phrases: tuple[str, ...] | str) -> bool:
        """Return whether one of `phrases` starts at the word `start`.

        Each phrase has at most four words and ends in a space (see `build_phrase_prefixes`).
        """
        return f"{' '.join(self.words[start : start + 4])} ".startswith(phrases)

    def has_phrase_before(self, end: int, phrases: tuple[str, ...]) -> bool:
        """Return whether one of `phrases`, of at most two words, ends before the word `end`."""
        return f"{' '.join(self.words[max(end - 2, 0) : end])} ".endswith(phrases)

    def get_constituents_starting_in(self, start: int, end: int) -> Sequence[Constituent]:
        """Return the constituents whose first word is in `range(start, end)`, in preorder."""
        constituents = self.constituents
        return constituents[
            bisect_left(constituents, start, key=_START_KEY) : bisect_left(
                constituents, end, key=_START_KEY
            )
        ]

    def get_enclosing_constituents(self, word_index: int, min_start: int = 0) -> list[Constituent]:
        """Return the constituents that contain `word_index`, outermost first.

        Constituents that start before `min_start` are omitted.
        """
        return [
            constituent
            for constituent in self.get_constituents_starting_in(min_start, word_index + 1)
            if constituent[1] > word_index
        ]
