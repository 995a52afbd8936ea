"""Rules for coordinated verbs: the object that they share, and whether they are alternatives."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from spacy_srl.core.trees import Constituent
from spacy_srl.events.constituents import get_category, get_child_nodes
from spacy_srl.events.mention import EventMention
from spacy_srl.propbank.word_classes import INTRANSITIVE_ROLESETS
from spacy_srl.storage.sentence_view import SentenceView
from spacy_srl.syntax import pos
from spacy_srl.syntax.function_words import DISJUNCTIONS
from spacy_srl.syntax.parsed_sentence import ParsedSentence

_VERB_SEPARATOR = re.compile(r"(?:,?&(?:[x-]?&)?|,)R*")
"""The words between adjacent verbs: a comma or a conjunction, and adverbs such as *otherwise*."""
_CLAUSE_CATEGORIES = ("S", "SINV", "SQ")
_CONJUNCT_CATEGORIES = (*_CLAUSE_CATEGORIES, "VP", "SBAR", *(f"[{code}]" for code in pos.VERBS))


def find_verb_series(
    syntax: ParsedSentence, mentions: Sequence[EventMention]
) -> list[list[EventMention]]:
    """Return each series of adjacent, coordinated verbs: *copy, tamper with or otherwise alter*."""
    all_series: list[list[EventMention]] = []
    pos_codes = syntax.pos_codes
    for left, right in pairwise(mention for mention in mentions if mention.verb_group):
        gap = left.predicate_spans[-1][1], right.predicate_spans[0][0]
        has_same_form = pos_codes[left.word_index] == pos_codes[right.word_index]
        if has_same_form and _VERB_SEPARATOR.fullmatch(pos_codes, *gap):
            if not all_series or all_series[-1][-1] is not left:
                all_series.append([left])
            all_series[-1].append(right)
    return [
        series
        for series in all_series
        if pos.CONJUNCTION in pos_codes[series[0].word_index : series[-1].word_index]
    ]


def _lacks_object(syntax: ParsedSentence, verb: EventMention) -> bool:
    """Return whether `verb`, which is not the last of its series, needs the series' object.

    *Defend* does in *shall defend and indemnify her*. *Stopped* does not in *stopped and bought
    milk*, where the tree makes it a whole verb phrase.
    """
    group, index = verb.verb_group, verb.word_index
    assert group
    if verb.object or group.is_passive or (verb.subject and verb.subject.role != "ARG0"):
        return False
    if syntax.constituents and (index, index + 1, "VP") not in syntax.get_constituents_starting_in(
        index, index + 1
    ):
        return True
    return syntax.pos_codes[index] == pos.BASE_VERB and verb.roleset not in INTRANSITIVE_ROLESETS


def share_object(syntax: ParsedSentence, series: Sequence[EventMention]) -> None:
    """Give each transitive verb of `series` that has no object the object of the next verb.

    In *will indemnify and defend the Buyer*, *the Buyer* is the object of both.
    """
    shared = None
    for verb in reversed(series):
        if verb.object and verb.object.start > series[-1].word_index:
            is_direct = syntax.pos_codes[verb.object.start] not in pos.PREPOSITIONS_AND_TO
            shared = verb.object if is_direct or syntax.words[verb.object.start] == "that" else None
        elif shared and _lacks_object(syntax, verb):
            verb.object, verb.is_event = shared, True


def iter_clause_constituents(syntax: ParsedSentence, event: EventMention) -> Iterator[Constituent]:
    """Yield the verb phrases and clauses that `event` heads or is a conjunct of, innermost first.

    In *She said that he came and left*, those of *left* end with *he came and left*.
    """
    group = event.verb_group
    assert group
    auxiliary_index = group.word_indices[0] if group.word_indices else group.start
    is_in_clause = False
    for constituent in reversed(syntax.get_enclosing_constituents(event.word_index)):
        category = get_category(constituent)
        if constituent[0] > auxiliary_index:
            yield constituent
        elif category in _CLAUSE_CATEGORIES:
            if is_in_clause and not group.is_finite:
                return
            is_in_clause = True
            yield constituent
        elif category == "VP" and not is_in_clause:
            yield constituent
        else:
            if not is_in_clause and constituent[2].endswith(("S", "VP")):
                yield constituent
            return


def _is_joined_by_or(conjunctions: Sequence[tuple[int, str]], word_index: int) -> bool:
    """Return whether the nearest of `conjunctions` on a side of `word_index` is *or*.

    Each conjunction is an index and a word. In *inspect and accept or reject*, the result is false
    only for *inspect*.
    """
    before = [word for index, word in conjunctions if index < word_index]
    after = [word for index, word in conjunctions if index > word_index]
    return not DISJUNCTIONS.isdisjoint([*before[-1:], *after[:1]])


def _is_disjunct(syntax: ParsedSentence, event: EventMention) -> bool:
    """Return whether the tree joins the phrase or the clause of `event` to another with *or*."""
    for start, end, label in iter_clause_constituents(syntax, event):
        if DISJUNCTIONS.isdisjoint(syntax.words[start:end]) or not label.endswith(("S", "VP")):
            continue
        children = get_child_nodes(syntax, start, end)
        conjuncts = [child for child in children if get_category(child) in _CONJUNCT_CATEGORIES]
        conjunctions = [
            (index, syntax.words[index])
            for index, _, child_label in (children if conjuncts else ())
            if child_label == f"[{pos.CONJUNCTION}]" and conjuncts[0][0] < index < conjuncts[-1][0]
        ]
        if _is_joined_by_or(conjunctions, event.word_index):
            return True
    return False


def assign_alternatives(
    sentence: SentenceView,
    mentions: Sequence[EventMention],
    all_series: Sequence[Sequence[EventMention]],
) -> None:
    """Set `is_alternative` on the `mentions` that *or* joins: *shall return or destroy it*.

    A negated verb is not an alternative, because *shall not copy or sell it* forbids each.
    """
    syntax, item_start = sentence.syntax, sentence.alternative_start
    if item_start is None and DISJUNCTIONS.isdisjoint(syntax.words):
        return
    disjuncts = {
        verb
        for series in all_series
        for verb in series
        if _is_joined_by_or(
            [
                (index, syntax.words[index])
                for index in range(series[0].word_index, series[-1].word_index)
                if syntax.pos_codes[index] == pos.CONJUNCTION
            ],
            verb.word_index,
        )
    }
    for mention in mentions:
        governor = mention.governor
        is_under_negation = governor and governor.negated and not mention.is_finite
        if mention.verb_group and not mention.negated and not is_under_negation:
            heads_item = (
                item_start is not None
                and mention.word_index >= item_start
                and not (governor and governor.word_index >= item_start)
                and not mention.modifies_noun
            )
            mention.is_alternative = (
                heads_item or mention in disjuncts or _is_disjunct(syntax, mention)
            )
