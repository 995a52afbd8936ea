"""Batch labeling jobs: checkpoints, worker processes, Dask clusters and output formatting."""
