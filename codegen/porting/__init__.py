"""Builds extensions that were written for libtorch, and has PyTorch serve the ATen they use."""
