"""Export of frames as BIO tags."""

from collections.abc import Iterable
from typing import Any

from spacy_srl.annotations.accessors import Selection, iter_frame_contexts
from spacy_srl.annotations.doc_conversion import build_labeled_sentence
from spacy_srl.core.propositions import LabeledSpan
from spacy_srl.formats.conll_columns import build_verb_spans


def build_bio_tags(spans: Iterable[LabeledSpan], word_count: int) -> list[str]:
    """Encode `spans` as a list of `word_count` BIO tags."""
    tags = ["O"] * word_count
    for start, end, role, _ in spans:
        tags[start:end] = [f"B-{role}"] + [f"I-{role}"] * (end - start - 1)
    return tags


def to_bio(text: Selection) -> list[dict[str, Any]]:
    """Convert frames to BIO tags.

    Args:
        text: A labeled Doc, a span, a frame or an event, or an iterable of these.

    Returns:
        One dict per frame, with its `roleset`, the `words` of its sentence, and `tags`, which has
        one tag per word.

    Raises:
        SrlError: If `text` is not labeled.
    """
    records = []
    for context in iter_frame_contexts(text):
        sentence = build_labeled_sentence(context.tokens, context.frames)
        for proposition in sentence.propositions:
            spans = [*proposition.arguments, *build_verb_spans(proposition)]
            tags = build_bio_tags(spans, len(sentence.words))
            records.append({"roleset": proposition.roleset, "words": sentence.words, "tags": tags})
    return records
