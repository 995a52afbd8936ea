"""Inference with the exported ONNX graphs of the neural model."""
