"""The functions that make, join and reduce arrays. Most are methods too."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

from ..tree.dtypes import INT, ONE, ZERO, constant
from . import folds, views
from .arrays import Arrays, anywhere
from .number_functions import construct, dtype_of, ufunc
from .numbers import literal
from .objects import (
    ArrayLike,
    Computed,
    DType,
    Indices,
    Number,
    View,
    as_literal,
    as_number,
    describe,
)
from .promotion import FLOATS, WEAK, computed, kind_of, promote, strong
from .refusals import RefusalError
from .subscripts import Subscripts, length_of_range

_ALL = slice(None)
_FIRST_AXIS, _LAST_AXIS = literal(0), literal(-1)


def _type(dtype: Any, default: str) -> str:
    return default if dtype is None else computed(dtype_of(dtype).name)


def _filled(a: Arrays, shape: Indices, value: Any, type_: str) -> View:
    view = a.memory.allocate(shape, type_)
    if value == literal(0) and not a.memory.is_pooled(view):
        view.array.is_zeroed = True
    elif value is not None:
        a.assign(view, value)
    return view


def _new(value: Any, a: Arrays, shape: Any, dtype: Any = None) -> View:
    return _filled(a, a.shape_from(shape), value, _type(dtype, "float64"))


def _new_like(value: Any, a: Arrays, x: Any, dtype: Any = None, *, shape: Any = None) -> View:
    model = a.of(x)
    sizes = a.shape_from(shape) if shape else model.shape
    return a.ordered_like(_filled(a, sizes, value, _type(dtype, model.type)), model)


def _full(a: Arrays, shape: Any, fill_value: Any, dtype: Any = None) -> View:
    return _filled(a, a.shape_from(shape), fill_value, _type(dtype, a.of(fill_value).type))


def _array(a: Arrays, x: Any, /, dtype: Any = None) -> View:
    if isinstance(x, tuple):
        return a.stack(x, _type(dtype, ""))
    source = a.of(x)
    return a.ordered_like(a.copy(source, _type(dtype, "")), source)


def _as_array(a: Arrays, x: Any, /, dtype: Any = None) -> Any:
    is_ready = isinstance(x, ArrayLike) and _type(dtype, x.type) == x.type
    return x if is_ready else _array(a, x, dtype)


def _astype(a: Arrays, x: Any, dtype: Any, *, copy: Any = None) -> Any:
    if as_literal(copy, "'copy'") is False and _type(dtype, "") == a.of(x).type:
        return x
    return construct(a, dtype_of(dtype), x)


def _arange(
    a: Arrays, first: Any, stop: Any = None, step: Any = None, dtype: Any = None
) -> Computed:
    bounds = (literal(0), first) if stop is None else (first, stop)
    start, end, stride = map(as_number, (*bounds, step or literal(1)))
    a.n.check(a.n.truth(stride), "ZeroDivision", "np.arange()'s step cannot be zero")
    is_whole = all(kind_of(each.type) < FLOATS for each in (start, end, stride))
    if is_whole:
        count = length_of_range(a, *map(a.n.index, (start, end, stride)))
    else:
        span = a.n.apply("divide", a.n.apply("subtract", end, start), stride)
        count = a.n.convert(a.n.apply("ceil", span), INT).value
    type_, exact = _type(dtype, "int64" if is_whole else "float64"), INT if is_whole else "float64"
    origin, gap = (a.n.cast(each, exact).value for each in (start, stride))

    def element(at: Indices) -> Number:
        value = a.b.formula("a + s * i", a=origin, s=gap, i=a.b.cast(at[0], exact))
        return a.n.cast(Number(value, exact), type_)

    return Computed((a.b.apply("maximum", count, ZERO),), type_, element)


def _linspace(a: Arrays, start: Any, stop: Any, num: Any, endpoint: Any = None) -> Computed:
    first, last = (a.n.convert(as_number(each), "float64").value for each in (start, stop))
    shape = a.shape_from(as_number(num))
    has_end = endpoint is None or as_literal(endpoint, "'endpoint'")

    def element(at: Indices) -> Number:
        steps = a.b.apply("subtract", shape[0], ONE if has_end else ZERO)
        i, n = (a.b.cast(each, "float64") for each in (*at, steps))
        text = "a if i == 0 else z if i == n else a + i * ((z - a) / n)"
        return Number(a.b.formula(text, a=first, z=last, i=i, n=n), "float64")

    return Computed(shape, "float64", element)


def _eye(a: Arrays, n: Any, m: Any = None, /, *, dtype: Any = None) -> Computed:
    type_ = _type(dtype, "float64")
    return Computed(
        a.shape_from((n, m or n)),
        type_,
        lambda at: a.n.cast(Number(a.b.apply("equal", *at), "bool"), type_),
    )


def _concatenate(a: Arrays, arrays: Any, /, axis: Any = _FIRST_AXIS) -> View:
    if not (isinstance(arrays, tuple) and arrays):
        raise RefusalError("np.concatenate() needs a tuple of arrays")
    parts = [views.flatten(a, each) if axis is None else a.of(each) for each in arrays]
    along = folds.axis_named(axis or _FIRST_AXIS, len(parts[0].shape))

    def shape(size: Any) -> Indices:
        return (*parts[0].shape[:along], size, *parts[0].shape[along + 1 :])

    ends = [ZERO]
    for each in parts:
        a.require_shape(each, shape((*each.shape[along:], ZERO)[0]), "a part")
        ends.append(a.b.apply("add", ends[-1], each.shape[along]))
    joined = a.memory.allocate(shape(ends[-1]), reduce(promote, (each.type for each in parts)))
    for start, each in zip(ends, parts, strict=False):
        a.fill(Subscripts(a).part(joined, [*[_ALL] * along, slice(Number(start, INT), None)]), each)
    return joined


def _stack(a: Arrays, arrays: Any, /, axis: Any = _FIRST_AXIS) -> View:
    stacked: View = a.settled(a.of(arrays))
    along = folds.axis_named(axis, len(stacked.axes))
    first, *others = stacked.axes
    moved = replace(stacked, axes=(*others[:along], first, *others[along:]))
    return moved if isinstance(arrays, tuple) and not along else a.copy(moved)


def _reduced(
    fold: folds.Fold,
    a: Arrays,
    x: Any,
    axis: Any = None,
    dtype: Any = None,
    *,
    keepdims: Any = None,
) -> Any:
    array = a.of(x) if dtype is None else folds.converted(a, a.of(x), _type(dtype, ""))
    result = folds.along_axes(a, fold, array, axis, keepdims)
    return result if dtype is None else construct(a, dtype_of(dtype), result)


def _chosen(fold: folds.Fold, a: Arrays, x: Any, axis: Any = None, *, keepdims: Any = None) -> Any:
    return folds.along_axes(a, fold, a.of(x), axis, keepdims)


def _extreme(
    op: str, a: Arrays, x: Any, axis: Any = None, *, keepdims: Any = None, initial: Any = None
) -> Any:
    fold: folds.Fold = partial(folds.extreme, op=op)
    if initial is not None:
        fold = partial(folds.in_order, op=op, first=a.n.convert(as_number(initial), a.of(x).type))
    return _chosen(fold, a, x, axis, keepdims=keepdims)


def _running(op: str, a: Arrays, x: Any, axis: Any = None, dtype: Any = None) -> Any:
    if dtype is None:
        return folds.accumulated(a, a.of(x), op, axis)
    return construct(a, dtype_of(dtype), _running(op, a, construct(a, dtype_of(dtype), x), axis))


def _variance(
    a: Arrays, x: Any, axis: Any = None, *, ddof: Any = None, keepdims: Any = None
) -> Any:
    fold = partial(folds.variance, ddof=as_number(ddof or literal(0)))
    return folds.along_axes(a, fold, a.of(x), axis, keepdims)


def _deviation(
    a: Arrays, x: Any, axis: Any = None, *, ddof: Any = None, keepdims: Any = None
) -> Any:
    return ufunc("sqrt", a, _variance(a, x, axis, ddof=ddof, keepdims=keepdims))


def _norm(a: Arrays, x: Any, ord: Any = None, axis: Any = None, keepdims: Any = None) -> Any:
    order, array = as_literal(ord, "'ord'"), a.of(x)
    if order is not None and (
        len(folds.axes_named(axis, len(array.shape))) != 1 or order not in (1, 2, math.inf)
    ):
        raise RefusalError(
            "a body has 'ord' only for vectors, as 1, 2 or np.inf", "write out the sum"
        )
    if kind_of(array.type) < FLOATS:
        array = folds.converted(a, array, "float64")
    if order in (1, math.inf) or kind_of(array.type) > FLOATS:
        array = ufunc("absolute", a, array)
    if order == math.inf:
        return _extreme("maximum", a, array, axis, keepdims=keepdims, initial=literal(0))
    total = _chosen(
        folds.total, a, array if order == 1 else ufunc("square", a, array), axis, keepdims=keepdims
    )
    return total if order == 1 else ufunc("sqrt", a, total)


def _dot(a: Arrays, x: Any, y: Any, /) -> Any:
    first, second = a.of(x), a.of(y)
    if not (first.shape and second.shape):
        return ufunc("multiply", a, first, second)
    if len(second.shape) > 2:
        raise RefusalError("np.dot() of more than two dimensions is not supported", "use @")
    return folds.matrix_product(a, first, second)


def _outer(a: Arrays, x: Any, y: Any, /) -> Any:
    column = Subscripts(a).part(views.reshape(a, x, literal(-1)), [_ALL, None])
    return ufunc("multiply", a, column, views.reshape(a, y, literal(-1)))


def _cross(a: Arrays, x: Any, y: Any, /) -> View:
    u, v = ([a.element(a.of(e), (constant(i),)) for i in range(3)] for e in _vectors(a, x, y))
    pairs = (((u[i - 2], v[i - 1]), (u[i - 1], v[i - 2])) for i in range(3))
    return a.stack(
        [a.n.apply("subtract", *(a.n.apply("multiply", *e) for e in pair)) for pair in pairs]
    )


def _vectors(a: Arrays, *things: Any) -> list[ArrayLike]:
    vectors = [a.of(each) for each in things]
    for each in vectors:
        a.require_shape(each, (constant(3),), "a vector")
    return vectors


def _diff(a: Arrays, x: Any, /, *, axis: Any = _LAST_AXIS) -> Any:
    view = a.settled(a.of(x))
    before = [_ALL] * folds.axis_named(axis, len(view.axes))
    ends = (slice(literal(1), None), slice(None, literal(-1)))
    op = "not_equal" if view.type == "bool" else "subtract"
    return ufunc(op, a, *(Subscripts(a).part(view, [*before, each]) for each in ends))


def _python_sum(a: Arrays, items: Any, /, start: Any = None) -> Any:
    if not isinstance(items, tuple):
        # Unlike NumPy's, Python's sum keeps a narrow integer narrow.
        dtype = DType(
            promote(
                a.of(start).type
                if isinstance(start, ArrayLike)
                else as_number(start or literal(0)).type,
                a.of(items).type,
            )
        )
        items = (_reduced(folds.total, a, items, _FIRST_AXIS, dtype),)
    return reduce(lambda x, y: a.map(partial(a.n.apply, "add"), x, y), items, start or literal(0))


def _item(a: Arrays, x: Any, /) -> Number:
    array = a.of(x)
    a.require_shape(array, (ONE,) * len(array.shape), "the array")
    return a.n.cast(a.element(array, (ZERO,) * len(array.shape)), WEAK[kind_of(array.type)])


def _fill(a: Arrays, x: Any, value: Any, /) -> None:
    a.assign(a.settled(a.of(x)), value)


def _broadcast_to(a: Arrays, x: Any, shape: Any) -> ArrayLike:
    source, sizes = a.of(x), a.shape_from(shape)
    if len(source.shape) > len(sizes):
        raise RefusalError(f"{describe(source)} cannot be broadcast to {len(sizes)} dimensions")
    if isinstance(source, View) and not source.owner:
        return views.stretched(a, source, sizes)
    wide = a.broadcast(source, sizes)
    return Computed(sizes, source.type, partial(a.element, wide), anywhere(source))


def attribute(a: Arrays, x: Number | ArrayLike, name: str) -> Any:
    """An array's or a number's attribute that is not a method, or None."""
    array = a.of(x)
    if name == "dtype":
        is_narrow = isinstance(x, View) and computed(x.array.stored) == x.type
        return DType(x.array.stored if isinstance(x, View) and is_narrow else strong(x.type))
    if name == "T":
        return views.transpose(a, x) if array.shape else x
    if name == "flat":
        return views.elements(a, x)
    sizes = {"ndim": constant(len(array.shape)), "size": folds.size_of(a, array)}
    if name in sizes:
        return Number(sizes[name], INT)
    return tuple(Number(each, INT) for each in array.shape) if name == "shape" else None


# The methods that differ from the function of their name.
METHODS: dict[str, Callable[..., Any]] = {
    "numpy.copy": lambda a, x, /: x if isinstance(x, Number) else a.copy(x),
    "numpy.conjugate": lambda a, x, /: ufunc("conjugate", a, x) if kind_of(x.type) > FLOATS else x,
}

FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{
        f"numpy.{name}{suffix}": partial(make, value)
        for name, value in (("empty", None), ("zeros", literal(0)), ("ones", literal(1)))
        for suffix, make in (("", _new), ("_like", _new_like))
    },
    "numpy.full": _full,
    "numpy.full_like": lambda a, x, fill_value, dtype=None: _new_like(fill_value, a, x, dtype),
    "numpy.array": _array,
    "numpy.asarray": _as_array,
    "numpy.ascontiguousarray": lambda a, x, /, dtype=None: views.contiguous(
        a, _as_array(a, x, dtype)
    ),
    "numpy.copy": lambda a, x, /: x if isinstance(x, Number) else _array(a, x),
    "numpy.astype": _astype,
    "numpy.arange": _arange,
    "numpy.linspace": _linspace,
    "numpy.eye": _eye,
    "numpy.concatenate": _concatenate,
    "numpy.stack": _stack,
    "numpy.broadcast_to": _broadcast_to,
    "numpy.fill": _fill,
    "numpy.item": _item,
    "numpy.sum": partial(_reduced, folds.total),
    "numpy.mean": partial(_reduced, folds.mean),
    "numpy.prod": partial(_reduced, folds.product),
    "numpy.any": partial(_chosen, partial(folds.truth_of, op="bitwise_or")),
    "numpy.all": partial(_chosen, partial(folds.truth_of, op="bitwise_and")),
    "numpy.min": partial(_extreme, "minimum"),
    "numpy.max": partial(_extreme, "maximum"),
    "numpy.argmin": partial(_chosen, partial(folds.place_of_extreme, op="minimum")),
    "numpy.argmax": partial(_chosen, partial(folds.place_of_extreme, op="maximum")),
    "numpy.var": _variance,
    "numpy.std": _deviation,
    "numpy.linalg.norm": _norm,
    "numpy.cumsum": partial(_running, "add"),
    "numpy.cumprod": partial(_running, "multiply"),
    "numpy.diff": _diff,
    "numpy.dot": _dot,
    "numpy.matmul": lambda a, x, y, /: folds.matrix_product(a, a.of(x), a.of(y)),
    "numpy.outer": _outer,
    "numpy.cross": _cross,
    **{
        f"numpy.{e}": partial(lambda name, a, x: attribute(a, x, name), e)
        for e in ("shape", "size", "ndim")
    },
    "builtins.sum": _python_sum,
    "builtins.any": lambda a, x, /: folds.truth_of(a, a.of(x), "bitwise_or"),
    "builtins.all": lambda a, x, /: folds.truth_of(a, a.of(x), "bitwise_and"),
}
