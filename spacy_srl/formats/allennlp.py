"""Export of frames in the output format of AllenNLP's SRL predictor."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, overload

from spacy.tokens import Doc, Span

from spacy_srl.annotations.accessors import Selection, SelectionItem, is_collection, iter_doclikes
from spacy_srl.annotations.doc_conversion import Passage, build_labeled_sentence, get_passages
from spacy_srl.annotations.frame_context import FrameContext, get_frame_contexts
from spacy_srl.annotations.frames import Frame
from spacy_srl.core.errors import SrlError
from spacy_srl.core.propositions import LabeledSpan, Proposition
from spacy_srl.formats.bio import build_bio_tags
from spacy_srl.formats.light_verbs import iter_light_verb_frames
from spacy_srl.storage.sentence_alignment import get_covering_span
from spacy_srl.storage.trees import iter_span_trees

MAX_TAGS = 10_000_000
"""The limit on word count times verb count in one result: about 8,000 words of prose."""
_VERB_TAG_PREFIXES = ("VB", "MD")


def _build_verb_passage(passage: Passage) -> Passage:
    """Return `passage` with one frame per verb, auxiliary and modal, even if it has no argument."""
    span, frames = passage
    verb_tokens = (
        get_covering_span(span.doc, start_char, end_char)[0]
        for starts, ends, tree, _ in iter_span_trees(span)
        for start_char, end_char, tag in zip(starts, ends, tree.tags, strict=True)
        if tag.startswith(_VERB_TAG_PREFIXES)
    )
    frame_by_token = {token.i: Frame(token, "") for token in verb_tokens}
    frame_by_token |= {
        frame.predicate.i: frame for frame in frames if frame.kind in ("verb", "auxiliary")
    }
    has_light_verb = any(
        "ARGM-PRR" in frame or "ARGM-LVB" in frame or frame.roleset.endswith(".LV")
        for frame in frames
    )
    if has_light_verb:
        frame_by_token |= {
            frame.predicate.i: frame
            for frame in iter_light_verb_frames(span)
            if frame.predicate.i in frame_by_token
        }
    return Passage(span, [frame_by_token[token_index] for token_index in sorted(frame_by_token)])


def _build_verb_entry(words: Sequence[str], proposition: Proposition) -> dict[str, Any]:
    """Return the item of a result's `verbs` list that describes `proposition`."""
    verb_index = proposition.predicate_index
    spans = [*proposition.arguments, LabeledSpan(verb_index, verb_index + 1, "V")]
    bracketed_words = list(words)
    for start, end, role, _ in spans:
        bracketed_words[start] = f"[{role}: {bracketed_words[start]}"
        bracketed_words[end - 1] += "]"
    return {
        "verb": words[verb_index],
        "description": " ".join(bracketed_words),
        "tags": build_bio_tags(spans, len(words)),
    }


def _build_result(context: FrameContext) -> dict[str, Any]:
    """Return the `verbs` and `words` of `context`."""
    tag_count = sum(map(len, context.spans)) * len(context.frames)
    if tag_count > MAX_TAGS:
        raise SrlError(
            f"The AllenNLP result for this text would have {tag_count:,} tags, and the limit is "
            f"{MAX_TAGS:,}. The format is meant for one sentence: pass the sentences one by one."
        )
    sentence = build_labeled_sentence(context.tokens, context.frames)
    verbs = [
        _build_verb_entry(sentence.words, proposition) for proposition in sentence.propositions
    ]
    return {"verbs": verbs, "words": sentence.words}


def _build_joint_context(doclike: Doc | Span) -> FrameContext:
    """Return all sentences of `doclike` as one context, with the verb frames inside `doclike`."""
    passages = list(map(_build_verb_passage, get_passages(doclike)))
    span = doclike[:]
    frames = [
        frame
        for passage in passages
        for frame in passage.frames
        if span.start <= frame.predicate.i < span.end
    ]
    return FrameContext([passage.span for passage in passages], frames)


@overload
def to_allennlp(doc: SelectionItem) -> dict[str, Any]: ...  # type: ignore[overload-overlap]
@overload
def to_allennlp(doc: Iterable[SelectionItem]) -> list[dict[str, Any]]: ...
def to_allennlp(doc: Selection) -> dict[str, Any] | list[dict[str, Any]]:
    """Convert the frames of verbs to the output format of AllenNLP's SRL predictor.

    Args:
        doc: A labeled Doc, a span, a frame or an event, or an iterable of these.

    Returns:
        A dict with `words` and `verbs`, or a list of such dicts if `doc` is an iterable. Each verb
        has `verb`, `description` and `tags`, with one BIO tag for each word of the Doc, or of the
        sentences that a span overlaps.

    Raises:
        SrlError: If `doc` is not labeled, or a result would have more than `MAX_TAGS` tags.
    """
    results = [_build_result(_build_joint_context(doclike)) for doclike in iter_doclikes(doc)]
    return results if is_collection(doc) else results[0]


def iter_sentence_results(doc: Doc) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the character offset and the AllenNLP result of each sentence in `doc`."""
    for passage in get_passages(doc):
        for context in get_frame_contexts(_build_verb_passage(passage)):
            yield context.start_char, _build_result(context)
