"""Rule-based lemmatization of lowercase English words."""

import re

from spacy_srl.syntax.irregular_forms import PARADIGMS, PREFIXES

_LEMMAS_BY_IRREGULAR_FORM: dict[str, list[str]] = {}
for _lemma, *_forms in PARADIGMS:
    for _form in _forms:
        _LEMMAS_BY_IRREGULAR_FORM.setdefault(_form, []).append(_lemma)

_SUFFIX_RULES = (
    ("ies", "y"), ("ses", "sis"), ("es", ""), ("s", ""),
    ("ied", "y"), ("cked", "c"), ("ed", ""), ("ed", "e"),
    ("ying", "ie"), ("cking", "c"), ("ing", ""), ("ing", "e"), ("in'", ""), ("in'", "e"),
    ("ier", "y"), ("iest", "y"), ("er", ""), ("er", "e"), ("est", ""), ("est", "e"),
)  # fmt: skip
"""Pairs of an inflectional suffix and its replacement in the lemma."""
_SUFFIX_RULES_BY_LAST_LETTER = {
    suffix[-1]: [rule for rule in _SUFFIX_RULES if rule[0][-1] == suffix[-1]]
    for suffix, _ in _SUFFIX_RULES
}
_BRITISH_SPELLING = re.compile(r"(?<=..[iy])s(?=e$|ation$)|(?<=..o)u(?=r$)")
"""The letter that American spelling changes or omits: *s* in *realise*, *u* in *colour*."""
_STEM_WITH_SILENT_E = re.compile(
    r"([^aeiou][aiou][^aeiouwxy]|[^aeioulrw]l|[cuv]|[^s]s|[^z]z|[dr]g)$"
)
"""The end of a stem whose lemma has a final *e*: *bak* in *baking*."""


def generate_lemma_candidates(word: str) -> list[str]:
    """Return every lemma from which some rule derives the lowercase `word`, `word` itself first.

    The rules overgenerate: *baked* gives *baked*, *bak* and *bake*.
    """
    lemmas = [word, *_LEMMAS_BY_IRREGULAR_FORM.get(word, ())]
    for prefix in PREFIXES if word.startswith(PREFIXES) else ():
        if word.startswith(prefix) and len(word) > len(prefix) + 2:
            root = word[len(prefix) :]
            lemmas += [prefix + lemma for lemma in _LEMMAS_BY_IRREGULAR_FORM.get(root, ())]
    for suffix, replacement in _SUFFIX_RULES_BY_LAST_LETTER.get(word[-1:], ()):
        stem = word.removesuffix(suffix)
        if stem != word and len(stem + replacement) > 1:
            lemmas.append(stem + replacement)
            has_doubled_letter = not replacement and len(stem) > 2 and stem[-1] == stem[-2]
            if has_doubled_letter:
                lemmas.append(stem[:-1])
    lemmas += [
        _BRITISH_SPELLING.sub(lambda match: "z" if match[0] == "s" else "", lemma)
        for lemma in lemmas
        if lemma.endswith(("se", "sation", "our"))
    ]
    if "-" in word:
        lemmas += [lemma.replace("-", separator) for lemma in lemmas for separator in ("", "_")]
    return list(dict.fromkeys(lemmas))


def guess_inflection(word: str) -> str:
    """Return the apparent suffix of the lowercase `word`: "ing", "ed", "s" or "".

    An irregular form without such a suffix, such as *sold*, counts as "ed".
    """
    suffix = next((suffix for suffix in ("ing", "ed", "s") if word.endswith(suffix)), "")
    return suffix or ("ed" if word in _LEMMAS_BY_IRREGULAR_FORM else "")


def guess_lemma(word: str, *, is_verb: bool) -> str:
    """Return the most likely lemma of a lowercase `word` that is not in the lexicon.

    The suffixes *-ed* and *-ing* are removed only if `is_verb` is true: *blogged* gives *blog*.
    """
    if word in _LEMMAS_BY_IRREGULAR_FORM:
        return _LEMMAS_BY_IRREGULAR_FORM[word][0]
    if len(word) > 4 and word.endswith(("ies", "ied") if is_verb else "ies"):
        return word[:-3] + "y"
    verb_match = re.fullmatch(r"(.*[aeiouy].*?)(?:ed|ing)", word) if is_verb else None
    if verb_match and not word.endswith("eed"):
        stem = verb_match[1]
        if re.search(r"([bdgmnprt])\1$", stem):
            return stem[:-1]
        return stem + "e" if _STEM_WITH_SILENT_E.search(stem) else stem
    return re.sub(r"(?:(?<=ch|sh|ss|zz)|(?<=x))es$|(?<=..[^isu])s$", "", word)
