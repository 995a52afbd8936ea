"""Training and export of the neural model. This package requires the `train` extra."""
