"""Abbreviations, whose final period need not end a sentence."""

import re

TITLES = frozenset(
    """mr mrs ms messrs dr prof st mt gen gov sen rep lt col sgt capt adm cmdr maj pres rev hon fr
    vs cf e.g i.e""".split()
)
"""Abbreviations that precede the word that they modify, and so never end a sentence."""

_OTHER_ABBREVIATIONS = frozenset(
    """inc corp ltd co bros jr sr etc approx dept est figs vol pp ave blvd rd tel ext ft lbs oz
    jan feb aug sep sept oct nov dec al ph.d mon tue tues wed thu thur thurs fri""".split()
)
NAME_SUFFIXES = frozenset({"inc", "corp", "ltd", "co", "plc", "llc", "jr", "sr"})
"""Abbreviations that follow a name, and so never start a sentence."""
_INITIALISM = re.compile(r"(?:[a-z]\.)+[a-z]")

ABBREVIATIONS_BEFORE_NUMBERS = frozenset(
    {"no", "nos", "fig", "p", "art", "sec", "ch", "eq", "mar", "apr", "jun", "jul"}
)
"""Words that count as abbreviations only before a number: *fig. 2*."""

LETTERED_NOUNS = frozenset(
    """party exhibit schedule section appendix annex attachment article part class series phase
    plan table figure group type vitamin""".split()
)
"""Nouns after which a capital letter is a label rather than an initial: *Exhibit A*."""

SENTENCE_STARTERS = frozenset(
    """The A An This That These Those There He She It We They You His Her Its Our Their My But And
    So If When While However In On At As For After Before What Why How Please""".split()
)
"""Capitalized words that show that the abbreviation before them ended a sentence."""


def is_abbreviation(word: str) -> bool:
    """Return whether `word`, which lacks its final period, is an abbreviation."""
    word = word.lower()
    return word in TITLES or word in _OTHER_ABBREVIATIONS or bool(_INITIALISM.fullmatch(word))
