"""Clusters of mentions that can be merged only while they could denote one entity."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from spacy_srl.coreference.features import PRONOUN_LEMMAS, fold_case
from spacy_srl.syntax.name_words import FEMININE_NOUNS, MASCULINE_NOUNS
from spacy_srl.syntax.names import Gender, are_conflicting_names, get_gender, get_name
from spacy_srl.syntax.parsed_sentence import WordSpan

type Name = tuple[str, ...]

_GENDER_BY_NOUN: dict[str, Gender] = {
    **dict.fromkeys(MASCULINE_NOUNS, "masculine"),
    **dict.fromkeys(FEMININE_NOUNS, "feminine"),
}


@dataclass(slots=True, eq=False)
class Cluster:
    """The mentions of one entity, and what they say about it."""

    spans: list[WordSpan]
    first_span: WordSpan
    gender: Gender | None
    full_names: set[Name]
    heads: set[int]
    """The head and last word of each mention. Spans that share one are variants of a mention."""
    head_lemmas: set[str]

    def is_compatible(self, other: Cluster) -> bool:
        """Return whether `other` has no different gender, different full name or shared mention."""
        if self.gender and other.gender and self.gender != other.gender:
            return False
        return self.heads.isdisjoint(other.heads) and not any(
            are_conflicting_names(name, other_name)
            for name in self.full_names
            for other_name in other.full_names
        )


class Partition:
    """Assigns spans of `words` to clusters. A span is alone until its cluster is merged.

    `heads` has the head word of each span. That of any other span is its last word.
    """

    def __init__(self, words: Sequence[str], heads: Mapping[WordSpan, int]) -> None:
        self.words, self._heads = words, heads
        self._clusters: dict[WordSpan, Cluster] = {}
        self._descriptions: dict[tuple[str, ...], tuple[Name, Gender | None]] = {}

    def _describe_span(self, span: WordSpan) -> tuple[Name, Gender | None]:
        words = tuple(self.words[slice(*span)])
        if (description := self._descriptions.get(words)) is None:
            has_capitals = not all(map(str.islower, words))
            name = get_name(words) if has_capitals else ()
            gender = get_gender(words) if name or len(words) == 1 else None
            description = self._descriptions[words] = name, gender
        return description

    def get_name(self, span: WordSpan) -> Name:
        """Return the proper name of the mention `span`, which is empty if it has none."""
        return self._describe_span(span)[0]

    def get_cluster(self, span: WordSpan) -> Cluster:
        """Return the cluster that contains `span`."""
        if (cluster := self._clusters.get(span)) is None:
            name, gender = self._describe_span(span)
            full_names = {name} if len(name) > 1 else set()
            head = self._heads.get(span, span[1] - 1)
            word = fold_case(self.words[head])
            heads, lemmas = {head, span[1] - 1}, {PRONOUN_LEMMAS.get(word, word)}
            gender = gender or _GENDER_BY_NOUN.get(self.words[head])
            cluster = self._clusters[span] = Cluster(
                [span], span, gender, full_names, heads, lemmas
            )
        return cluster

    def merge_clusters(self, first: Cluster, second: Cluster) -> None:
        """Move the mentions of the smaller of `first` and `second` to the larger."""
        smaller, larger = sorted((first, second), key=lambda cluster: len(cluster.spans))
        larger.spans += smaller.spans
        larger.first_span = min(larger.first_span, smaller.first_span)
        larger.gender = larger.gender or smaller.gender
        larger.full_names |= smaller.full_names
        larger.head_lemmas |= smaller.head_lemmas
        larger.heads |= smaller.heads
        self._clusters.update(dict.fromkeys(smaller.spans, larger))

    def link_spans(self, first: WordSpan, second: WordSpan) -> None:
        """Merge the clusters of `first` and `second`, if they are distinct and compatible."""
        cluster, other = self.get_cluster(first), self.get_cluster(second)
        if cluster is not other and cluster.is_compatible(other):
            self.merge_clusters(cluster, other)

    def is_linked(self, span: WordSpan) -> bool:
        """Return whether `span` is in a cluster with another mention."""
        return span in self._clusters and len(self._clusters[span].spans) > 1

    def list_clusters(self, excluded: set[WordSpan]) -> list[list[WordSpan]]:
        """Return the sorted spans, less `excluded`, of each cluster that then has several."""
        clusters = (set(cluster.spans) - excluded for cluster in set(self._clusters.values()))
        return sorted(sorted(spans) for spans in clusters if len(spans) > 1)
