"""Scripts that compute the metrics in the documentation."""
