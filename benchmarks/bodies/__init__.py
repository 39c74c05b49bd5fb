"""Bodies beside Numba, JAX and torch.compile."""
