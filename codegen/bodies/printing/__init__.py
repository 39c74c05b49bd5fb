"""Prints a tree as C++, as CUDA or as Python."""
