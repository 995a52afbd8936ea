"""The metrics that `spacy_srl.train` returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from spacy_srl.core.logging import make_printable

_MAX_LISTED_NAMES = 10


class F1Scores(NamedTuple):
    """Argument F1, from 0 to 1, with gold predicates given.

    Attributes:
        before: The F1 of the base model.
        after: The F1 of the fine-tuned model.
        sentences: The number of sentences that were scored.
    """

    before: float
    after: float
    sentences: int


class FrameChanges(NamedTuple):
    """How fine-tuning changed the frames of held-out general-domain text.

    Attributes:
        frames: The number of frames that either model predicts.
        changed: The number that were added or removed, or whose roleset or arguments differ.
        intended: The number of changed frames whose roleset is in `TrainingReport.retaught`.
    """

    frames: int
    changed: int
    intended: int


def format_name_list(names: list[str]) -> str:
    """Join the first few of `names` with commas, followed by the number that are omitted."""
    omitted_count = len(names) - _MAX_LISTED_NAMES
    suffix = f" and {omitted_count} more" if omitted_count > 0 else ""
    return make_printable(", ".join(names[:_MAX_LISTED_NAMES])) + suffix


@dataclass(frozen=True, repr=False)
class TrainingReport:
    """The result of `spacy_srl.train`. Printing it shows a table.

    Attributes:
        output: The directory of the fine-tuned model.
        trained: F1 on the training sentences, or on a sample of them.
        held_out: F1 on the dev set or on held-out annotations, or None if there were too few
            sentences to hold any out.
        trial: Whether `held_out` comes from a trial run, after which the saved model was trained
            on the held-out sentences too.
        general: The changes to the frames of general-domain text.
        retaught: The rolesets that the annotations systematically label differently from the
            base model.
    """

    output: Path
    trained: F1Scores
    held_out: F1Scores | None
    trial: bool
    general: FrameChanges
    retaught: list[str]

    def __repr__(self) -> str:
        def format_row(title: str, scores: F1Scores) -> str:
            before, after, sentence_count = scores
            return f"{title:<22}{sentence_count:>10}{100 * before:>11.1f}{100 * after:>10.1f}"

        held_out_row = "Too few sentences to hold any out."
        if self.held_out:
            title = "Held out, in a trial" if self.trial else "Held out"
            held_out_row = format_row(title, self.held_out)
        frame_count, changed_count, intended_count = self.general
        changed_fraction = changed_count / max(frame_count, 1)
        changes = f"{changed_count} of {frame_count} frames changed ({changed_fraction:.1%})"
        if intended_count:
            changes += f", {intended_count} of them of those rolesets"
        lines = [
            f"{'':<22}{'Sentences':>10}{'F1 before':>11}{'F1 after':>10}",
            format_row("Trained on", self.trained),
            held_out_row,
            "",
            f"Retaught rolesets: {format_name_list(self.retaught) or 'none'}",
            f"General text: {changes}",
            f"The model is in {make_printable(str(self.output))}",
        ]
        return "\n".join(lines)
