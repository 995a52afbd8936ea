"""Find the semantic head, the core and the conjuncts of a phrase.

A phrase is the words of `sentence` from `start` up to `end`. The rules use the constituents where
the sentence has a tree, and fall back on regular expressions over the part-of-speech codes that
`spacy_srl.syntax.pos` defines.
"""

import re
from itertools import pairwise

from spacy_srl.core.trees import Constituent
from spacy_srl.syntax import pos
from spacy_srl.syntax.content_words import COMPANY_SUFFIXES
from spacy_srl.syntax.function_words import (
    CONJUNCTIONS,
    CORRELATIVE_CONJUNCTIONS,
    FREE_RELATIVES,
    QUANTIFIERS,
)
from spacy_srl.syntax.parsed_sentence import ParsedSentence, WordSpan

_LEADING_MARKERS = re.compile(r"[q(,:]*(?:(?:R*[ITr]+|[GE][IT](?=D))q*(?=.))?")
"""Opening punctuation and prepositions: *right out of*, or *according to* before a determiner."""
_CHUNK = re.compile(
    r"(?:[RDJ]*[IT]?[$C]|[RDJEGq&]*)(?:[JNMC$EGq-]|s[RD]*|(?<=J)[,&](?=J)|&(?=[NM]))*"
)
"""A quantity or determiners, then modifiers and nouns: *the bank's new, larger office*."""
_SIMPLE_NOUN_PHRASE = re.compile("D?J*[NM]{1,2}")
"""An optional determiner, adjectives, and one or two nouns: *the old farm house*."""
_UP_TO_CHUNK_HEAD = re.compile(r".*[NMC]|.*[DJ]")
"""Everything up to the last noun or number, or else up to the last determiner or adjective."""
_UP_TO_NOMINAL_HEAD = re.compile(r".*[NM]|.*[CP]|.*[JG]|.*[DW]|.*[^q(),:.&s-]")
"""Everything up to the last word that can head a noun phrase, with the best word class first."""
_FINAL_AMOUNT = re.compile(r"\$C+q*$")
"""An amount of money at the end of a phrase: *$ 5 million*."""
_CONTENT_WORD = re.compile(r"[JNMC$VBGE]|[^q(,:](?=[q).,:]*$)")
"""An open-class word, or else the last word before the closing punctuation."""
_MAIN_VERB = re.compile(f"[{pos.MAIN_VERBS}]")
_FINITE_VERB = re.compile(f"[{pos.FINITE_VERBS}]")
_CONJUNCT_SEPARATOR = re.compile(r",?&|,|:")
"""A conjunction with an optional comma before it, a comma or a semicolon."""
_FINAL_CHUNK = re.compile(r"(?:D?[JNMC$s-]*[NMC]|P|D)$")
"""A noun chunk, a pronoun or a lone determiner at the end of the searched range."""

_NOUN_PHRASE_LABELS = ("NP", "WHNP", "NML")
_POSTMODIFIER_LABELS = ("S", "PP", "VP")
_NOUN_PHRASE_STARTS = pos.DETERMINER + pos.NOUNS_AND_PRONOUNS + pos.ADJECTIVE + pos.NUMBER
_ONE_WORD_CHUNKS = pos.PRONOUN + pos.WH_PRONOUN
_SPECIFIERS = pos.DETERMINER + pos.ADJECTIVE + pos.NUMBER
_BEFORE_FIRST_CONJUNCT = pos.DETERMINER + pos.CONJUNCTION + pos.ADVERB


def skip_leading_markers(sentence: ParsedSentence, start: int, end: int) -> int:
    """Return the index of the phrase's first word after any preposition or opening punctuation.

    In *to the bank*, that is *the*.
    """
    if sentence.pos_codes[start] in _NOUN_PHRASE_STARTS:
        return start
    markers = _LEADING_MARKERS.match(sentence.pos_codes, start, end)
    content_start = markers.end() if markers and markers.end() < end else start
    # The preposition of "about ten people" is part of the quantifier phrase.
    if content_start > start and any(
        label.endswith("QP")
        for _, _, label in sentence.get_constituents_starting_in(content_start - 1, content_start)
    ):
        return content_start - 1
    return content_start


def _find_chunk_end(pos_codes: str, start: int, end: int) -> int:
    """Return the end, at most `end`, of the noun chunk at `start`, or 0 if there is none."""
    if pos_codes[start] in _ONE_WORD_CHUNKS:
        return start + 1
    chunk = _CHUNK.match(pos_codes, start, end)
    up_to_head = _UP_TO_CHUNK_HEAD.match(pos_codes, start, chunk.end()) if chunk else None
    return up_to_head.end() if up_to_head else 0


def find_base_end(sentence: ParsedSentence, start: int, end: int) -> int:
    """Return the end of the smallest noun phrase at `start`, or 0 if the phrase is not nominal.

    In *the owner of the farm*, that is the end of *the owner*. A possessor does not count, so
    *the owner's son* is one base noun phrase.
    """
    pos_codes, base_end = sentence.pos_codes, 0
    for _, phrase_end, label in sentence.get_constituents_starting_in(start, start + 1):
        if phrase_end <= end:
            is_clause_or_verb_phrase = label[0] in "SV"
            if not base_end and is_clause_or_verb_phrase:
                return 0
            if "NP" in label and (pos_codes[phrase_end - 1] != pos.POSSESSIVE or not base_end):
                base_end = phrase_end
    if not base_end:
        chunk_end = _find_chunk_end(pos_codes, start, end)
        is_clause_subject = chunk_end < end and pos_codes[chunk_end] in pos.FINITE_VERBS
        return 0 if is_clause_subject else chunk_end
    if base_end < end and pos_codes[base_end - 1] == pos.POSSESSIVE:
        # The first conjunct of "Ann's son and heir" is not a constituent, but its possessor is.
        return max(base_end, _find_chunk_end(pos_codes, base_end, end))
    if base_end - start > 2:
        # The treebank keeps the clause of "the decision to leave" inside the smallest noun phrase.
        for inner_start, inner_end, label in sentence.get_constituents_starting_in(
            start + 1, base_end
        ):
            is_postmodifier = inner_end == base_end and label.startswith(_POSTMODIFIER_LABELS)
            if is_postmodifier and pos_codes[inner_start - 1] in pos.NOUNS:
                return inner_start
    return base_end


def find_phrase_end(sentence: ParsedSentence, start: int) -> int:
    """Return the end of the widest constituent that starts at `start`.

    If none starts there, return the end of the noun chunk, or 0 if there is no chunk either.
    """
    for _, end, _ in sentence.get_constituents_starting_in(start, start + 1):
        return end
    word_count = len(sentence.words)
    chunk_start = skip_leading_markers(sentence, start, word_count)
    return _find_chunk_end(sentence.pos_codes, chunk_start, word_count)


def _is_noun_chunk(pos_codes: str, start: int, end: int) -> bool:
    """Return whether the span from `start` to `end` is one chunk and does not end in an
    adjective."""
    return (
        start < end
        and _find_chunk_end(pos_codes, start, end) == end
        and pos_codes[end - 1] != pos.ADJECTIVE
    )


def _find_flat_conjuncts(sentence: ParsedSentence, start: int, end: int) -> list[WordSpan]:
    """Return the conjuncts of a phrase that has no internal structure, or [] if it has none.

    *Cats and dogs* has two. *Oil and gas prices* has none, because the conjuncts share a head, and
    *the Food and Drug Agency* has none, because it is one name.
    """
    pos_codes = sentence.pos_codes
    separators = _CONJUNCT_SEPARATOR.finditer(pos_codes, start, end)
    boundaries = [start, *(index for separator in separators for index in separator.span())]
    conjuncts = list(zip(boundaries[::2], [*boundaries[1::2], end], strict=True))
    last_start = conjuncts[-1][0]
    has_final_conjunction = len(conjuncts) > 1 and pos_codes[last_start - 1] == pos.CONJUNCTION
    if not has_final_conjunction or "&" in sentence.words[start:end]:
        return []
    if not all(_is_noun_chunk(pos_codes, *conjunct) for conjunct in conjuncts):
        return []
    if pos_codes[last_start] == pos.PROPER_NOUN:
        is_one_name = (
            pos_codes[start] == pos.DETERMINER and pos_codes[conjuncts[0][1] - 1] == pos.PROPER_NOUN
        )
        return [] if is_one_name else conjuncts
    has_shared_head = end - last_start > 1 and pos_codes[last_start] not in _SPECIFIERS
    return [] if has_shared_head else conjuncts


def get_children(sentence: ParsedSentence, start: int, end: int) -> list[Constituent]:
    """Return the widest constituents strictly inside the span from `start` to `end`."""
    children: list[Constituent] = []
    next_start = start
    for child in sentence.get_constituents_starting_in(start, end):
        if next_start <= child[0] and child[1] <= end and child[1] - child[0] < end - start:
            children.append(child)
            next_start = child[1]
    return children


def find_conjuncts(sentence: ParsedSentence, start: int, end: int) -> list[WordSpan]:
    """Return the coordinated noun phrases of the phrase, or else the phrase itself.

    *To both the bank and its owner* gives *the bank* and *its owner*. The conjunction may also be
    *as well as*.
    """
    start = skip_leading_markers(sentence, start, end)
    words, pos_codes = sentence.words, sentence.pos_codes
    uncoordinated = [(start, end)]
    if pos.CONJUNCTION not in pos_codes[start:end] and "well" not in words[start:end]:
        return uncoordinated
    children = get_children(sentence, start, end)
    noun_phrases = [
        (child_start, child_end)
        for child_start, child_end, label in children
        if label.startswith("NP") and pos_codes[child_end - 1] != pos.POSSESSIVE
    ]
    gaps = [words[left[1] : right[0]] for left, right in pairwise(noun_phrases)]
    is_coordinated = any("well" in gap or not CONJUNCTIONS.isdisjoint(gap) for gap in gaps)
    if is_coordinated and not pos_codes[start : noun_phrases[0][0]].strip(_BEFORE_FIRST_CONJUNCT):
        first_start, first_end = noun_phrases[0]
        if words[first_start] in CORRELATIVE_CONJUNCTIONS and first_end > first_start + 1:
            first_start += 1
        return [(first_start, first_end), *noun_phrases[1:]]
    has_postmodified_head = (
        noun_phrases
        and noun_phrases[0][0] == start
        and pos_codes[noun_phrases[0][1]] != pos.CONJUNCTION
    )
    if has_postmodified_head:
        head_conjuncts = find_conjuncts(sentence, *noun_phrases[0])
        return head_conjuncts if len(head_conjuncts) > 1 else uncoordinated
    has_coordinated_modifier = any(
        label.startswith("NML") and pos.CONJUNCTION in pos_codes[child_start:child_end]
        for child_start, child_end, label in children
    )
    if has_coordinated_modifier:
        return uncoordinated
    if words[start] in CORRELATIVE_CONJUNCTIONS:
        start += 1
    return _find_flat_conjuncts(sentence, start, end) or uncoordinated


def find_base_span(sentence: ParsedSentence, start: int, end: int) -> WordSpan | None:
    """Return the smallest noun phrase around the head, or None if the phrase is not nominal.

    *To the owner of the farm* gives *the owner*. A coordination gives its first conjunct.
    """
    start = skip_leading_markers(sentence, start, end)
    if sentence.words[start] in CORRELATIVE_CONJUNCTIONS:
        start, end = find_conjuncts(sentence, start, end)[0]
    base_end = find_base_end(sentence, start, end)
    if not base_end:
        return None
    if sentence.pos_codes[base_end - 1] == pos.POSSESSIVE and base_end - start > 1:
        base_end -= 1
    if pos.CONJUNCTION in sentence.pos_codes[start:base_end]:
        return find_conjuncts(sentence, start, base_end)[0]
    return start, base_end


def is_finite_clause(sentence: ParsedSentence, start: int, end: int) -> bool:
    """Return whether the phrase is a clause with a tensed verb, although a noun phrase starts it.

    *That in May, prices rose* is one. *The prices that rose* is not.
    """
    pos_codes = sentence.pos_codes
    if not (verb := _FINITE_VERB.search(pos_codes, start, end)):
        return False
    if sentence.words[start] == "that" and pos_codes[start] == pos.PREPOSITION:
        return True
    start = skip_leading_markers(sentence, start, end)
    enclosing = sentence.get_enclosing_constituents(verb.start(), start)
    is_in_noun_phrase = any(label.startswith(_NOUN_PHRASE_LABELS) for _, _, label in enclosing)
    has_relative_word = not set(pos_codes[start : verb.start()]).isdisjoint(pos.WH_WORDS)
    return bool(sentence.constituents) and not is_in_noun_phrase and not has_relative_word


def find_core_span(sentence: ParsedSentence, start: int, end: int) -> WordSpan:
    """Return the base noun phrase, with the *of* phrase that a quantity or a name requires.

    *Most of the banks* and *Bank of England* keep their *of* phrase. A phrase that is not nominal
    is returned unchanged.
    """
    words, pos_codes = sentence.words, sentence.pos_codes
    is_simple = _SIMPLE_NOUN_PHRASE.fullmatch(pos_codes, start, end)
    base_span = None if is_simple else find_base_span(sentence, start, end)
    if base_span is None or is_finite_clause(sentence, start, end):
        return start, end
    base_start, base_end = base_span
    follows_quote = pos_codes[start:base_start][-1:] == pos.QUOTE
    if follows_quote and pos_codes.count(pos.QUOTE, base_start, base_end) % 2:
        base_start -= 1
    if base_end + 1 < end and words[base_end] == "of":
        is_quantity = pos_codes[base_end - 1] == pos.NUMBER or words[base_end - 1] in QUANTIFIERS
        is_name = pos_codes[base_end - 1] == pos_codes[base_end + 1] == pos.PROPER_NOUN
        if is_quantity or is_name:
            return base_start, find_base_end(sentence, base_end + 1, end) or base_end
    return base_start, base_end


def _find_non_nominal_head(sentence: ParsedSentence, start: int, end: int) -> int:
    """Return the index of a clause's main verb, or of any other phrase's first content word.

    *That it has been sold* gives *sold*. A free relative gives its pronoun: *what* in *what she
    sold*.
    """
    pos_codes = sentence.pos_codes
    content_start = skip_leading_markers(sentence, start, end)
    if sentence.words[content_start] in FREE_RELATIVES:
        return content_start
    verb_phrases = [
        (phrase_start, phrase_end)
        for phrase_start, phrase_end, label in sentence.get_constituents_starting_in(start, end)
        if "VP" in label and phrase_end <= end
    ]
    if verb_phrases:
        start = max(verb_phrases, key=lambda span: span[1] - span[0])[0]
    first_verb = _MAIN_VERB.search(pos_codes, start, end)
    if not first_verb:
        content_word = _CONTENT_WORD.search(pos_codes, start, end)
        return content_word.start() if content_word else start
    verb_index = first_verb.start()
    for index in range(verb_index + 1, end):
        if pos_codes[index] in pos.NONFINITE_VERBS:
            verb_index = index
        elif pos_codes[index] != pos.ADVERB:
            break
    return verb_index


def find_semantic_head(sentence: ParsedSentence, start: int, end: int) -> int:
    """Return the index of the content word that heads the phrase.

    *In the old barn* gives *barn*, *Acme Inc. (ACM)* gives *Acme*, and *$ 5 million* gives *$*.
    """
    base_span = find_base_span(sentence, start, end)
    if base_span is None:
        return _find_non_nominal_head(sentence, start, end)
    start, end = base_span
    pos_codes = sentence.pos_codes
    bracket_index = pos_codes.find(pos.OPEN_BRACKET, start + 1, end)
    if bracket_index > 0 and pos_codes[bracket_index - 1] in pos.NOUNS_AND_NUMBERS:
        end = bracket_index
    while end - start > 1 and (
        sentence.words[end - 1].rstrip(".") in COMPANY_SUFFIXES
        or pos_codes[end - 1] in pos.COMMA_AND_PERIOD
    ):
        end -= 1
    if amount := _FINAL_AMOUNT.search(pos_codes, start, end):
        return amount.start()
    up_to_head = _UP_TO_NOMINAL_HEAD.match(pos_codes, start, end)
    return up_to_head.end() - 1 if up_to_head else start


def find_noun_phrase_ending_at(sentence: ParsedSentence, end: int) -> WordSpan | None:
    """Return the widest noun phrase that ends at `end` or at a comma just before it, or None.

    In *the old farm, which she sold*, the index of *which* gives *the old farm*.
    """
    follows_comma = end and sentence.pos_codes[end - 1] == pos.COMMA
    for target_end in (end, end - 1) if follows_comma else (end,):
        for start, phrase_end, label in sentence.get_enclosing_constituents(target_end - 1):
            if phrase_end == target_end and label.startswith(_NOUN_PHRASE_LABELS):
                return start, target_end
        if not sentence.constituents and (
            chunk := _FINAL_CHUNK.search(sentence.pos_codes, 0, target_end)
        ):
            return chunk.span()
    return None
