"""Metrics that compare the annotations of Docs."""
