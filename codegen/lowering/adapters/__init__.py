"""Operators as each framework is told about them."""
