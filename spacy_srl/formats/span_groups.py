"""Export of frames as span groups. They are not used for storage, as retokenizing breaks them."""

from spacy.tokens import Span, SpanGroup

from spacy_srl.annotations.accessors import Selection, iter_doclikes
from spacy_srl.annotations.frame_serialization import read_frames
from spacy_srl.annotations.frames import Frame


def _build_span_group(frame: Frame) -> SpanGroup:
    """Return the predicate, the particles and the arguments of `frame` as labeled spans."""
    doc = frame.predicate.doc
    spans = [Span(doc, token.i, token.i + 1, "V") for token in (frame.predicate, *frame.particles)]
    spans += [
        Span(doc, argument.span.start, argument.span.end, argument.role)
        for argument in frame.arguments
    ]
    attrs = {"predicate": frame.predicate.i, "kind": frame.kind, "score": frame.score}
    return SpanGroup(doc, name=frame.roleset, attrs=attrs, spans=sorted(spans))


def to_span_groups(text: Selection) -> list[SpanGroup]:
    """Convert frames to span groups, for example to store in `doc.spans`.

    Args:
        text: A labeled Doc, a span, a frame or an event, or an iterable of these.

    Returns:
        One group per frame, whose name is the roleset. Each argument is labeled with its role,
        and the predicate and the particles with `V`. The group's `attrs` has the token index
        `predicate`, and the frame's `kind` and `score`.

    Raises:
        SrlError: If `text` is not labeled.
    """
    return [
        _build_span_group(frame)
        for doclike in iter_doclikes(text)
        for frame in read_frames(doclike)
    ]
