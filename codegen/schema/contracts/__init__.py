"""Reads `dtypes`, `tensors` and `requires`, and the expressions in them."""
