"""NumPy's functions, in the language of bodies. `_sort_method` is what `x.sort()` means."""

from typing import Any

import numpy as np


def argsort(a: Any, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> Any:
    """Every kind is a stable merge sort."""
    rows = np.ravel(a) if axis is None else np.swapaxes(a, axis, -1)
    order = np.empty(rows.shape, np.int64)
    for at in np.ndindex(rows.shape[:-1]):
        _merge_sort(rows[at], order[at])
    return order if axis is None else np.swapaxes(order, axis, -1)


def _merge_sort(keys: Any, order: Any) -> None:
    n, width = len(keys), 1
    order[:] = np.arange(n)
    while width < n:
        old = order.copy()
        for start in range(0, n, 2 * width):
            middle, end = min(start + width, n), min(start + 2 * width, n)
            i, j = start, middle
            for place in range(start, end):
                if i < middle and not (j < end and _precedes(keys[old[j]], keys[old[i]])):
                    order[place] = old[i]
                    i += 1
                else:
                    order[place] = old[j]
                    j += 1
        width *= 2


def _precedes(a: Any, b: Any) -> Any:
    """NaN comes last."""
    return (a < b) | (np.isnan(b) & ~np.isnan(a))


def sort(a: Any, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> Any:
    rows = np.ravel(a) if axis is None else np.swapaxes(a, axis, -1)
    result = np.empty_like(rows)
    for at in np.ndindex(rows.shape[:-1]):
        result[at] = rows[at][np.argsort(rows[at])]
    return result if axis is None else np.swapaxes(result, axis, -1)


def _sort_method(a: Any, axis: Any = -1, kind: Any = None) -> None:
    a[...] = sort(a, axis, kind)


def unique(ar: Any) -> Any:
    values = sort(ar, None)
    is_new = np.ones(len(values), bool)
    is_new[1:] = _precedes(values[:-1], values[1:])
    return values[is_new]


def median(a: Any, axis: Any = None) -> Any:
    rows = sort(np.ravel(a) if axis is None else _moved_last(a, axis))
    n = rows.shape[-1]
    middle = np.mean(rows[..., (n - 1) // 2 : n // 2 + 1], -1)
    return np.where(np.isnan(rows).any(-1), np.nan, middle)


def _moved_last(a: Any, axis: Any) -> Any:
    axes, axis = (0, 1, 2, 3, 4, 5, 6, 7)[: a.ndim], axis % a.ndim
    return np.transpose(a, (*axes[:axis], *axes[axis + 1 :], axis))


def searchsorted(a: Any, v: Any, side: Any = "left") -> Any:
    assert side in ("left", "right"), "'side' must be 'left' or 'right'"
    keys, values = np.asarray(a), np.asarray(v)
    places = np.empty(values.shape, np.int64)
    for at in np.ndindex(values.shape):
        low, high = 0, len(keys)
        while low < high:
            middle = (low + high) // 2
            key, value = keys[middle], values[at]
            if _precedes(key, value) if side == "left" else not _precedes(value, key):
                low = middle + 1
            else:
                high = middle
        places[at] = low
    return places[()]


def interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
    knots, values, points = np.asarray(xp), np.asarray(fp), np.asarray(x)
    if len(knots) != len(values) or not len(knots):
        raise ValueError("np.interp() needs as many values as knots, and at least one")
    result = np.empty(points.shape, np.result_type(values, np.float64))
    for at in np.ndindex(points.shape):
        point = np.float64(points[at])
        i = searchsorted(knots, point, "right") - 1
        if np.isnan(point):
            result[at] = point
        elif i < 0:
            result[at] = values[0] if left is None else left
        elif i == len(knots) - 1:
            result[at] = values[i] if right is None or point == knots[i] else right
        else:
            rise = values[i + 1].astype(result.dtype) - values[i]
            slope = rise / (np.float64(knots[i + 1]) - knots[i])
            is_on_knot = point == knots[i] and not np.isfinite(slope)
            result[at] = values[i] if is_on_knot else slope * (point - knots[i]) + values[i]
    return result[()]


def roll(a: Any, shift: Any, axis: Any = None) -> Any:
    rows = np.ravel(a) if axis is None else np.swapaxes(a, axis, 0)
    cut = len(rows) - int(shift) % max(len(rows), 1)
    rolled = np.concatenate((rows[cut:], rows[:cut]))
    return rolled.reshape(np.shape(a)) if axis is None else np.swapaxes(rolled, axis, 0)


def convolve(a: Any, v: Any, mode: Any = "full") -> Any:
    assert mode in ("full", "same", "valid"), "'mode' must be 'full', 'same' or 'valid'"
    first, second = np.asarray(a), np.asarray(v)
    n, m = len(first), len(second)
    if min(n, m) == 0:
        raise ValueError("np.convolve() cannot take an empty array")
    full = np.zeros(n + m - 1, np.result_type(first, second))
    for j in range(m):
        full[j : j + n] += first * second[j]
    if mode == "same":
        return full[(min(n, m) - 1) // 2 :][: max(n, m)]
    return full[min(n, m) - 1 : max(n, m)] if mode == "valid" else full


def flatnonzero(a: Any) -> Any:
    return np.nonzero(np.ravel(a))[0]


def count_nonzero(a: Any, axis: Any = None) -> Any:
    return np.sum(np.asarray(a) != 0, axis)


def nansum(a: Any, axis: Any = None) -> Any:
    return np.sum(np.where(np.isnan(a), 0, a), axis)


def nanmean(a: Any, axis: Any = None) -> Any:
    total = nansum(a * 1.0, axis)
    return total / np.sum(~np.isnan(a), axis).astype(total.dtype)


def ptp(a: Any, axis: Any = None) -> Any:
    return np.max(a, axis) - np.min(a, axis)


def identity(n: Any, dtype: Any = None) -> Any:
    return np.eye(n, dtype=dtype)


def diag(v: Any) -> Any:
    if v.ndim != 1:
        return np.diagonal(v)
    places = np.arange(len(v))
    matrix = np.zeros((len(v), len(v)), v.dtype)
    matrix[places, places] = v
    return matrix


def trace(a: Any) -> Any:
    places = np.arange(min(a.shape[0], a.shape[1]))
    return a[places, places].sum(0)


def vdot(a: Any, b: Any) -> Any:
    return np.dot(np.conj(np.ravel(a)), np.ravel(b))


def atleast_1d(a: Any) -> Any:
    return np.asarray(a) if np.ndim(a) else np.asarray(a)[None]


def atleast_2d(a: Any) -> Any:
    return np.asarray(a) if np.ndim(a) > 1 else atleast_1d(a)[None]


def hstack(tup: Any) -> Any:
    parts: Any = ()
    for each in tup:
        parts = (*parts, atleast_1d(each))
    return np.concatenate(parts, int(parts[0].ndim > 1))


def vstack(tup: Any) -> Any:
    parts: Any = ()
    for each in tup:
        parts = (*parts, atleast_2d(each))
    return np.concatenate(parts)


def isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Any:
    gap = np.abs(np.subtract(a, b * 1.0))
    return (gap <= atol + rtol * np.abs(b)) & np.isfinite(b) | np.equal(a, b)


def nan_to_num(x: Any, *, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    most = np.finfo(np.asarray(x).dtype).max
    x = np.where(np.isposinf(x), most if posinf is None else posinf, x)
    x = np.where(np.isneginf(x), -most if neginf is None else neginf, x)
    return np.where(np.isnan(x), nan, x)


def divmod(x1: Any, x2: Any) -> Any:
    return np.floor_divide(x1, x2), np.remainder(x1, x2)


def modf(x: Any) -> Any:
    whole = np.trunc(x * 1.0)
    return np.copysign(np.where(np.isinf(x), 0, x - whole), x), whole


def frexp(x: Any) -> Any:
    is_ordinary = np.isfinite(x) & (x != 0)
    exponent = np.where(is_ordinary, np.floor(np.log2(np.abs(x))) + 1, 0).astype(np.int32)
    # The logarithm of a number just below a power of two may have been rounded up.
    exponent = exponent - (is_ordinary & (np.abs(ldexp(x, -exponent)) < 0.5))
    return ldexp(x, -exponent), exponent


@np.vectorize
def ldexp(x1: Any, x2: Any) -> Any:
    """It takes three steps, since the power of two may be out of range where the result is not."""
    exponent = min(max(int(np.int64(x2 | 0)), -2200), 2200)
    third = int(exponent / 3)
    step = np.exp2(float(third))
    scaled = np.float64(x1) * np.exp2(float(exponent - 2 * third)) * step * step
    return scaled.astype(np.fabs(x1).dtype)


@np.vectorize
def float_power(x1: Any, x2: Any) -> Any:
    return np.power(x1 * np.float64(1), x2)


@np.vectorize
def gcd(x1: Any, x2: Any) -> Any:
    a, b = np.abs(x1 | x2 & 0), np.abs(x2 | x1 & 0)
    while b:
        a, b = b, a % b
    return a


@np.vectorize
def lcm(x1: Any, x2: Any) -> Any:
    return abs(x1) // max(gcd(x1, x2), 1) * abs(x2)
