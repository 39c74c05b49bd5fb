"""What an extension module holds besides its operators' definitions."""

from __future__ import annotations

from collections.abc import Sequence

from .model import METHOD, PACKAGE, Function
from .runtime_names import DTYPE_ALIASES, DTYPES, LAYOUTS, MEMORY_FORMATS, MODULE_EXPORTS


def submodules(functions: Sequence[Function]) -> list[str]:
    return sorted({place for each in functions for place in each.places} - {METHOD, PACKAGE})


def exports(functions: Sequence[Function]) -> list[str]:
    """The names in `__all__` that Python code can spell."""
    aliases = set(DTYPE_ALIASES) - {"int", "float"}
    return sorted({*MODULE_EXPORTS, *aliases, *_declared(functions)})


def constants(functions: Sequence[Function]) -> dict[str, str]:
    """The stub's type for each constant that no operator has displaced."""
    declared = _declared(functions)
    dtypes = [name for name in (*DTYPES, *DTYPE_ALIASES) if name not in declared]
    return (
        dict.fromkeys(dtypes, "dtype")
        | dict.fromkeys(LAYOUTS, "layout")
        | dict.fromkeys(MEMORY_FORMATS, "memory_format")
    )


def _declared(functions: Sequence[Function]) -> set[str]:
    names = {each.python_name for each in functions if PACKAGE in each.places}
    return names.union(submodules(functions))
