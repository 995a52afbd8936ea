"""Training, export and experiments. Imports `spacy_srl`, never the reverse."""
