"""The sentences of data/gold.txt, as Docs with gold frames."""

import re

import spacy

from spacy_srl import Argument, Frame
from tests.helpers import ROOT

BRACKET = re.compile(r"\[([\w-]+): (.*?)\]")


def strip_brackets(bracketed_text):
    return BRACKET.sub(r"\2", bracketed_text)


def parse_frame(doc, roleset, bracketed_text):
    labeled_spans = []
    for match in BRACKET.finditer(bracketed_text):
        start = len(strip_brackets(bracketed_text[: match.start()]))
        labeled_spans.append((match[1], doc.char_span(start, start + len(match[2]))))
    (predicate,) = dict(labeled_spans)["V"]
    arguments = [Argument(role, span) for role, span in labeled_spans if role != "V"]
    return Frame(predicate, roleset, arguments)


def read_gold_docs():
    annotations_by_text = {}
    for line in (ROOT / "tests/data/gold.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            roleset, bracketed_text = line.split(": ", 1)
            text = strip_brackets(bracketed_text)
            annotations_by_text.setdefault(text, []).append((roleset, bracketed_text))
    docs = list(spacy.blank("en").pipe(annotations_by_text))
    for doc, annotations in zip(docs, annotations_by_text.values(), strict=True):
        doc._.srl = [parse_frame(doc, *annotation) for annotation in annotations]
    return docs


GOLD_DOCS = read_gold_docs()
GOLD_TEXTS = [doc.text for doc in GOLD_DOCS]
