"""Reads a Python function into a typed tree, or says why it cannot be a body."""
