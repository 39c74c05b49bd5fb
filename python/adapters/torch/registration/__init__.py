"""Registers the operators with PyTorch, and notices what others register for them."""
