"""The grammatical number of a noun phrase."""

from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.noun_phrases import find_conjuncts, find_semantic_head
from spacy_srl.syntax.parsed_sentence import ParsedSentence, WordSpan

_SINGULAR_SUFFIXES = ("ss", "us", "is")


def has_plural_suffix(syntax: ParsedSentence, word_index: int) -> bool:
    """Return whether the word at `word_index` is a common noun with a plural *-s*."""
    word = syntax.words[word_index]
    is_common_noun = syntax.pos_codes[word_index] == pos.COMMON_NOUN
    return is_common_noun and word.endswith("s") and not word.endswith(_SINGULAR_SUFFIXES)


def is_plural(syntax: ParsedSentence, span: WordSpan) -> bool:
    """Return whether the noun phrase at `span` is plural.

    *They*, *the banks* and *Ann and Tom* are plural. *The boss*, *the analysis* and *a painter and
    sculptor* are not.
    """
    head_index = find_semantic_head(syntax, *span)
    head = syntax.words[head_index]
    if has_plural_suffix(syntax, head_index) or head in function_words.PLURAL_PRONOUNS:
        return True
    conjuncts = find_conjuncts(syntax, *span)
    shares_article = syntax.words[span[0]] in ("a", "an") and (
        syntax.pos_codes[conjuncts[-1][0]] in pos.COMMON_NOUN + pos.ADJECTIVE
    )
    return len(conjuncts) > 1 and not shares_article
