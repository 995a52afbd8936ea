"""High-precision rules that link names, however far apart they are in a document."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from spacy_srl.coreference.partition import Name, Partition
from spacy_srl.syntax.names import is_acronym, is_acronym_of, is_surname_of
from spacy_srl.syntax.parsed_sentence import WordSpan

type NamedMentions = Sequence[tuple[WordSpan, Name]]
"""Mentions that have a proper name, in text order."""

_MIN_REPEAT_DISTANCE = 400
"""In words. The model is more accurate than the rule for a name that is repeated sooner."""
_MAX_NAMESAKE_COUNT = 50
"""A short name is compared with at most this many distinct full names."""


def link_repeated_names(partition: Partition, mentions: NamedMentions) -> None:
    """Link each mention to a distant one that has the same name: *Ann Lee ... Dr Ann Lee*.

    A surname is excluded if several full names end with it, as it may denote any of them.
    """
    full_names = _index_by_last_word(mentions)
    previous_spans: dict[Name, WordSpan] = {}
    for span, name in mentions:
        previous_span = previous_spans.get(name, span)
        is_ambiguous = len(name) == 1 and len(full_names.get(name[0], ())) > 1
        if span[0] - previous_span[0] >= _MIN_REPEAT_DISTANCE and not is_ambiguous:
            partition.link_spans(previous_span, span)
        previous_spans[name] = span


def link_surnames(partition: Partition, mentions: NamedMentions) -> None:
    """Link a surname to the one earlier full name that it ends: *Oren Talbot ... Mr Talbot*."""
    full_names = _index_by_last_word(mentions)
    for span, name in mentions:
        namesakes = full_names.get(name[-1], {})
        if len(namesakes) == 1:
            ((full_name, first_span),) = namesakes.items()
            if first_span < span and is_surname_of(name, full_name):
                partition.link_spans(first_span, span)


def link_acronyms(partition: Partition, mentions: NamedMentions) -> None:
    """Link an acronym to the one name that it abbreviates: *National Grain Board ... the NGB*."""
    names_by_initial: defaultdict[str, dict[Name, WordSpan]] = defaultdict(dict)
    for span, name in mentions:
        if len(name) > 1 and len(names := names_by_initial[name[0][0]]) < _MAX_NAMESAKE_COUNT:
            names.setdefault(name, span)
    expansions: dict[str, list[WordSpan]] = {}
    for span, (word, *other_words) in mentions:
        if not other_words and is_acronym(word):
            if word not in expansions:
                expansions[word] = list(_iter_expansions(word, names_by_initial[word[0]]))
            if len(expansions[word]) == 1:
                partition.link_spans(expansions[word][0], span)


def _iter_expansions(acronym: str, names: dict[Name, WordSpan]) -> Iterator[WordSpan]:
    return (span for name, span in names.items() if is_acronym_of(acronym, name))


def _index_by_last_word(mentions: NamedMentions) -> dict[str, dict[Name, WordSpan]]:
    """Return the first mention of each full name, grouped by the name's last word."""
    full_names: defaultdict[str, dict[Name, WordSpan]] = defaultdict(dict)
    for span, name in mentions:
        if len(name) > 1:
            full_names[name[-1]].setdefault(name, span)
    return full_names
