"""Read annotations from a selection: a Doc, span, token, frame or event, or an iterable of them."""

from collections.abc import Iterable, Iterator

from spacy.tokens import Doc, Span, Token

from spacy_srl.annotations.doc_conversion import get_passages
from spacy_srl.annotations.events import Event, read_events
from spacy_srl.annotations.frame_context import FrameContext, get_frame_contexts
from spacy_srl.annotations.frame_serialization import read_frames
from spacy_srl.annotations.frames import Frame
from spacy_srl.core.errors import SrlError
from spacy_srl.storage.frames import validate_labeled
from spacy_srl.storage.sentence_alignment import get_token_sentence

# `isinstance` does not accept an alias that a `type` statement defines.
SelectionItem = Doc | Span | Token | Frame | Event
type Selection = SelectionItem | Iterable[SelectionItem]


def get_doclike(item: object) -> Doc | Span:
    """Return the tokens that contain the predicates of `item`.

    Raise `SrlError` if `item` is not a `SelectionItem` or its Doc is not labeled.
    """
    if isinstance(item, Doc | Span):
        validate_labeled(item.doc)
        return item
    if isinstance(item, Token):
        return get_doclike(item.doc[item.i : item.i + 1])
    if isinstance(item, Frame):
        return get_doclike(item.predicate)
    if isinstance(item, Event):
        predicate, light_verb = item.frame.predicate, item.frame.get("ARGM-LVB")
        verb_index = light_verb.span.start if light_verb else predicate.i
        return predicate.doc[min(verb_index, predicate.i) : max(verb_index, predicate.i) + 1]
    hint = " Label the text first: nlp(text)." if isinstance(item, str) else ""
    raise SrlError(f"Expected a Doc, span, frame or event, not {type(item).__name__}.{hint}")


def get_frames(doclike: Doc | Span) -> list[Frame]:
    """Return the frames whose predicates lie in `doclike`. This is the getter of `._.srl`."""
    return read_frames(get_doclike(doclike))


def get_events(doclike: Doc | Span) -> list[Event]:
    """Return the events whose predicates lie in `doclike`. This gets `._.srl_events`."""
    return read_events(get_doclike(doclike))


def get_token_frame(token: Token) -> Frame | None:
    """Return the frame whose predicate is `token`, or None. This is the getter of `Token._.srl`."""
    return next(iter(read_frames(get_doclike(token))), None)


def is_collection(selection: object) -> bool:
    """Return whether `selection` is an iterable of items rather than a single item."""
    return isinstance(selection, Iterable) and not isinstance(selection, SelectionItem | str)


def iter_doclikes(selection: Selection) -> Iterator[Doc | Span]:
    """Yield the result of `get_doclike` for each item of `selection`."""
    items: Iterable[object]
    items = selection if is_collection(selection) else [selection]  # type: ignore[assignment]
    return map(get_doclike, items)


def iter_frame_contexts(selection: Selection) -> Iterator[FrameContext]:
    """Yield the frame contexts of every passage in `selection`."""
    return (
        context
        for doclike in iter_doclikes(selection)
        for passage in get_passages(doclike)
        for context in get_frame_contexts(passage)
    )


def _can_merge(previous: Doc | Span, current: Doc | Span) -> bool:
    """Return whether `current` follows `previous` in one sentence, with no predicate between."""
    if isinstance(previous, Doc) or isinstance(current, Doc) or previous.doc is not current.doc:
        return False
    return (
        bool(len(previous) and len(current))
        and previous.end <= current.start < get_token_sentence(previous[-1]).end
        and not read_frames(previous.doc[previous.end : current.start])
    )


def iter_merged_doclikes(selection: Selection) -> Iterator[Doc | Span]:
    """Yield the doclikes of `selection`, merging consecutive items of the same sentence."""
    pending = None
    for doclike in iter_doclikes(selection):
        if pending is not None and _can_merge(pending, doclike):
            doclike = doclike.doc[pending[0].i : doclike[-1].i + 1]
        elif pending is not None:
            yield pending
        pending = doclike
    if pending is not None:
        yield pending
