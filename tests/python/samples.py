"""Dtypes and arrays that the tests of the Python runtime share."""

import ml_dtypes
import numpy as np

from tests.scratch import run_python

NUMPY_NAMES = [
    "bool",
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    *("float16", "float32", "float64", "complex64", "complex128"),
]
CASTABLE_NAMES = [*NUMPY_NAMES, "bfloat16", "float8_e4m3fn", "float8_e5m2"]
OPAQUE_NAMES = ["float8_e8m0fnu", "float8_e4m3fnuz", "float8_e5m2fnuz"]

VIEWS = {
    "contiguous": lambda a: a,
    "transposed": lambda a: a.T,
    "stepped": lambda a: a[1:, ::2],
    "reversed": lambda a: a[::-1, ::-2],
    "broadcast": lambda a: np.broadcast_to(a[1], (2, 4)),
    "empty": lambda a: a[:0],
    "scalar": lambda a: a[1, 2, ...],
}


def grid(name="float32"):
    """Return a 3x4 array of small values that every castable dtype holds."""
    values = np.arange(12).reshape(3, 4) % 7
    return values.astype(getattr(ml_dtypes, name, name))


def misaligned(values):
    array = np.zeros(values.nbytes + 1, np.uint8)[1:].view(values.dtype).reshape(values.shape)
    array[...] = values
    return array


def read_only(array):
    array.flags.writeable = False
    return array


def output_of(code):
    """Run code in a new interpreter, which must exit cleanly, and return what it prints."""
    result = run_python(code)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.strip()
