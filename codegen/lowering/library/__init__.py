"""What `library = true` offers to C, libtorch and ONNX Runtime."""
