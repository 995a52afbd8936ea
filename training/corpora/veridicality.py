"""MegaVeridicality's ratings of whether the complement of each verb happened."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from statistics import mean

from spacy_srl.syntax.morphology import generate_lemma_candidates

type ComplementRatings = dict[tuple[str, bool], dict[str, float]]
"""Each lemma's rating, by complementizer and by whether the verb is negated."""

_TEMPLATE_PATTERN = re.compile(
    r"(?:A particular person|John|Someone) (?P<auxiliary>did n't |was n't |was )?(?P<verb>.+?) "
    r"(?:a particular person )?(?P<complementizer>that|to|for) "
)


def compute_ratings(
    templates: Iterable[tuple[str, float]], verbs: Collection[str], speech: Collection[str]
) -> ComplementRatings:
    """Return the mean rating of each of `verbs` in `templates`, pairs of a text and a rating.

    A verb's passive counts only if it has no active template, as with *was surprised that*, and
    never for a verb in `speech`, because *was told that* omits the source.
    """
    scores = defaultdict[tuple[str, bool, bool, str], list[float]](list)
    for text, rating in templates:
        if match := _TEMPLATE_PATTERN.match(text):
            auxiliary, (word, *particles) = match["auxiliary"] or "", match["verb"].split()
            candidates = [lemma for lemma in generate_lemma_candidates(word) if lemma in verbs]
            lemma = word if "did" in auxiliary or not candidates else candidates[-1]
            is_active, is_negated = "was" not in auxiliary, "n't" in auxiliary
            key = match["complementizer"], is_negated, is_active, "_".join([lemma, *particles])
            if is_active or lemma not in speech:
                scores[key].append(rating)
    ratings = defaultdict[tuple[str, bool], dict[str, float]](dict)
    for (complementizer, is_negated, _, lemma), values in sorted(scores.items()):
        ratings[complementizer, is_negated][lemma] = mean(values)
    return ratings
