# The generator writes this module for each package.

from .common.description import Function, Operator

OPERATORS: dict[str, Operator]
FUNCTIONS: list[Function]
