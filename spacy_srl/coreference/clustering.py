"""Build a document's clusters from the antecedent probabilities and the rules for names."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from spacy_srl.core.probabilities import compute_log_odds
from spacy_srl.coreference.antecedents import Antecedents, iter_antecedents
from spacy_srl.coreference.defined_terms import iter_defined_terms
from spacy_srl.coreference.features import PRONOUN_LEMMAS, fold_case
from spacy_srl.coreference.model import Mentions
from spacy_srl.coreference.name_rules import (
    NamedMentions,
    link_acronyms,
    link_repeated_names,
    link_surnames,
)
from spacy_srl.coreference.partition import Cluster, Partition
from spacy_srl.syntax.name_locator import POSSESSIVE_MARKERS
from spacy_srl.syntax.parsed_sentence import WordSpan

MIN_LINK_PROBABILITY = 0.35
MIN_NEW_HEAD_PROBABILITY = 0.45
"""For a mention whose head the cluster lacks, as when *the company* joins *Acme*."""
MIN_PRONOUN_CONFIDENCE = {"he": 0.4, "she": 0.4, "it": 0.5, "they": 0.7}
"""A pronoun with a lower confidence is removed from its cluster, because it would name an actor."""
MIN_PRONOUN_MARGIN = 1.2
"""A pronoun's cluster must be this many times as likely as any other that it could join."""
NAME_RULES = (link_repeated_names, link_surnames, link_acronyms)
MIN_NAME_PROBABILITY = 0.2
"""The rules for names apply to spans that are at least this likely to be mentions."""
_COMPANY_NOUNS = ("company", "corporation", "firm")


def _is_definite_company(words: Sequence[str]) -> bool:
    """Return whether the mention `words` is like *the company*, which needs an antecedent."""
    length = len(words) - (words[-1] in POSSESSIVE_MARKERS)
    return length == 2 and words[0].lower() == "the" and words[1] in _COMPANY_NOUNS


def _link_mention(
    partition: Partition, span: WordSpan, antecedents: Antecedents, spans: Sequence[WordSpan]
) -> None:
    """Add `span` to the compatible cluster that has enough of its antecedents' probability."""
    totals: defaultdict[Cluster, float] = defaultdict(float)
    for index, probability in antecedents:
        totals[partition.get_cluster(spans[index])] += probability
    cluster, possible_total = partition.get_cluster(span), 1.0
    if _is_definite_company(partition.words[slice(*span)]):
        possible_total = sum(totals.values())
    candidates = iter(sorted(totals, key=totals.__getitem__, reverse=True))
    for best in candidates:
        if cluster.is_compatible(best):
            break
        possible_total -= totals[best]
    else:
        return
    threshold = MIN_LINK_PROBABILITY
    if not cluster.head_lemmas.isdisjoint(MIN_PRONOUN_CONFIDENCE):
        second = next(filter(cluster.is_compatible, candidates), None)
        if (
            second
            and second.heads.isdisjoint(best.heads)
            and totals[best] < MIN_PRONOUN_MARGIN * totals[second]
        ):
            return
    elif cluster.head_lemmas.isdisjoint(best.head_lemmas):
        threshold = MIN_NEW_HEAD_PROBABILITY
    if totals[best] >= threshold * max(possible_total, 0.5):
        partition.merge_clusters(cluster, best)


def _select_named_mentions(
    partition: Partition, spans: Sequence[WordSpan], mentions: Mentions
) -> NamedMentions:
    """Return the spans that have a name. Of those that share a head, only the best is kept."""
    min_logit = compute_log_odds(MIN_NAME_PROBABILITY)
    best_by_head: dict[int, tuple[bool, float, WordSpan]] = {}
    heads, logits = mentions.keys.head_words.tolist(), mentions.logits.tolist()
    for span, head, logit in zip(spans, heads, logits, strict=True):
        is_linked = partition.is_linked(span)
        if is_linked or logit >= min_logit:
            entry = is_linked, logit, span
            best_by_head[head] = max(entry, best_by_head.get(head, entry))
    best_spans = sorted(span for *_, span in best_by_head.values())
    return [(span, name) for span in best_spans if (name := partition.get_name(span))]


def _link_defined_terms(partition: Partition, spans: Sequence[WordSpan]) -> None:
    """Link each of `spans` that consists of a defined term to the party that the term denotes."""
    words = partition.words
    terms = sorted(iter_defined_terms(words), key=lambda term: -term.end)
    parties: dict[tuple[str, ...], WordSpan] = {}
    for start, end in spans if terms else ():
        while terms and terms[-1].end < start:
            term = terms.pop()
            parties[tuple(map(str.lower, term.words))] = term.party
        first = start + (words[start].lower() == "the")
        key = tuple(word.lower() for word in words[first:end] if word not in ("'s", "'"))
        # The article belongs to the mention.
        has_article_outside = first == start > 0 and words[start - 1].lower() == "the"
        if key in parties and words[first][0].isupper() and not has_article_outside:
            cluster, party = (
                partition.get_cluster((start, end)),
                partition.get_cluster(parties[key]),
            )
            if cluster.heads.isdisjoint(party.heads):
                cluster.full_names.clear()
                partition.merge_clusters(cluster, party)


def _iter_uncertain_pronouns(
    partition: Partition, spans: Sequence[WordSpan], antecedents: Sequence[Antecedents]
) -> Iterator[WordSpan]:
    """Yield the third-person pronouns that are too unlikely to denote their cluster's entity.

    A pronoun's confidence is the probability of its antecedents in the cluster. An antecedent that
    is a pronoun counts only by its own confidence, so a chain is no surer than its first link.
    """
    confidences = [1.0] * len(spans)
    for index, span in enumerate(spans):
        lemma = PRONOUN_LEMMAS.get(fold_case(partition.words[span[0]]), "")
        if span[1] - span[0] > 1 or lemma not in MIN_PRONOUN_CONFIDENCE:
            continue
        cluster = partition.get_cluster(span)
        if partition.is_linked(span) and cluster.first_span < span:
            confidences[index] = sum(
                probability * confidences[antecedent]
                for antecedent, probability in antecedents[index]
                if partition.get_cluster(spans[antecedent]) is cluster
            )
            if confidences[index] < MIN_PRONOUN_CONFIDENCE[lemma]:
                yield span


def build_clusters(sentences: Sequence[Sequence[str]], mentions: Mentions) -> list[list[WordSpan]]:
    """Return the clusters of `mentions`, as ranges of the words of `sentences`."""
    starts, ends = mentions.keys.first_words.tolist(), (mentions.keys.last_words + 1).tolist()
    spans = list(zip(starts, ends, strict=True))
    heads = dict(zip(spans, mentions.keys.head_words.tolist(), strict=True))
    partition = Partition(list(chain.from_iterable(sentences)), heads)
    _link_defined_terms(partition, spans)
    all_antecedents = list(iter_antecedents(mentions))
    for span, antecedents in zip(spans, all_antecedents, strict=True):
        is_possible = 2 * sum(probability for _, probability in antecedents) >= MIN_LINK_PROBABILITY
        if is_possible and not partition.is_linked(span):
            _link_mention(partition, span, antecedents, spans)
    named_mentions = _select_named_mentions(partition, spans, mentions)
    for link_names in NAME_RULES:
        link_names(partition, named_mentions)
    return partition.list_clusters(set(_iter_uncertain_pronouns(partition, spans, all_antecedents)))
