"""Operators as C++ sees them: names, types, dispatch tables and entry points."""
