"""Train the feature models with scikit-learn."""
