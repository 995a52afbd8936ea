"""Serialization of frames and events: JSON, CoNLL, brackets, BIO tags, tables, text and HTML."""
