"""Formatting of frames as an outline for a terminal."""

from spacy.tokens import Doc, Span

from spacy_srl.annotations.accessors import Selection, iter_merged_doclikes
from spacy_srl.annotations.doc_conversion import get_passages
from spacy_srl.core.logging import make_printable
from spacy_srl.events.extraction import get_status_labels, iter_sentence_events
from spacy_srl.formats.palette import get_role_color


def _format_outline(doclike: Doc | Span, use_color: bool) -> str:
    """Return the outline of `doclike`, with ANSI escape sequences if `use_color` is true."""

    def apply_color(text: str, role: str) -> str:
        return f"\x1b[{get_role_color(role).ansi}m{text}\x1b[0m" if use_color else text

    lines, status_labels = [], get_status_labels(iter_sentence_events(doclike))
    for span, frames in get_passages(doclike):
        lines.append(make_printable(span.text))
        for frame in frames:
            words = " ".join(token.text for token in (frame.predicate, *frame.particles))
            line = f"  {apply_color(make_printable(words), 'V')} ({make_printable(frame.roleset)})"
            if status_label := status_labels.get(frame.predicate.idx):
                line += f" {apply_color(status_label, 'ARGM-NEG')}"
            lines.append(line)
            lines += [
                f"    {apply_color(f'{argument.role:<10}', argument.role)} "
                f"{make_printable(argument.name):<12} "
                f"{argument.score:.2f}  {make_printable(argument.text)}"
                for argument in frame.arguments
            ]
        lines.append("")
    return "".join(f"{line}\n" for line in lines)


def to_text(text: Selection, *, colour: bool = False) -> str:
    """Format frames as an outline for a terminal.

    Args:
        text: A labeled Doc, a span, a frame or an event, or an iterable of these.
        colour: Whether to color the roles with ANSI escape sequences.

    Returns:
        Each sentence, followed by its frames, with one line per argument. An event that is negated
        or not asserted has its status next to its roleset.

    Raises:
        SrlError: If `text` is not labeled.
    """
    return "".join(_format_outline(doclike, colour) for doclike in iter_merged_doclikes(text))
