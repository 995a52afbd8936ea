"""Labeling as a function from an Arrow batch to an Arrow batch, for any data processing engine."""

from spacy_srl.jobs.arrow import label_batch, output_schema

__all__ = ["label_batch", "output_schema"]
