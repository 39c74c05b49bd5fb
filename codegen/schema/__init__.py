"""Schema text to an immutable model with source locations. Nothing here knows C++."""

from .diagnostics import Diagnostics, SchemaError
from .loader import load, loads
from .model import Operator, Schema

__all__ = ["Diagnostics", "Operator", "Schema", "SchemaError", "load", "loads"]
