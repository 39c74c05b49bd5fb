"""The functions that make, rearrange and reduce arrays. Most are methods too."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

from ..tree.dtypes import INT, ONE, ZERO, constant
from . import folds
from .arrays import Arrays, anywhere
from .number_functions import construct, dtype_of, ufunc
from .numbers import literal
from .objects import ArrayLike, Axis, Computed, DType, Indices, Number, View, as_literal, as_number
from .promotion import FLOATS, WEAK, computed, kind_of, promote, strong
from .refusals import RefusalError
from .subscripts import Subscripts, length_of_range

_ALL = slice(None)


def _type(dtype: Any, default: str) -> str:
    return default if dtype is None else computed(dtype_of(dtype).name)


def _shape(a: Arrays, given: Any) -> Indices:
    shape = tuple(a.n.index(e, "a size") for e in (given if isinstance(given, tuple) else (given,)))
    for size in shape:
        a.n.check(a.b.formula("n >= 0", n=size), "Value", "a size of {} is negative", size)
    return shape


def _filled(a: Arrays, shape: Indices, value: Any, type_: str) -> View:
    view = a.memory.allocate(shape, type_)
    if value == literal(0) and not a.memory.is_pooled(view):
        view.array.is_zeroed = True
    elif value is not None:
        a.assign(view, value)
    return view


def _new(value: Any, a: Arrays, shape: Any, dtype: Any = None) -> View:
    return _filled(a, _shape(a, shape), value, _type(dtype, "float64"))


def _new_like(value: Any, a: Arrays, x: Any, dtype: Any = None, *, shape: Any = None) -> View:
    model = a.of(x)
    return _filled(a, _shape(a, shape) if shape else model.shape, value, _type(dtype, model.type))


def _full(a: Arrays, shape: Any, fill_value: Any, dtype: Any = None) -> View:
    return _filled(a, _shape(a, shape), fill_value, _type(dtype, a.of(fill_value).type))


def _array(a: Arrays, x: Any, /, dtype: Any = None) -> ArrayLike:
    if isinstance(x, tuple):
        return a.stack(x, _type(dtype, ""))
    return a.copy(a.of(x), _type(dtype, ""))


def _as_array(a: Arrays, x: Any, /, dtype: Any = None) -> Any:
    is_ready = isinstance(x, ArrayLike) and _type(dtype, x.type) == x.type
    return x if is_ready else _array(a, x, dtype)


def _astype(a: Arrays, x: Any, dtype: Any, *, copy: Any = None) -> Any:
    if as_literal(copy, "'copy'") is False and _type(dtype, "") == x.type:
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


def _linspace(a: Arrays, start: Any, stop: Any, num: Any) -> Computed:
    first, last = (a.n.convert(as_number(each), "float64").value for each in (start, stop))
    shape = _shape(a, as_number(num))

    def element(at: Indices) -> Number:
        i, n = (a.b.cast(each, "float64") for each in (*at, *shape))
        text = "a if i == 0 else z if i == n - 1 else a + i * ((z - a) / (n - 1))"
        return Number(a.b.formula(text, a=first, z=last, i=i, n=n), "float64")

    return Computed(shape, "float64", element)


def _eye(a: Arrays, n: Any, /, *, dtype: Any = None) -> Computed:
    type_ = _type(dtype, "float64")
    return Computed(
        _shape(a, (n, n)),
        type_,
        lambda at: a.n.cast(Number(a.b.apply("equal", *at), "bool"), type_),
    )


def transpose(a: Arrays, x: Any, *axes: Any) -> View:
    view: View = a.settled(a.of(x))
    rank, given = len(view.axes), as_literal(axes[0] if len(axes) == 1 else axes, "the axes")
    order = given if isinstance(given, tuple) and given else range(rank)[::-1]
    if sorted(each + rank * (each < 0) for each in order) != list(range(rank)):
        raise RefusalError(f"these axes are not an order of {rank} dimensions")
    return replace(view, axes=tuple(view.axes[each] for each in order))


def _flip(a: Arrays, x: Any, axis: Any = None) -> View:
    view = a.settled(a.of(x))
    flipped, back = folds.axes_named(axis, len(view.axes)), slice(None, None, literal(-1))
    return Subscripts(a).part(view, [back if i in flipped else _ALL for i in range(len(view.axes))])


def _reshape(a: Arrays, x: Any, *sizes: Any) -> View:
    """One axis splits into a view. Several are first copied into one, which cannot be written."""
    view: View = a.settled(a.of(x))
    given = sizes[0] if len(sizes) == 1 and isinstance(sizes[0], tuple) else sizes
    if len(view.axes) != 1:
        view = replace(_flatten(a, view), owner="what reshape() made of several axes")
    ((total, step, along),) = view.axes
    known = reduce(
        partial(a.b.apply, "multiply"), _shape(a, tuple(e for e in given if e != literal(-1))), ONE
    )
    shape = [
        a.b.apply("floor_divide", total, known) if e == literal(-1) else a.n.index(e) for e in given
    ]
    axes: list[Axis] = []
    count = ONE
    for size in reversed(shape):
        axes.insert(0, Axis(size, a.b.apply("multiply", step, count), along))
        count = a.b.apply("multiply", count, size)
    message = "{} elements cannot be reshaped into {}"
    a.n.check(a.b.apply("equal", total, count), "Value", message, total, count)
    return replace(view, axes=tuple(axes))


def _flatten(a: Arrays, x: Any) -> View:
    source = a.of(x)
    flat = a.memory.allocate((folds.size_of(a, source),), source.type)
    a.fill(_reshape(a, flat, tuple(Number(each, INT) for each in source.shape)), source)
    return flat


def _concatenate(a: Arrays, arrays: Any, /, axis: Any = None) -> View:
    if (
        not isinstance(arrays, tuple)
        or not all(parts := [a.of(each) for each in arrays])
        or not parts
    ):
        raise RefusalError("np.concatenate() needs a tuple of arrays")
    (along,) = folds.axes_named(axis or literal(0), len(parts[0].shape))

    def shape(size: Any) -> Indices:
        return (*parts[0].shape[:along], size, *parts[0].shape[along + 1 :])

    ends = [ZERO]
    for each in parts:
        a.require_shape(
            each, shape(each.shape[along:][:1][0] if each.shape[along:] else ZERO), "a part"
        )
        ends.append(a.b.apply("add", ends[-1], each.shape[along]))
    joined = a.memory.allocate(shape(ends[-1]), reduce(promote, (each.type for each in parts)))
    for start, each in zip(ends, parts, strict=False):
        a.fill(Subscripts(a).part(joined, [*[_ALL] * along, slice(Number(start, INT), None)]), each)
    return joined


def _reduction(fold: Callable[..., Number], **fixed: Any) -> Callable[..., Any]:
    def reduction(
        a: Arrays, x: Any, axis: Any = None, dtype: Any = None, *, keepdims: Any = None
    ) -> Any:
        array = a.of(x) if dtype is None else folds.converted(a, a.of(x), _type(dtype, ""))
        result = folds.along_axes(a, partial(fold, **fixed), array, axis, keepdims)
        return result if dtype is None else construct(a, dtype_of(dtype), result)

    return reduction


def _variance(
    a: Arrays, x: Any, axis: Any = None, *, ddof: Any = None, keepdims: Any = None
) -> Any:
    fold = partial(folds.variance, ddof=as_number(ddof or literal(0)))
    return folds.along_axes(a, fold, a.of(x), axis, keepdims)


def _deviation(
    a: Arrays, x: Any, axis: Any = None, *, ddof: Any = None, keepdims: Any = None
) -> Any:
    return ufunc("sqrt", a, _variance(a, x, axis, ddof=ddof, keepdims=keepdims))


def _norm(a: Arrays, x: Any, *, axis: Any = None, keepdims: Any = None) -> Any:
    size = (
        ufunc("absolute", a, x)
        if a.of(x).type.startswith("complex")
        else ufunc("multiply", a, x, literal(1.0))
    )
    squares = a.of(ufunc("square", a, size))
    return ufunc("sqrt", a, folds.along_axes(a, folds.total, squares, axis, keepdims))


def _dot(a: Arrays, x: Any, y: Any, /) -> Any:
    first, second = a.of(x), a.of(y)
    if not (first.shape and second.shape):
        return ufunc("multiply", a, x, y)
    if len(second.shape) > 2:
        raise RefusalError("np.dot() of more than two dimensions is not supported", "use @")
    return folds.matrix_product(a, first, second)


def _outer(a: Arrays, x: Any, y: Any, /) -> Any:
    column = Subscripts(a).part(_reshape(a, x, literal(-1)), [_ALL, None])
    return ufunc("multiply", a, column, _reshape(a, y, literal(-1)))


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


def _diff(a: Arrays, x: Any, /) -> Any:
    view = a.settled(a.of(x))
    ends = (slice(literal(1), None), slice(None, literal(-1)))
    return ufunc("subtract", a, *(Subscripts(a).read(view, (..., each)) for each in ends))


def _python_sum(a: Arrays, items: Any, /, start: Any = None) -> Any:
    if not isinstance(items, tuple):
        items = (folds.along_axes(a, folds.total, a.of(items), literal(0), None),)
    return reduce(lambda x, y: a.map(partial(a.n.apply, "add"), x, y), items, start or literal(0))


def _item(a: Arrays, x: Any, /) -> Number:
    array = a.of(x)
    a.require_shape(array, (ONE,) * len(array.shape), "the array")
    return a.n.cast(a.element(array, (ZERO,) * len(array.shape)), WEAK[kind_of(array.type)])


def _fill(a: Arrays, x: Any, value: Any, /) -> None:
    a.assign(a.settled(x), value)


def _broadcast_to(a: Arrays, x: Any, shape: Any) -> Computed:
    source, sizes = a.of(x), _shape(a, shape)
    wide = a.broadcast(source, sizes)
    return Computed(sizes, source.type, partial(a.element, wide), anywhere(source))


def attribute(a: Arrays, x: Number | ArrayLike, name: str) -> Any:
    """An array's or a number's attribute that is not a method, or None."""
    array = a.of(x)
    if name == "dtype":
        is_narrow = isinstance(x, View) and computed(x.array.stored) == x.type
        return DType(x.array.stored if isinstance(x, View) and is_narrow else strong(x.type))
    if name == "T":
        return transpose(a, x) if array.shape else x
    sizes = {"ndim": constant(len(array.shape)), "size": folds.size_of(a, array)}
    if name in sizes:
        return Number(sizes[name], INT)
    return tuple(Number(each, INT) for each in array.shape) if name == "shape" else None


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
    "numpy.copy": lambda a, x, /: x if isinstance(x, Number) else _array(a, x),
    "numpy.astype": _astype,
    "numpy.arange": _arange,
    "numpy.linspace": _linspace,
    "numpy.eye": _eye,
    "numpy.transpose": transpose,
    "numpy.flip": _flip,
    "numpy.reshape": _reshape,
    "numpy.ravel": lambda a, x, /: _reshape(a, x, literal(-1)),
    "numpy.flatten": _flatten,
    "numpy.concatenate": _concatenate,
    "numpy.stack": lambda a, arrays, /: a.of(arrays),
    "numpy.broadcast_to": _broadcast_to,
    "numpy.fill": _fill,
    "numpy.item": _item,
    "numpy.sum": _reduction(folds.total),
    "numpy.mean": _reduction(folds.mean),
    "numpy.prod": _reduction(folds.product),
    "numpy.any": _reduction(folds.truth_of, op="bitwise_or"),
    "numpy.all": _reduction(folds.truth_of, op="bitwise_and"),
    "numpy.min": _reduction(folds.extreme, op="minimum"),
    "numpy.max": _reduction(folds.extreme, op="maximum"),
    "numpy.argmin": _reduction(folds.place_of_extreme, op="minimum"),
    "numpy.argmax": _reduction(folds.place_of_extreme, op="maximum"),
    "numpy.var": _variance,
    "numpy.std": _deviation,
    "numpy.linalg.norm": _norm,
    "numpy.cumsum": lambda a, x, axis=None: folds.accumulated(a, a.of(x), "add", axis),
    "numpy.cumprod": lambda a, x, axis=None: folds.accumulated(a, a.of(x), "multiply", axis),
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
