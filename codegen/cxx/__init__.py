"""Reads the author's C++, to find kernels and scalar functions in it."""
