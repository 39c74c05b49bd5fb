"""Reads an entry's other keys, and checks entries against each other."""
