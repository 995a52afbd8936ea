"""Conversion between networks and ONNX graphs, and packaging of models as wheels."""
