"""Text preprocessing: tokenization, markup masking, and sentence and list segmentation."""
