"""Works out a result from what a check has bound, as csrc/core/contract/planned.cpp does."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .contract import Check
from .names import Expression, Missing, Names
from .patterns import ShapePattern, Unknown
from .symbols import Operand


class Outline(NamedTuple):
    """A new result. `order` has its axes from slowest to fastest, or is () for row-major."""

    sizes: Sequence[Any]
    dtype: str
    order: Sequence[int] = ()
    on_host: bool = False


def outline(
    check: Check,
    pattern: ShapePattern,
    condition: Expression | None = None,
    like: str | None = None,
    channels_last: bool = False,
    on_host: bool = False,
) -> Outline | None:
    if condition and (isinstance(holds := check.v.evaluate(condition), Missing) or not holds):
        return None
    sizes = list(_sizes(check.v, pattern))
    if missing := [each for each in sizes if isinstance(each, Missing)]:
        raise ValueError(f"{check.op}(): {pattern.text} {missing[0].value}")
    order = _channels_last_order(len(sizes)) if channels_last else ()
    for model in check.tensors(like) if like else ():
        order = _order_of(model, check.v)
    return Outline(sizes, check.dtype_of(pattern), order, on_host)


def _sizes(v: Names, pattern: ShapePattern) -> Iterator[Any]:
    for each in pattern.dimensions:
        if isinstance(each, Unknown):
            limit = v.evaluate(each.limit) if each.limit else Missing.ABSENT
            yield Unknown(None if isinstance(limit, Missing) else limit)
        elif isinstance(each, str) and each in v.arguments:
            yield from v.get(each) or ()
        elif isinstance(each, str):
            yield from v.bound.get(each, [Missing.ABSENT])
        elif each:
            yield v.evaluate(each)


def _channels_last_order(rank: int) -> tuple[int, ...]:
    return (0, *range(2, rank), 1)


def _order_of(model: Operand, v: Names) -> tuple[int, ...]:
    """Only the axes that have several elements and a stride are counted."""
    shape, strides, decide = model.shape, model.strides, v.symbols.decide
    if strides is None or any(decide(size, "==", 0, otherwise=False) for size in shape):
        return ()
    axes = range(len(shape))
    counted: list[int] = []
    for axis in axes:
        if decide(shape[axis], ">", 1, otherwise=True) and decide(strides[axis], "!=", 0, True):
            slower = sum(decide(strides[each], ">=", strides[axis], True) for each in counted)
            counted.insert(slower, axis)

    def with_counted(order: Sequence[int]) -> tuple[int, ...]:
        remaining = iter(counted)
        return tuple(next(remaining) if axis in counted else axis for axis in order)

    if with_counted(axes) == tuple(axes):
        return ()
    usual = _channels_last_order(len(shape))
    return usual if len(shape) in (4, 5) and with_counted(usual) == usual else with_counted(axes)
