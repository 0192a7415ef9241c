"""The embedded model, on ONNX Runtime."""
