"""The names of NumPy, `math` and Python that a body can use."""

from __future__ import annotations

import inspect
import math
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from ...schema.text.diagnostics import did_you_mean
from . import array_functions, formulas, number_functions, views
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
        ("bool_", "bool"), ("double", "float64"),
        ("single", "float32"), ("half", "float16"), ("intp", "int64"), ("int_", "int64"),
        ("intc", "int32"), ("uint", "uint64"), ("uintp", "uint64"), ("uintc", "uint32"),
        ("ubyte", "uint8"), ("cdouble", "complex128"), ("csingle", "complex64"),
        ("permute_dims", "transpose"), ("concat", "concatenate"),
    )},
    **{f"numba.{each}": f"numpy.{each}" for each in DTYPES},
    **{f"scipy.special.{each}": f"special.{each}" for each in ("erf", "erfc", "gamma")},
    "scipy.special.gammaln": "special.lgamma",
    "numba.boolean": "numpy.bool",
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
    **views.FUNCTIONS,
}
_INSTEAD = {
    "builtins.print": "run the function in Python to see its values",
    "builtins.list": "allocate an array with np.empty(), and fill it",
    "numpy.append": "allocate the whole array with np.empty(), and fill it",
    "numpy.add.at": "write a loop, in which y[i] += v adds every time",
    "builtins.sorted": "use np.sort()",
    "builtins.isinstance": "a body's types are fixed by its entry, so keep the arm that applies",
}


def dtype_in_numba(name: str) -> str | None:
    """Numba names its numbers as NumPy does."""
    dotted = _SYNONYMS.get(f"numba.{name}") or _SYNONYMS.get(f"numpy.{name}", "")
    dtype = dotted.partition(".")[2]
    return dtype if dtype in DTYPES else None


def exists(name: str) -> bool:
    name = _SYNONYMS.get(name, name)
    return name in _FUNCTIONS or name in _CONSTANTS


def meaning(library: Library) -> Any:
    """A constant's value. Anything else stays a name until it is called."""
    name = _SYNONYMS.get(library.name, library.name)
    return _CONSTANTS[name] if name in _CONSTANTS else Library(name, library.bound)


def shown(library: Library) -> str:
    owner, _, name = library.name.rpartition(".")
    return name if library.bound or owner == "builtins" else library.name


def call(arrays: Arrays, library: Library, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    method = array_functions.METHODS.get(library.name) if library.bound else None
    if not (function := method or _FUNCTIONS.get(library.name)):
        raise unknown(library)
    function, keywords = partial(function, arrays, *library.bound), dict(keywords)
    out = None
    if library.name.startswith("numpy."):
        out = keywords.pop("out", None)
        keywords = {key: each for key, each in keywords.items() if (key, each) != ("order", "C")}
    require_parameters(shown(library), inspect.signature(function), arguments, keywords)
    result = function(*arguments, **keywords)
    return result if out is None else number_functions.update(arrays, out, result)


def unknown(library: Library) -> RefusalError:
    owner, _, name = library.name.rpartition(".")
    known = [each.rpartition(".")[2] for each in _FUNCTIONS if each.startswith(f"{owner}.")]
    hint = _INSTEAD.get(library.name) or did_you_mean(name, known)
    hint = "draw the numbers outside, and pass them in" if "random" in owner else hint
    return RefusalError(f"a body cannot use '{shown(library)}'", hint or "write it out with loops")


def require_parameters(
    name: str, signature: inspect.Signature, arguments: list[Any], keywords: dict[str, Any]
) -> None:
    """Refuse what a body's version of a library's function does not take."""
    parameters = signature.parameters.values()
    options = [
        each.name
        for each in parameters
        if each.default is not each.empty and each.kind is not each.POSITIONAL_ONLY
    ]
    hint = f"its options are {', '.join(options)}" if options else "it has no options"
    try:
        signature.bind(*arguments, **keywords)
    except TypeError:
        extra = next((each for each in keywords if each not in options), None)
        given = (
            f"'{extra}='" if extra else f"{len(arguments)} argument{'s' * (len(arguments) != 1)}"
        )
        raise RefusalError(f"in a body, {name}() cannot be given {given}", hint) from None
