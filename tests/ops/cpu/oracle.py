"""Casts worked out from their definition, in a float wide enough to hold every source value."""

import ml_dtypes
import numpy as np

SMALL_FLOATS = [
    np.dtype(t)
    for t in (np.float16, ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2)
]
INTEGERS = [np.dtype(f"{kind}{size}") for kind in "ui" for size in (1, 2, 4, 8)]
DTYPES = [np.dtype(bool), *INTEGERS, *SMALL_FLOATS, *map(np.dtype, ("f4", "f8", "c8", "c16"))]


def every_value(dtype):
    return np.arange(256**dtype.itemsize).astype(f"u{dtype.itemsize}").view(dtype)


def exact(values):
    """Real values as long doubles, whose 64 or more significant bits hold any of our dtypes."""
    if values.dtype == bool:
        values = values.view(np.uint8) != 0
    with np.errstate(invalid="ignore"):
        narrow = values.astype(np.float32) if values.dtype in SMALL_FLOATS else values
        return narrow.astype(np.longdouble)


def midpoints(dtype):
    """The values halfway between neighbouring non-negative codes, up to the one that overflows."""
    values = exact(every_value(dtype)[: 256**dtype.itemsize // 2])
    values = values[np.isfinite(values)]
    if dtype != ml_dtypes.float8_e4m3fn:
        values = np.append(values, 2 * values[-1] - values[-2])  # stands for infinity
    return (values[:-1] + values[1:]) / 2


def to_small_float(values, dtype):
    ties = midpoints(dtype)
    below = np.searchsorted(ties, np.abs(values), side="left")
    above = np.searchsorted(ties, np.abs(values), side="right")
    codes = np.where(below % 2 == 0, below, above)
    sign = 256**dtype.itemsize // 2
    codes = np.where(np.isnan(values), sign - 1, codes) + sign * np.signbit(values)
    return codes.astype(f"u{dtype.itemsize}").view(dtype)


def cast(values, dtype):
    if values.dtype.kind == "c" and dtype.kind == "b":
        return cast(values.real, dtype) | cast(values.imag, dtype)
    if dtype.kind == "c":
        result = np.zeros(values.shape, dtype)
        result.real = cast(values.real if values.dtype.kind == "c" else values, result.real.dtype)
        if values.dtype.kind == "c":
            result.imag = cast(values.imag, result.real.dtype)
        return result
    if values.dtype in INTEGERS and dtype in INTEGERS:
        return values.astype(dtype)
    wide = exact(values.real if values.dtype.kind == "c" else values)
    with np.errstate(invalid="ignore", over="ignore"):
        if dtype in SMALL_FLOATS:
            return to_small_float(wide, dtype)
        if dtype in INTEGERS:
            limits = np.array([np.iinfo(dtype).min, np.iinfo(dtype).max], dtype)
            wide = np.clip(np.trunc(np.where(np.isnan(wide), 0, wide)), *exact(limits))
        return wide.astype(dtype)


def mismatches(actual, expected):
    """Where two arrays differ in their bits, with one NaN as good as another."""
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if actual.dtype.kind == "c":
        return mismatches(actual.real, expected.real) | mismatches(actual.imag, expected.imag)
    bits = f"u{actual.itemsize}"
    with np.errstate(invalid="ignore"):
        return (actual.view(bits) != expected.view(bits)) & ~(np.isnan(actual) & np.isnan(expected))


def hard_values(dtype):
    """All values of a narrow dtype. Of a wide one: ties and limits, their neighbours, and noise."""
    if dtype.itemsize <= 2:
        return every_value(dtype)
    noise = np.frombuffer(np.random.default_rng(0).bytes(4096 * dtype.itemsize), dtype)
    if dtype.kind == "c":
        parts = hard_values(noise.real.dtype)[::7]
        zeros = np.array([0, 1, 1j, -0.0, complex(0, np.nan)], dtype)
        return np.concatenate([np.stack([parts, parts[::-1]], axis=1).view(dtype)[:, 0], zeros])
    powers = np.ldexp(np.longdouble(1), np.arange(-152, 130))
    # Ties of float32 and float64, and both sides of every integer type's limits.
    edges = [powers * (1 + k * np.longdouble(2) ** -p) for p in (24, 53) for k in (-0.5, 0, 1, 3)]
    ties = [midpoints(small)[:: 1 if small.itemsize == 1 else 5] for small in SMALL_FLOATS]
    overflows = [midpoints(small)[-1:] for small in SMALL_FLOATS]
    points = np.concatenate([*edges, *ties, *overflows, powers - 1, powers - 0.5, [0, np.inf]])
    centres = cast(np.concatenate([points, -points]), dtype)
    # Stepping the bits reaches the next value either way, and the NaNs beside infinity.
    words = np.unique(centres.view(f"u{dtype.itemsize}"))
    return np.concatenate([np.concatenate([words - 1, words, words + 1]).view(dtype), noise])
