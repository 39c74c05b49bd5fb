# The generator writes this module for each package.

from collections.abc import Callable, Collection

from ..common.names import Names
from .graphs import Node

DOMAIN: str
OWN: Collection[str]
STANDARD: dict[str, Callable[[Names], Node]]
CONSTANTS: dict[str, int]
