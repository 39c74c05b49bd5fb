"""Decides which loops run in vector lanes, and which on threads."""
