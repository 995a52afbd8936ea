"""Training examples, and their augmentation, sampling and collation into tensors."""
