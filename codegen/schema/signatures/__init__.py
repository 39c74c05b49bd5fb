"""Reads the string after `func:`."""
