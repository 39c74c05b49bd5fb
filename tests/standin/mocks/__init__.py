"""PyTorch, CuPy and JAX on the stand-in, as far as the tests in tests/cuda/ use them.

Each module's `installed()` is a context in which the real name leads to the mock. What they model
comes from those frameworks' sources: streams, stream-ordered allocators, capture and donation.
"""
