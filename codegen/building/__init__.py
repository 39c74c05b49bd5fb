"""Drives CMake and Ninja, and is driven by them."""
