"""Compares two schemas as their callers see them."""
