"""Helpers of the statement tests."""

from spacy_srl import to_statements


def format_statements(doc, binary=False):
    """Return each statement of `doc` as its fields joined by " | "."""
    return [
        " | ".join([statement["subject"], statement["relation"], *statement["arguments"]])
        for statement in to_statements(doc, binary=binary)
    ]
