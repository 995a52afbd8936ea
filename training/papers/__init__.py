"""The papers' feature models, parsers and experiments."""
