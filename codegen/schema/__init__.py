"""Schema text to an immutable model with source locations. Nothing here knows C++."""

from .loader import load, loads
from .model.operator import Operator, Schema
from .text.diagnostics import Diagnostics, SchemaError

__all__ = ["Diagnostics", "Operator", "Schema", "SchemaError", "load", "loads"]
