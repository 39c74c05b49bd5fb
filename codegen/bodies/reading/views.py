"""The functions that give an array's elements in another order or shape, without copying them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from itertools import accumulate, pairwise
from typing import Any

from ..tree.dtypes import INT, ONE, TRUE, constant
from . import folds
from .arrays import Arrays
from .numbers import literal
from .objects import Axis, Computed, Indices, Items, Number, View, describe
from .promotion import COMPLEXES, kind_of
from .refusals import RefusalError
from .subscripts import Subscripts

_INFERRED = literal(-1)
SCATTERED = "a reshaped array whose elements may not be side by side"


def transpose(a: Arrays, x: Any, *order: Any, axes: Any = None) -> View:
    view: View = a.settled(a.of(x))
    rank, given = len(view.axes), _listed(order if axes is None else (axes,))
    if given in ((), (None,)):
        return replace(view, axes=view.axes[::-1])
    places = [folds.axis_named(each, rank) for each in given]
    if sorted(places) != list(range(rank)):
        raise RefusalError(f"these axes are not an order of {rank} dimensions")
    return replace(view, axes=tuple(view.axes[each] for each in places))


def _swap_axes(a: Arrays, x: Any, axis1: Any, axis2: Any) -> View:
    view: View = a.settled(a.of(x))
    axes = list(view.axes)
    first, second = (folds.axis_named(each, len(axes)) for each in (axis1, axis2))
    axes[first], axes[second] = axes[second], axes[first]
    return replace(view, axes=tuple(axes))


def _expand_dims(a: Arrays, x: Any, axis: Any) -> View:
    view = a.settled(a.of(x))
    before = [slice(None)] * folds.axis_named(axis, len(view.axes) + 1)
    return Subscripts(a).part(view, [*before, None])


def _flip(a: Arrays, x: Any, axis: Any = None) -> View:
    view = a.settled(a.of(x))
    flipped, back = folds.axes_named(axis, len(view.axes)), slice(None, None, literal(-1))
    keys = [back if each in flipped else slice(None) for each in range(len(view.axes))]
    return Subscripts(a).part(view, keys)


def _diagonal(a: Arrays, x: Any, /) -> View:
    view: View = a.settled(a.of(x))
    if len(view.axes) != 2:
        raise RefusalError(f"a body takes the diagonal of a matrix, not of {describe(view)}")
    size, owner = a.b.apply("minimum", *view.shape), view.owner or "a diagonal"
    if a.memory.is_pooled(view):
        step = a.b.apply("add", *(each.step for each in view.axes))
        return replace(view, axes=(Axis(size, step, 1),), owner=owner)
    copy = a.copy(Computed((size,), view.type, lambda at: a.element(view, at * 2)))
    if not view.owner:
        a.memory.stand_in(copy, view)
    return replace(copy, owner=owner)


def contiguous(a: Arrays, x: Any) -> Any:
    """Only where it can be written does it matter whether this is a copy."""
    if x.shape and (isinstance(x, Computed) or x.owner):
        return a.copy(x) if isinstance(x, Computed) else x
    sizes = tuple(Number(each, INT) for each in x.shape or (ONE,))
    return reshape(a, merged(a, x, is_dense=True), sizes)


def stretched(a: Arrays, view: View, shape: Indices) -> View:
    """`np.broadcast_to`, through which later writes are seen."""
    padded = Subscripts(a).part(view, [None] * (len(shape) - len(view.axes)))
    axes = (
        Axis(goal, a.b.apply("multiply", step, a.step_for(size, goal)), along)
        for (size, step, along), goal in zip(padded.axes, shape, strict=True)
    )
    return replace(padded, axes=tuple(axes), owner="a broadcast array")


def reshape(a: Arrays, x: Any, *sizes: Any) -> View:
    given = _listed(sizes)
    view = merged(a, x, owner_of_copy=SCATTERED if len(given) > 1 else "")
    ((total, step, along),) = view.axes
    fixed = a.shape_from(tuple(each for each in given if each != _INFERRED))
    if len(given) - len(fixed) > 1:
        raise RefusalError("only one size can be -1")
    inferred = a.b.apply("floor_divide", total, reduce(partial(a.b.apply, "multiply"), fixed, ONE))
    axes: list[Axis] = []
    count = ONE
    for each in reversed(given):
        size = inferred if each == _INFERRED else a.n.index(each)
        axes.insert(0, Axis(size, a.b.apply("multiply", step, count), along))
        count = a.b.apply("multiply", count, size)
    message = "{} elements cannot be reshaped into {}"
    a.n.check(a.b.apply("equal", total, count), "Value", message, total, count)
    reshaped = replace(view, axes=tuple(axes))
    if view.owner == SCATTERED and not x.owner:
        a.memory.stand_in(reshaped, x)
        if a.memory.is_rewritten(x.site):
            _require_no_missed_view(a, x, reshaped)
    return reshaped


def _require_no_missed_view(a: Arrays, x: View, reshaped: View) -> None:
    """NumPy also makes a view of scattered elements, if each gap falls between two new axes."""
    b, multiply = a.b, partial(a.b.apply, "multiply")
    cuts = list(accumulate(reversed(reshaped.shape), multiply, initial=ONE))
    is_right = b.apply("equal", x.origin[0], reshaped.origin[0])
    inner = accumulate(reversed(x.shape), multiply)
    for (within, outer), count in zip(pairwise(reversed(x.axes)), inner, strict=False):
        is_joined = b.apply("equal", outer.step, multiply(within.step, within.size))
        tests = (b.apply("equal", count, each) for each in cuts)
        is_kept = reduce(partial(b.apply, "bitwise_or"), tests, is_joined)
        is_right = b.formula("right or not kept", right=is_right, kept=is_kept)
    message = "a body cannot reshape part of an array that it then writes; reshape a .copy()"
    a.n.check(is_right, "Value", message)


def elements(a: Arrays, x: Any) -> Items:
    """`x.flat`, in a loop."""
    view = a.settled(a.of(x))
    return Items(folds.size_of(a, view), lambda i: a.element(view, folds.unravel(a, i, view.shape)))


def flatten(a: Arrays, x: Any, /, site: Any = None) -> View:
    source = a.of(x)
    copy = a.memory.allocate((folds.size_of(a, source),), source.type, site)
    a.fill(reshape(a, copy, tuple(Number(each, INT) for each in source.shape)), source)
    return copy


def merged(a: Arrays, x: Any, is_dense: bool = False, owner_of_copy: str = "") -> View:
    """The elements along one axis: a view if they are evenly spaced, and else a copy.

    With `is_dense`, as for `ravel`, a view must have no gaps either. Where NumPy might have made a
    view and this cannot, `owner_of_copy` forbids writing.
    """
    if not isinstance(x, View):
        return flatten(a, x)
    b, is_pooled = a.b, a.memory.is_pooled(x)
    if len(x.axes) == 1 and (x.owner or not is_dense or (not is_pooled and _is_row(x))):
        return x
    if len(x.axes) > 1 and a.memory.is_rewritten(x.site) and a.memory.may_be_transposed(x):
        raise RefusalError(
            "whether this is a view depends on whether NumPy lays it out as a transposed one",
            "reshape its .copy()",
        )
    if not is_pooled:
        copy = flatten(a, x)
        if not x.owner:
            a.memory.stand_in(copy, x)
        return replace(copy, owner=x.owner)
    width = constant(1 + (kind_of(x.type) == COMPLEXES))
    steps = (each.step for each in reversed(x.axes) if each.size is not ONE)
    step = expected = width if is_dense else next(steps, width)
    is_view = TRUE
    for size, given, _ in reversed(x.axes):
        is_view = b.formula("v and (n == 1 or s == e)", v=is_view, n=size, s=given, e=expected)
        expected = b.apply("multiply", expected, size)
    view = replace(x, axes=(Axis(folds.size_of(a, x), step, 1),))
    if is_view is TRUE:
        return view
    copy = flatten(a, x, site=x.site)
    if copy.array is x.array:
        choose = partial(b.apply, "select", is_view)
        axis = view.axes[0]._replace(step=choose(step, width))
        copy = replace(copy, origin=tuple(map(choose, x.origin, copy.origin)), axes=(axis,))
    return a.memory.hold(replace(copy, owner=x.owner or owner_of_copy))


def _is_row(view: View) -> bool:
    last = len(view.origin) - 1 - (kind_of(view.type) == COMPLEXES)
    return view.axes[0].step is ONE and view.axes[0].along == last


def _listed(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """The axes or sizes, whether they are given one by one or as a tuple."""
    return arguments[0] if len(arguments) == 1 and isinstance(arguments[0], tuple) else arguments


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "numpy.transpose": transpose,
    "numpy.swapaxes": _swap_axes,
    "numpy.expand_dims": _expand_dims,
    "numpy.diagonal": _diagonal,
    "numpy.flip": _flip,
    "numpy.reshape": reshape,
    "numpy.ravel": lambda a, x, /: merged(a, x, is_dense=True),
    "numpy.flatten": lambda a, x, /: flatten(a, x),
}
