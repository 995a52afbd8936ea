"""Coreference resolution over a document's words. It does not depend on spaCy."""
