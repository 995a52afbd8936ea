"""Helpers that several preprocessing tests share."""

from spacy_srl import to_triples


def dump_triples(doc):
    """Return the subject, predicate, object, negation and modal of each triple in `doc`."""
    keys = ("subject", "predicate", "object", "negated", "modal")
    return [tuple(row[key] for key in keys) for row in to_triples(doc)]
