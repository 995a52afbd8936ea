"""Rules that make an idiom one predicate, and give a phrasal verb the lemma of its own words."""

from collections import defaultdict
from dataclasses import replace
from functools import lru_cache

from spacy_srl.events.mention import EventMention
from spacy_srl.propbank.lexicon import PART_OF_SPEECH_BITS, load_default_lexicon
from spacy_srl.propbank.word_classes import IDIOMS
from spacy_srl.storage.sentence_view import ArgumentSpan
from spacy_srl.syntax import pos
from spacy_srl.syntax.content_words import COPULAS
from spacy_srl.syntax.function_words import POSSESSIVE_DETERMINERS
from spacy_srl.syntax.morphology import generate_lemma_candidates, guess_lemma
from spacy_srl.syntax.noun_phrases import find_base_end, find_phrase_end
from spacy_srl.syntax.parsed_sentence import ParsedSentence

_IDIOMS_BY_VERB = defaultdict[str, list[list[str]]](list)
for _idiom in sorted(IDIOMS, key=lambda idiom: (-len(idiom), idiom)):
    _IDIOMS_BY_VERB[_idiom.partition("_")[0]].append(_idiom.split("_"))
_OPTIONAL_WORD_CODES = pos.DETERMINER + pos.ADJECTIVE
_BARE_NOUN_PHRASE_CODES = pos.PREPOSITION + pos.COMMON_NOUN


@lru_cache(maxsize=1 << 13)
def _get_idioms(verb: str) -> dict[str, list[list[str]]]:
    """Return the idioms that start with a lemma of the word `verb`, keyed by their second word."""
    idioms: dict[str, list[list[str]]] = {}
    for lemma in generate_lemma_candidates(verb):
        for idiom in _IDIOMS_BY_VERB.get(lemma, ()):
            idioms.setdefault(idiom[1], []).append(idiom)
    return idioms


def _match_literally(syntax: ParsedSentence, word_index: int) -> tuple[list[str], int] | None:
    """Return the longest idiom at `word_index` that ends in a whole noun phrase, and its end.

    *They took part* and *He made up his mind* have one. *They took part of it* and *They took
    place mats* do not.
    """
    for idiom in _get_idioms(syntax.words[word_index]).get(syntax.get_word(word_index + 1), ()):
        end = word_index + len(idiom)
        words = list(syntax.words[word_index + 1 : end + 1])
        if syntax.get_word(end - 1) in POSSESSIVE_DETERMINERS:
            del words[len(idiom) - 2]
            end += 1
        if words[: len(idiom) - 1] != idiom[1:]:
            continue
        last_code, next_code = syntax.pos_codes[end - 1], syntax.pos_codes[end : end + 1]
        is_partitive = idiom[-1] == "part" and syntax.get_word(end) == "of"
        is_premodifier = next_code in (pos.COMMON_NOUN, pos.HYPHEN)
        if last_code == pos.COMMON_NOUN and not is_partitive and not is_premodifier:
            return idiom, end
    return None


def _match_light_verb(
    syntax: ParsedSentence, mention: EventMention
) -> tuple[list[str], int] | None:
    """Return the light verb of `mention` and its bare noun, if no verb has the noun's lemma.

    *Gave way* has the lemma *give_way*, whereas *made use* has the lemma *use*.
    """
    index, lexicon = mention.word_index, load_default_lexicon()
    is_bare = mention.predicate_spans[-1] == (index + 1, index + 2)
    if not is_bare or lexicon.get_pos_bits(mention.lemma) & PART_OF_SPEECH_BITS["verb"]:
        return None
    return [guess_lemma(syntax.words[index], is_verb=True), syntax.words[index + 1]], index + 2


def _match_roleset_words(syntax: ParsedSentence, word_index: int, idiom: list[str]) -> int:
    """Return the end of the words of `idiom` after `word_index`, or 0 if they do not follow.

    Determiners and adjectives may intervene: *drew a clear line* matches *draw_line*.
    """
    index = word_index + 1
    for word in idiom[1:]:
        while index < len(syntax.words) and syntax.words[index] != word:
            if syntax.pos_codes[index] not in _OPTIONAL_WORD_CODES:
                return 0
            index += 1
        index += 1
    return index if index <= len(syntax.words) else 0


def _extend_predicate(mention: EventMention, end: int) -> None:
    """Extend the predicate of `mention` up to `end`, and remove its words from the arguments."""
    word_index = mention.word_index
    mention.predicate_spans = [(mention.predicate_spans[0][0], end)]
    mention.other_arguments = [
        replace(argument, start=end) if word_index < argument.start < end else argument
        for argument in mention.other_arguments
        if not word_index < argument.start < argument.end <= end
        and argument.role not in ("ARGM-PRR", "ARGM-LVB")
    ]


def _attach_distant_idiom(syntax: ParsedSentence, mention: EventMention) -> None:
    """Add to the predicate of `mention` an argument that completes an idiom after the object.

    An example is *into account* in *took the delay into account*.
    """
    idioms = _get_idioms(syntax.words[mention.word_index])
    for argument in mention.other_arguments if idioms else ():
        start, end = argument.start, argument.end
        if start > mention.word_index and syntax.pos_codes[start:end] == _BARE_NOUN_PHRASE_CODES:
            for idiom in idioms.get(syntax.words[start], ()):
                if idiom[1:] == list(syntax.words[start:end]):
                    mention.lemma = "_".join(idiom)
                    mention.predicate_spans.append((start, end))
                    mention.other_arguments = [
                        other for other in mention.other_arguments if other is not argument
                    ]
                    return


def _has_resultative(syntax: ParsedSentence, word_index: int) -> bool:
    """Return whether the verb at `word_index` precedes an adjective and then a noun phrase."""
    index = word_index + 1
    if syntax.pos_codes[index : index + 1] != pos.ADJECTIVE:
        return False
    next_code = syntax.pos_codes[index + 1 : index + 2]
    if next_code == pos.PROPER_NOUN:
        # In "visited northern Italy", the adjective and the name form one noun phrase.
        phrases = syntax.get_constituents_starting_in(index, index + 1)
        return bool(syntax.constituents) and not any("NP" in label for _, _, label in phrases)
    return next_code == pos.DETERMINER and syntax.words[index] not in ("such", "half", "many")


def _attach_resultative(syntax: ParsedSentence, mention: EventMention) -> None:
    """Add to the predicate of `mention` an adjective that precedes its object.

    In *hold harmless the Buyer*, the predicate is *hold harmless* and the object is *the Buyer*.
    """
    end = mention.word_index + 2
    phrase_end = find_phrase_end(syntax, end)
    if mention.lemma in COPULAS or not find_base_end(syntax, end, phrase_end or end):
        return
    _extend_predicate(mention, end)
    mention.lemma += f"_{syntax.words[end - 1]}"
    role_name = load_default_lexicon().get_role_name(mention.roleset, "ARG1")
    theme = ArgumentSpan(end, phrase_end, "ARG1", role_name, mention.frame.record.score)
    mention.other_arguments = [
        *(other for other in mention.other_arguments if other.end <= end),
        theme,
        *(other for other in mention.other_arguments if other.start >= phrase_end),
    ]


def _correct_phrasal_lemma(syntax: ParsedSentence, mention: EventMention) -> None:
    """Give `mention` the lemma of its own verb and particles, if its roleset has other ones.

    One roleset covers synonyms, so *coming off* may have the roleset `come_across`.
    """
    lexicon, word_index = load_default_lexicon(), mention.word_index
    verb = mention.lemma.partition("_")[0]
    if verb not in generate_lemma_candidates(syntax.words[word_index]):
        # The word is itself a compound, as "layoff" is.
        return
    particles = tuple(syntax.words[index] for index in mention.frame.particles)
    for sense in () if particles else lexicon.find_senses(syntax.words, word_index):
        if lexicon.rolesets[sense.roleset_id] == mention.roleset:
            particles = sense.particles
    mention.lemma = "_".join([verb, *particles])


def attach_idiom(syntax: ParsedSentence, mention: EventMention) -> None:
    """Make the idiom that starts at the verb of `mention`, if there is one, its predicate.

    *They took part in it* has the predicate *took part* and the lemma *take_part*.
    """
    word_index = mention.word_index
    match = _match_literally(syntax, word_index)
    if match := match or (_match_light_verb(syntax, mention) if mention.is_light_verb else None):
        idiom, end = match
        mention.lemma, mention.is_idiom = "_".join(idiom), True
        _extend_predicate(mention, end)
    elif mention.is_light_verb:
        return
    elif "_" in mention.lemma:
        end = _match_roleset_words(syntax, word_index, mention.lemma.split("_"))
        if not end:
            _correct_phrasal_lemma(syntax, mention)
        elif syntax.pos_codes[end - 1] == pos.COMMON_NOUN:
            mention.is_idiom = True
            _extend_predicate(mention, end)
    elif _has_resultative(syntax, word_index):
        _attach_resultative(syntax, mention)
    else:
        _attach_distant_idiom(syntax, mention)
