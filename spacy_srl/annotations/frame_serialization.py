"""Convert between `Frame` objects and the frame records of a Doc."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise

from spacy.tokens import Doc, Span

from spacy_srl.annotations.frames import Argument, Frame
from spacy_srl.core.errors import SrlError
from spacy_srl.core.propositions import LabeledSpan, Proposition
from spacy_srl.propbank.lexicon import load_default_lexicon
from spacy_srl.propbank.roles import PREDICATE_KINDS, ROLE_PATTERN
from spacy_srl.storage import user_data
from spacy_srl.storage.frames import (
    FrameRecord,
    iter_frame_records,
    mark_no_frames,
    write_proposition,
)
from spacy_srl.storage.user_data import FRAME_PREFIX, NO_FRAMES_PREFIX, locate_span, validate_span


def build_frame(doc: Doc, text: str, record: FrameRecord) -> Frame | None:
    """Align `record` with the tokens of `doc`. Return None if it does not match the text.

    `text` is `doc.text`, or "" if the caller has not computed it.
    """
    locate = partial(locate_span, doc, text)
    predicate_span, *particle_spans = record.locate_words(locate)
    if predicate_span is None:
        return None
    arguments = []
    is_expanded = False
    for span, char_length, role, score, name in record.locate_arguments(locate):
        arguments.append(Argument(role, span, score, name))
        is_expanded |= span.end_char - span.start_char != char_length
    predicate = predicate_span[0]
    if is_expanded or len(arguments) < len(record.arguments):
        if not arguments and not record.has_argument_outside(doc[:].end_char):
            return None
        arguments = resolve_argument_conflicts(predicate.i, arguments)
    # If a line break hyphenates the predicate, its later tokens are reported as particles.
    is_hyphenated = len(predicate_span) > 2
    particles = [token for token in predicate_span[1:] if token.is_alpha] if is_hyphenated else []
    for span in filter(None, particle_spans):
        if span.start != predicate.i and not any(
            span[0] in argument.span for argument in arguments
        ):
            particles.append(span[0])
    return Frame(
        predicate,
        record.roleset,
        arguments,
        record.kind,
        record.score,
        particles,
        record.happened,
        record.has_agent,
    )


def resolve_argument_conflicts(
    predicate_index: int, arguments: Sequence[Argument]
) -> list[Argument]:
    """Return the highest-scoring `arguments` that satisfy the structural constraints.

    Arguments that were expanded to whole tokens can overlap each other or the token at
    `predicate_index`. In a sliced Doc, an `R-` or `C-` argument can lack its base argument.
    """
    used_indices = {predicate_index}
    selected = []
    for argument in sorted(arguments, key=lambda argument: -argument.score):
        token_indices = range(argument.span.start, argument.span.end)
        if used_indices.isdisjoint(token_indices):
            used_indices.update(token_indices)
            selected.append(argument)

    def has_required_base(argument: Argument) -> bool:
        prefix, base_role = argument.role[:2], argument.role[2:]
        return prefix not in ("R-", "C-") or any(
            other.role == base_role and (prefix == "R-" or other.span.start < argument.span.start)
            for other in selected
        )

    return sorted(filter(has_required_base, selected), key=lambda argument: argument.span.start)


def read_frames(doclike: Doc | Span) -> list[Frame]:
    """Return the frames whose predicates lie in `doclike`, in text order."""
    doc, text = doclike.doc, doclike.text if isinstance(doclike, Doc) else ""
    frames: dict[int, Frame] = {}
    for record in iter_frame_records(doc, *user_data.get_char_range(doclike)):
        if record.is_hidden or (frame := build_frame(doc, text, record)) is None:
            continue
        # Of two records at one offset, the stale one matches less of the text.
        if record.char_offset not in frames or len(frame.arguments) == len(record.arguments):
            frames[record.char_offset] = frame
    return list(frames.values())


def _encode_frame(doc: Doc, frame: Frame) -> tuple[Proposition, list[str], bool | None]:
    """Validate `frame`. Return its proposition in `doc`, its role names and `has_agent`."""
    if not isinstance(frame, Frame):
        raise SrlError(f"doc._.srl takes a list of spacy_srl.Frame, not of {type(frame).__name__}.")
    description = f"The frame of {frame.predicate.text!r} (token {frame.predicate.i})"
    if frame.kind not in PREDICATE_KINDS:
        raise SrlError(
            f"{description} has the kind {frame.kind!r}. Choose from: {', '.join(PREDICATE_KINDS)}."
        )
    if not isinstance(frame.roleset, str) or "." not in frame.roleset:
        raise SrlError(f"{description} needs a roleset such as 'sell.01', not {frame.roleset!r}.")
    predicate_indices = [
        validate_span(doc, token.doc[token.i : token.i + 1], f"{description}: its predicate").start
        for token in (frame.predicate, *frame.particles)
    ]
    arguments, role_names = [], []
    for argument in sorted(frame.arguments, key=lambda argument: argument.span.start):
        role = argument.role
        if not ROLE_PATTERN.fullmatch(role):
            raise SrlError(f"{description} has {role!r}, not a role such as ARG0 or ARGM-TMP.")
        span = validate_span(doc, argument.span, f"{description}: its {role}")
        arguments.append(LabeledSpan(span.start, span.end, role, float(argument.score)))
        role_names.append(
            argument.name or load_default_lexicon().get_role_name(frame.roleset, role)
        )
    token_ranges = [(index, index + 1) for index in predicate_indices]
    token_ranges += [(argument.start, argument.end) for argument in arguments]
    for (_, previous_end), (start, _) in pairwise(sorted(token_ranges)):
        if previous_end > start:
            raise SrlError(
                f"{description} uses {doc[start].text!r} twice: its parts may not overlap."
            )
    proposition = Proposition(
        predicate_indices[0],
        frame.roleset,
        frame.kind,
        arguments,
        predicate_indices[1:],
        float(frame.score),
        None if frame.happened is None else float(frame.happened),
    )
    return proposition, role_names, frame.has_agent


def write_frames(doc: Doc, frames: Iterable[Frame]) -> None:
    """Replace the frames of `doc`. This is the setter of `Doc._.srl`.

    Args:
        doc: The Doc to modify.
        frames: The new frames, with at most one for each predicate token.

    Raises:
        SrlError: A frame is invalid. `doc` is then unchanged.
    """
    encoded_frames = [_encode_frame(doc, frame) for frame in frames]
    predicate_indices = sorted(proposition.predicate_index for proposition, *_ in encoded_frames)
    for index, next_index in pairwise(predicate_indices):
        if index == next_index:
            raise SrlError(f"{doc[index].text!r} (token {index}) is the predicate of two frames.")
    user_data.clear_records(doc, FRAME_PREFIX, NO_FRAMES_PREFIX)
    if not encoded_frames:
        mark_no_frames(doc)
    text, offsets = doc.text, user_data.get_token_offsets(doc)
    for proposition, role_names, has_agent in encoded_frames:
        write_proposition(doc, text, offsets, proposition, role_names, has_agent)
