"""The feature-based linear models of the two papers."""
