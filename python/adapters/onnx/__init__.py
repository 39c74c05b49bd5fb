"""What both ONNX exporters share. It imports neither `onnx` nor any framework."""
