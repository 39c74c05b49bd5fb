"""Finds the arguments in which a body is linear, by the operations that it applies to them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from .passes.prune import prune
from .tree.dtypes import is_float
from .tree.nodes import Array, Block, Store, Value, reachable, sources_of, walk

_LINEAR = ("", "add", "subtract", "negative", "select", "load", "round_to_half")


def products_in(tree: Block, arguments: Sequence[str]) -> set[tuple[str, str]]:
    """Each two arguments that it multiplies. One under any other function pairs with itself.

    A branch or an index needs no rule, since only a comparison or a cast can make one of a float.
    """
    tree = prune(tree)
    users: dict[Any, list[Any]] = {}
    for user, sources in sources_of(tree).items():
        for each in sources:
            users.setdefault(each, []).append(user)
    operands = [each for each in walk(tree) if isinstance(each, Array) and each.is_operand]
    reached = {e.name: reachable([e], users) for e in operands if e.name in arguments}

    def behind(factor: Value | Array) -> list[str]:
        return [name for name, affected in reached.items() if factor in affected]

    return {(a, b) for x, y in _factors(tree) for a in behind(x) for b in behind(y)}


def _factors(tree: Block) -> Iterator[tuple[Value | Array, Value | Array]]:
    for statement in walk(tree):
        match statement:
            case Value("multiply", _, (a, b)):
                yield a, b
            case Value("divide", _, (a, b)):
                yield from ((a, b), (b, b))
            case Value("cast", dtype) if is_float(dtype):
                pass
            case Value(op, _, operands) if op not in _LINEAR:
                yield from ((each, each) for each in operands)
            case Store(array, _, _, combine) if combine not in _LINEAR:
                yield array, array
