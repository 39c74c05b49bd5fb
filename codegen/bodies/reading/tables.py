"""Reads a module's `np.array([...])` of literals as data, however large it is."""

from __future__ import annotations

import ast
from functools import reduce
from typing import Any

from ..tree.dtypes import converted
from .expressions import Expressions
from .number_functions import dtype_of
from .numbers import literal
from .objects import Library
from .promotion import COMPLEXES, computed, held_as, kind_of, promote, strong
from .refusals import MAX_TABLE, RefusalError


def table_of(
    frame: Expressions, node: ast.expr
) -> tuple[tuple[int, ...], str, tuple[Any, ...]] | None:
    """Its shape, its dtype and its elements' parts."""
    if not (
        isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.List | ast.Tuple)
    ):
        return None
    try:
        level = [ast.literal_eval(node.args[0])]
    except ValueError:
        return None
    if frame.evaluate(node.func) not in (Library("numpy.array"), Library("numpy.asarray")):
        return None
    shape = []
    while level and all(
        isinstance(each, list | tuple) and len(each) == len(level[0]) for each in level
    ):
        shape.append(len(level[0]))
        level = [item for each in level for item in each]
    if not level or not all(isinstance(each, int | float | complex) for each in level):
        return None
    if len(level) > MAX_TABLE:
        message = f"this constant has more than the limit of {MAX_TABLE:,} elements"
        raise RefusalError(message, "pass it as an argument")
    given = [*node.args[1:2], *(each.value for each in node.keywords if each.arg == "dtype")]
    kinds = {type(each): each for each in level}.values()
    type_ = strong(reduce(promote, (literal(each).type for each in kinds)))
    type_ = computed(dtype_of(frame.evaluate(given[0])).name) if given else type_
    parts = [p for e in level for p in (e.real, e.imag)] if kind_of(type_) == COMPLEXES else level
    return tuple(shape), type_, tuple(converted(each, held_as(type_)) for each in parts)
