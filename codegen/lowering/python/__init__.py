"""The schema's model to Python functions: overload order, parsers' steps, signatures and types."""

from .functions import check_functions, lower_functions
from .model import METHOD, PACKAGE, Function, Overload, Parameter

__all__ = [
    "METHOD",
    "PACKAGE",
    "Function",
    "Overload",
    "Parameter",
    "check_functions",
    "lower_functions",
]
