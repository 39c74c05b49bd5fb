"""The names of NumPy, `math` and Python that a body can use."""

from __future__ import annotations

import inspect
import math
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from ...schema.text.diagnostics import did_you_mean
from . import array_functions, formulas, number_functions
from .arrays import Arrays
from .numbers import literal
from .objects import DType, Library
from .promotion import DTYPES
from .refusals import RefusalError

_SYNONYMS = {
    **{f"numpy.a{each[3:]}": f"numpy.{each}" for each in formulas.INEXACT if each[:3] == "arc"},
    **{f"numpy.{a}": f"numpy.{b}" for a, b in (
        ("abs", "absolute"), ("pow", "power"), ("mod", "remainder"), ("true_divide", "divide"),
        ("conj", "conjugate"), ("radians", "deg2rad"), ("degrees", "rad2deg"), ("amin", "min"),
        ("amax", "max"), ("around", "round"), ("bitwise_not", "invert"), ("fix", "trunc"),
        ("ascontiguousarray", "asarray"), ("bool_", "bool"), ("double", "float64"),
        ("single", "float32"), ("half", "float16"), ("intp", "int64"), ("int_", "int64"),
        ("intc", "int32"), ("permute_dims", "transpose"), ("concat", "concatenate"),
    )},
    **{f"numba.{each}": f"numpy.{each}" for each in DTYPES},
    **{f"scipy.special.{each}": f"special.{each}" for each in ("erf", "erfc", "gamma")},
    "scipy.special.gammaln": "special.lgamma",
    "numba.prange": "builtins.range",
}  # fmt: skip
_CONSTANTS: dict[str, Any] = {
    **{
        f"{m}.{n}": literal(getattr(math, n))
        for m in ("numpy", "math", "cmath")
        for n in ("pi", "e", "inf", "nan")
    },
    "math.tau": literal(math.tau),
    "numpy.euler_gamma": literal(0.5772156649015329),
    "numpy.newaxis": None,
    "sys.maxsize": literal((1 << 63) - 1),
    **{
        f"sys.float_info.{each}": literal(getattr(sys.float_info, each))
        for each in ("max", "min", "epsilon")
    },
    **{f"numpy.{each}": DType(each) for each in (*DTYPES, "float16")},
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{f"numpy.{each}": partial(number_functions.ufunc, each) for each in formulas.UFUNCS},
    **number_functions.FUNCTIONS,
    **array_functions.FUNCTIONS,
}
_INSTEAD = {
    "builtins.print": "run the function in Python to see its values",
    "builtins.list": "allocate an array with np.empty(), and fill it",
    "numpy.append": "allocate the whole array with np.empty(), and fill it",
    "numpy.sort": "write the sort as loops, or sort before the call",
    "numpy.argsort": "write the sort as loops, or sort before the call",
    "numpy.nonzero": "loop over the elements, and test each",
}


def exists(name: str) -> bool:
    name = _SYNONYMS.get(name, name)
    return name in _FUNCTIONS or name in _CONSTANTS


def meaning(library: Library) -> Any:
    """A constant's value. Anything else stays a name until it is called."""
    name = _SYNONYMS.get(library.name, library.name)
    return _CONSTANTS[name] if name in _CONSTANTS else Library(name, library.bound)


def call(arrays: Arrays, library: Library, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    owner, _, name = library.name.rpartition(".")
    shown = name if library.bound or owner == "builtins" else library.name
    if not (function := _FUNCTIONS.get(library.name)):
        known = [each.rpartition(".")[2] for each in _FUNCTIONS if each.startswith(f"{owner}.")]
        hint = _INSTEAD.get(library.name) or did_you_mean(name, known)
        hint = "draw the numbers outside, and pass them in" if "random" in owner else hint
        raise RefusalError(f"a body cannot call '{shown}'", hint or "write it out with loops")
    try:
        bound = inspect.signature(function).bind(arrays, *library.bound, *arguments, **keywords)
    except TypeError as error:
        raise RefusalError(f"{shown}() in a body: {error}") from None
    return function(*bound.args, **bound.kwargs)
