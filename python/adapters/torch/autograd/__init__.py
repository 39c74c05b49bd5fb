"""Gradients and tangents, from the formulas in the schema."""
