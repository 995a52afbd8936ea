"""Format tables and significance tests as Markdown."""

from collections.abc import Iterable, Sequence

from spacy_srl.core.metrics import MatchCounts


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return a Markdown table with the column names `header` and the cells `rows`."""
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, cells))} |\n" for cells in lines)


def format_f1_gain(system: MatchCounts, baseline: MatchCounts) -> str:
    """Format the F1 of `system` minus that of `baseline`, with its paired bootstrap interval."""
    lower, upper = system.compute_interval(baseline)
    gain = system.total.f1 - baseline.total.f1
    return f"{100 * gain:+.2f} ({100 * lower:+.2f} to {100 * upper:+.2f})"


def format_superiority_finding(claim: str, system: MatchCounts, baseline: MatchCounts) -> str:
    """Format a list item that tests the `claim` that `system` is better than `baseline`."""
    lower, upper = system.compute_interval(baseline)
    verdict = "Holds" if lower > 0 else "Does not hold" if upper < 0 else "Not shown"
    return f"- {claim} **{verdict}**: {format_f1_gain(system, baseline)}.\n"


def format_parity_finding(claim: str, system: MatchCounts, baseline: MatchCounts) -> str:
    """Format a list item that tests the `claim` that `system` and `baseline` do not differ."""
    lower, upper = system.compute_interval(baseline)
    verdict = "Holds" if lower <= 0 <= upper else "Does not hold"
    return f"- {claim} **{verdict}**: {format_f1_gain(system, baseline)}.\n"
