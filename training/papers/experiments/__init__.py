"""The papers' experiments, repeated on EWT."""
