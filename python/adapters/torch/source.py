"""Compiles the Python that is written for one operator, where a loop would cost too much."""

from collections.abc import Callable, Iterable
from typing import Any


def function(
    name: str, parameters: Iterable[str], body: Iterable[str], scope: dict[str, Any]
) -> Callable[..., Any]:
    """`scope` has its global variables. A schema's names enter `body` only through `repr`."""
    lines = [f"def {name}({', '.join(parameters)}):", *body]
    defined: dict[str, Callable[..., Any]] = {}
    exec(compile("\n    ".join(lines), f"<{name}>", "exec"), scope, defined)
    return defined[name]


def listed(items: Iterable[str]) -> str:
    """As a tuple, however few they are."""
    return f"({''.join(f'{each}, ' for each in items)})"
