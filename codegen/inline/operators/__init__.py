"""What is behind ``opwright.operator``: an inline package whose kernels are compiled on use."""
