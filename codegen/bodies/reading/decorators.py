"""What a helper's decorators add to its meaning. In every other way they are seen through."""

from __future__ import annotations

import ast
import re
from contextlib import suppress

from .library import dtype_in_numba

_TAKE_SIGNATURES = ("jit", "njit", "vectorize")
_KINDS = {"f": "float", "c": "complex", "i": "int", "u": "uint"}


def is_vectorized(node: ast.FunctionDef) -> bool:
    """NumPy's and Numba's `vectorize` apply a function of numbers to each element."""
    return "vectorize" in map(_name, node.decorator_list)


def is_cached(node: ast.FunctionDef) -> bool:
    """Every call then gets the same arrays, so that a write would outlast its call."""
    return not {"cache", "lru_cache"}.isdisjoint(map(_name, node.decorator_list))


def numba_signature(node: ast.FunctionDef) -> ast.expr | None:
    """Among several, Numba takes the one that suits the arguments, so only a lone one counts."""
    for each in node.decorator_list:
        match each:
            case ast.Call(_, [ast.List([given]) | given]) if _name(each) in _TAKE_SIGNATURES:
                if isinstance(given, ast.Constant) and isinstance(given.value, str):
                    with suppress(SyntaxError):
                        return ast.parse(given.value.strip(), mode="eval").body
                return given
    return None


def casts(node: ast.FunctionDef) -> tuple[list[str | None], str | None]:
    """The dtypes that its signature gives to the arguments and the result, if they are numbers."""
    match numba_signature(node):
        case ast.Call(result, arguments):
            return [*map(_dtype, arguments)], _dtype(result)
        case ast.Tuple(arguments):
            return [*map(_dtype, arguments)], None
    return [], None


def one_decorator(node: ast.FunctionDef) -> str:
    """A line that means what all of them do, and needs none of the module's names."""
    signature = numba_signature(node)
    argument = f"({ast.unparse(signature)!r})" if signature else ""
    if is_vectorized(node):
        return f"@vectorize{argument}"
    if signature:
        return f"@njit{argument}"
    return "@cache" if is_cached(node) else ""


def _name(node: ast.expr) -> str:
    return ast.unparse(getattr(node, "func", node)).rpartition(".")[2]


def _dtype(node: ast.expr) -> str | None:
    name = _name(node) if isinstance(node, ast.Name | ast.Attribute) else ""
    if short := re.fullmatch(r"([fciu])(\d+)", name):
        name = f"{_KINDS[short[1]]}{8 * int(short[2])}"
    return dtype_in_numba(name)
