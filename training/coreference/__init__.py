"""Training, export and evaluation of the coreference model."""
