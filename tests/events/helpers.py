"""Helpers for the tests that label a sentence and inspect one of its rows."""

from spacy_srl import to_triples


def get_marked_row(nlp, marked_text):
    """Return the row whose predicate starts at the asterisk in `marked_text`."""
    rows = to_triples(nlp(marked_text.replace("*", "")))
    (row,) = [row for row in rows if row["start"] == marked_text.index("*")]
    return row
