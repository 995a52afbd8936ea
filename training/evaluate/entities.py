"""Measure entity resolution and speaker attribution on news articles.

The articles are held-out Wikinews documents of the coreference corpus's `unlabeled.jsonl`. They
have no gold clusters, so this reports coverage and prints a sample of links for a reader to judge.
"""

import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.tokens import Doc

from spacy_srl.formats.triples import to_triples
from spacy_srl.syntax.name_words import PERSONAL_PRONOUNS
from training.command import run_command
from training.coreference.articles import select_held_out_articles

_SPACING_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r""" (?=[.,;:!?%)\]”]|['\u2019](?:s|re|ve|ll|d|m)\b|n['\u2019]t\b)""", ""),
        (r"(?<=[(\[$£“\u2018]) ", ""),
        (r"(?<=\w) - (?=\w)", "-"),
        (r'" ([^"]*?) "', r'"\1"'),
        (r"(?<= )' ([^'\n]{1,200}?) '(?!\w)", r"'\1'"),
        (r" (?=['\u2019](?!\w))", ""),
    )
]
_CONTEXT_CHARS = 350


def _detokenize(sentences: Sequence[Sequence[str]]) -> str:
    """Join the words of `sentences`. A sentence without final punctuation ends its paragraph."""
    text = "".join(
        " ".join(words) + ("\n\n" if words[-1][-1].isalnum() else " ") for words in sentences
    )
    for pattern, replacement in _SPACING_RULES:
        text = pattern.sub(replacement, text)
    return text.strip()


def _is_linked(row: dict[str, Any]) -> bool:
    """Return whether the `subject_entity` of `row` has a word that its `subject` lacks."""
    entity_words, subject_words = (
        set(re.findall(r"\w+", (row[column] or "").lower()))
        for column in ("subject_entity", "subject")
    )
    return not entity_words <= subject_words


def _format_link(text: str, row: dict[str, Any]) -> str:
    """Return the `subject_entity` of `row`, and its subject in brackets within `text`."""
    start, end = row["subject_start"], row["subject_end"]
    before, after = text[max(start - _CONTEXT_CHARS, 0) : start], text[end : end + 60]
    return " ".join(f"{row['subject_entity']} <= {before}[[{row['subject']}]]{after}".split())


def report_entities(docs: Iterable[Doc], sample_size: int, seed: int) -> None:
    """Print the coverage in `docs`, and `sample_size` random links of distinct subjects."""
    counts, links = Counter[str](), list[str]()
    for doc in docs:
        text, link_by_offset = doc.text, {}
        for row in to_triples(doc):
            if (row["subject"] or "").lower() in ("he", "she", "they"):
                counts["he, she or they subjects"] += 1
                counts["he, she or they subjects: resolved"] += bool(row["subject_entity"])
            if row["status"] == "reported":
                counts["reported rows"] += 1
                counts["reported rows: without a source"] += not row["source"]
                is_pronoun = (row["source"] or "").lower() in PERSONAL_PRONOUNS
                counts["reported rows: with a pronoun source"] += is_pronoun
                counts["reported rows: with a source_entity"] += bool(row["source_entity"])
            if _is_linked(row):
                link_by_offset[row["subject_start"]] = _format_link(text, row)
        links += link_by_offset.values()
    for name, count in counts.items():
        total_count = counts[name.partition(":")[0]]
        print(f"{count:6} {count / max(total_count, 1):7.1%}  {name}")
    sample = random.Random(seed).sample(links, min(sample_size, len(links)))
    for number, link in enumerate(sample, 1):
        print(f"{number}. {link}")


def evaluate_entities(corpus_path: Path, sample_size: int = 100, seed: int = 0) -> None:
    """Report on the held-out articles in CORPUS_PATH."""
    nlp = spacy.blank("en")
    nlp.add_pipe("srl")
    nlp.add_pipe("srl_coref")
    articles = select_held_out_articles(srsly.read_jsonl(corpus_path))
    docs = nlp.pipe(_detokenize(record["sentences"]) for record in articles)
    report_entities(docs, sample_size, seed)


if __name__ == "__main__":
    run_command(evaluate_entities)
