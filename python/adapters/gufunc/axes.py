"""Reads `axis=` and `axes=`, with NumPy's rules and errors.

A tensor's own axes are those that its contract lists beside `...`, or all if it has no `...`.
"""

from collections.abc import Sequence
from operator import index
from typing import Any

from ..common.description import Argument, Operator, Output, Values

KEYWORDS = ("axis", "axes")


def listed_axes(operator: Operator, options: Values) -> Values:
    """Where the caller says that the own axes are, by the name of a tensor argument or a result."""
    tensors = [each for each in operator.arguments if each.holds_tensors]
    parts: list[Argument | Output] = [*tensors, *operator.results]
    if "axis" in options and "axes" in options:
        raise TypeError(f"{operator.name}(): cannot specify both 'axis' and 'axes'")
    if "axis" in options:
        if not (operator.gufunc and operator.gufunc.takes_axis):
            raise TypeError(
                f"{operator.name}(): axis can only be used with a single shared core dimension: "
                "give each tensor's with axes"
            )
        axis = _integer(operator, options["axis"])
        return {each.name: (axis,) for each in parts if each.leading and sum(each.leading)}
    axes = options.get("axes", [])
    if not isinstance(axes, list):
        raise TypeError(f"{operator.name}(): axes should be a list, not {type(axes).__name__}")
    has_plain_results = not any(sum(each.leading or ()) for each in operator.results)
    if options and len(axes) not in (len(parts), len(tensors) if has_plain_results else -1):
        raise ValueError(
            f"{operator.name}(): axes should have an entry for each of "
            f"{', '.join(each.name for each in parts)}; those for the results can be omitted only "
            "if none has core axes"
        )
    return {parts[at].name: entry for at, entry in enumerate(axes)}


def to_contract(operator: Operator, part: Argument | Output, ndim: int, entry: Any) -> list[int]:
    """The permutation that moves the axes in `entry` to where the contract has them."""
    before, after = part.leading or (0, ndim)
    subject = f"{operator.name}(): {part.name}"
    if ndim < before + after:
        raise ValueError(f"{subject} has {ndim} dimensions, but needs at least {before + after}")
    if not isinstance(entry, tuple) and not hasattr(entry, "__index__"):
        raise TypeError(f"{subject} needs a tuple in axes, not {type(entry).__name__}")
    own = [_integer(operator, each) for each in (entry if isinstance(entry, tuple) else [entry])]
    if len(own) != before + after:
        raise _axis_error(f"{subject} has {before + after} core dimensions, but axes has {entry}")
    for axis in own:
        if not -ndim <= axis < ndim:
            raise _axis_error(f"{subject}: axis {axis} is out of bounds for {ndim} dimensions")
    own = [axis % ndim for axis in own]
    if len(set(own)) < len(own):
        raise ValueError(f"{subject} has an axis repeated in axes: {entry}")
    return [*own[:before], *[axis for axis in range(ndim) if axis not in own], *own[before:]]


def inverse(order: Sequence[int]) -> list[int]:
    return [list(order).index(axis) for axis in range(len(order))]


def _integer(operator: Operator, axis: Any) -> int:
    if isinstance(axis, bool) or not hasattr(axis, "__index__"):
        raise TypeError(f"{operator.name}(): an axis must be an integer, not {axis!r}")
    return index(axis)


def _axis_error(message: str) -> Exception:
    from numpy.exceptions import AxisError

    return AxisError(message)
