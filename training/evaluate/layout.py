"""Compute the metrics of docs/text.md: how line breaks and capitalization change the frames."""

import random
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, cycle
from pathlib import Path
from string import capwords
from typing import Annotated

import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc

from spacy_srl.annotations.doc_conversion import get_passages
from spacy_srl.evaluation.doc_metrics import score_docs
from spacy_srl.formats.corpus import read_documents
from spacy_srl.formats.triples import to_triples
from spacy_srl.jobs.pipeline import load_pipeline
from training.command import run_command
from training.evaluate.robustness import iter_perturbed_docs

type LayoutCase = tuple[str, Sequence[str]]
"""A text, and the segments into which it should be split."""

LINE_WIDTHS = (40, 60, 80, 100)
_PROSE_DOMAINS = ("news", "economy", "government", "law", "science")
_PARAGRAPHS_PER_DOMAIN = 60
_MAX_UNPUNCTUATED_SENTENCES = 400
_HEADLINE_PATTERN = re.compile(r"[A-Z]\S*(?: \S+){3,18}(?<=\w)")
_STORY_PATTERN = re.compile(r"[A-Z\"]\S*(?: \S+){14,80}\.")
_SHORT_SENTENCE_PATTERN = re.compile(r"\w.{10,120}\.")


def read_domain_lines(directory: Path, domain: str, split: str) -> list[str]:
    """Read the lines of `domain` for `split`: odd indices for "test", and even ones for tuning."""
    lines = (directory / f"{domain}.txt").read_text(encoding="utf-8").splitlines()
    return [" ".join(line.split()) for line in lines[split == "test" :: 2]]


def _wrap_with_indent(story: str) -> str:
    return textwrap.fill(story, 66, initial_indent="    ")


def _wrap_story(story: str) -> str:
    return textwrap.fill(story, 72)


def _build_headline_cases(
    news: Sequence[str], format_headline: Callable[[str], str], format_story: Callable[[str], str]
) -> list[LayoutCase]:
    """Build cases that put a headline from `news` directly above a story."""
    headlines = map(format_headline, filter(_HEADLINE_PATTERN.fullmatch, news))
    stories = filter(_STORY_PATTERN.fullmatch, news)
    return [
        (f"{headline}\n{format_story(story)}", [headline, story])
        for headline, story in zip(headlines, stories, strict=False)
    ]


def _build_line_cases(lines: Sequence[str]) -> list[LayoutCase]:
    """Build cases that each join 2, 3, 5 or 10 consecutive `lines` with line breaks."""
    cases: list[LayoutCase] = []
    start, sizes = 0, cycle((2, 3, 5, 10))
    while start < len(lines):
        end = start + next(sizes)
        cases.append(("\n".join(lines[start:end]), lines[start:end]))
        start = end
    return cases


def build_cases(
    directory: Path, sentences: Sequence[str], split: str
) -> dict[str, list[LayoutCase]]:
    """Build the cases of each layout from the domain texts in `directory` and from `sentences`."""
    news = read_domain_lines(directory, "news", split)
    unpunctuated = [
        sentence.rstrip(". ") for sentence in filter(_SHORT_SENTENCE_PATTERN.fullmatch, sentences)
    ][:_MAX_UNPUNCTUATED_SENTENCES]
    paragraphs = [
        paragraph
        for domain in _PROSE_DOMAINS
        for paragraph in random.Random(0).sample(
            read_domain_lines(directory, domain, split), _PARAGRAPHS_PER_DOMAIN
        )
    ]
    headlines = list(filter(_HEADLINE_PATTERN.fullmatch, news))
    return {
        "headline above a story on one line": _build_headline_cases(news, str, str),
        "headline above a wrapped story": _build_headline_cases(news, str, _wrap_story),
        "headline in title case above a wrapped story": _build_headline_cases(
            news, capwords, _wrap_story
        ),
        "headline in capitals above an indented story": _build_headline_cases(
            news, str.upper, _wrap_with_indent
        ),
        "a headline on each line": _build_line_cases(headlines),
        "a sentence on each line, without full stops": _build_line_cases(unpunctuated),
        "the same in lower case": _build_line_cases([line.lower() for line in unpunctuated]),
        **{
            f"prose wrapped at {width}": [
                (textwrap.fill(paragraph, width, break_long_words=False), [paragraph])
                for paragraph in paragraphs
            ]
            for width in LINE_WIDTHS
        },
    }


def _collect_frame_keys(docs: Sequence[Doc]) -> set[tuple[object, ...]]:
    """Return a key for each frame of `docs`, with offsets that do not count whitespace."""
    keys, doc_offset = set[tuple[object, ...]](), 0
    for doc in docs:
        offsets = list(accumulate((not char.isspace() for char in doc.text), initial=doc_offset))
        for frame in doc._.srl:
            arguments = [
                (argument.role, offsets[argument.span.start_char], offsets[argument.span.end_char])
                for argument in frame.arguments
            ]
            keys.add((offsets[frame.predicate.idx], frame.roleset, *arguments))
        doc_offset = offsets[-1]
    return keys


def _format_percentage(count: int, total_count: int) -> str:
    return f"{100 * count / total_count:.1f}% of {total_count:,}"


def measure_frame_recall(nlp: Language, cases: Sequence[LayoutCase], cache: dict[str, Doc]) -> str:
    """Return the percentage of the frames of the segments of `cases` that the full texts have.

    `cache` holds the labeled Doc of each segment between calls.
    """
    segments = [segment for _, case_segments in cases for segment in case_segments]
    uncached = [segment for segment in segments if segment not in cache]
    cache.update(zip(uncached, nlp.pipe(uncached), strict=True))
    expected = _collect_frame_keys([cache[segment] for segment in segments])
    predicted = _collect_frame_keys(list(nlp.pipe(text for text, _ in cases)))
    return _format_percentage(len(expected & predicted), len(expected))


def _find_negated_events(docs: Sequence[Doc]) -> set[tuple[int, int]]:
    """Return the Doc index and the character offset of each negated event of `docs`."""
    return {
        (doc_index, row["start"])
        for doc_index, doc in enumerate(docs)
        for row in to_triples(doc)
        if row["negated"]
    }


def _iter_capitalization_metrics(
    nlp: Language, cli_pipeline: Language, gold: Sequence[Doc]
) -> Iterator[tuple[str, str]]:
    """Yield metric names and values for the sentences of `gold`, unchanged and in capitals."""
    negated_events = []
    for variant in ("as typed", "capitals"):
        docs = list(iter_perturbed_docs(gold, variant))
        texts = [doc.text for doc in docs]
        f1 = score_docs(docs, cli_pipeline.pipe(texts)).arguments.total.f1
        yield f"F1 of the command on sentences, {variant}", f"{100 * f1:.2f}"
        negated_events.append(_find_negated_events(list(nlp.pipe(texts))))
        yield f"negated events on spaCy's tokens, {variant}", str(len(negated_events[-1]))
    original, uppercase = negated_events
    yield "negated in both", _format_percentage(len(original & uppercase), len(original))


def evaluate_layout(
    texts: Path,
    corpus: Path,
    model: str = "neural",
    split: Annotated[str, typer.Option(help="dev or test")] = "test",
) -> None:
    """TEXTS is the directory that contains news.txt and the other domains. CORPUS contains EWT."""
    nlp = spacy.blank("en")
    nlp.add_pipe("srl", config={"model": model})
    gold = [doc for doc, _ in read_documents(corpus / f"ewt-{split}.spacy")]
    sentences = [span.text for doc in gold for span, _ in get_passages(doc)]
    cache: dict[str, Doc] = {}
    for name, cases in build_cases(texts, sentences, split).items():
        print(f"{name}: {measure_frame_recall(nlp, cases, cache)} frames", flush=True)
    f1 = score_docs(gold, nlp.pipe(doc.text for doc in gold)).arguments.total.f1
    print(f"F1 from raw documents: {100 * f1:.2f}", flush=True)
    for name, value in _iter_capitalization_metrics(nlp, load_pipeline({"model": model}), gold):
        print(f"{name}: {value}", flush=True)


if __name__ == "__main__":
    run_command(evaluate_layout)
