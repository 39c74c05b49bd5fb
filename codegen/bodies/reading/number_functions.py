"""The functions of numbers that a body can call. NumPy's also take arrays, element by element."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

from ..tree.dtypes import INT, ONE, ZERO, bits_of, constant, range_of
from . import folds, formulas
from .arrays import Arrays
from .numbers import literal
from .objects import (
    ArrayLike,
    DType,
    Items,
    Library,
    Number,
    Record,
    View,
    as_integer,
    as_literal,
    as_number,
    describe,
)
from .promotion import DTYPES, FLOATS, computed, inexact, kind_of, promote, real_part, strong
from .refusals import RefusalError
from .subscripts import Subscripts, length_of_range, nonzero

_DTYPE_WORDS = {
    "double": "float64",
    "float": "float64",
    "int": "int64",
    "complex": "complex128",
    "single": "float32",
    **{f"{each[0]}{bits_of(each) // 8}": each for each in DTYPES if each != "bool"},
}
# The bits of the fraction, the least exponent and the largest value.
_FLOAT_FORMATS = {
    "float16": (10, -14, 65504.0),
    "bfloat16": (7, -126, 3.3895313892515355e38),
    "float32": (23, -126, 3.4028234663852886e38),
    "float64": (52, -1022, 1.7976931348623157e308),
}


def dtype_of(thing: object) -> DType:
    name = thing.name.removeprefix("builtins.") if isinstance(thing, Library | DType) else thing
    name = _DTYPE_WORDS.get(str(name), str(name))
    if computed(name) not in DTYPES:
        raise RefusalError(
            f"expected a dtype, not {describe(thing)}", "write np.float32, or x.dtype"
        )
    return DType(name)


def ufunc(name: str, a: Arrays, *operands: Any) -> Any:
    count = 1 + (name in formulas.BINARY)
    if len(operands) not in (count, count + 1):
        raise RefusalError(f"np.{name}() takes {count} arguments, not {len(operands)}")
    result = a.map(partial(a.n.apply, name, is_numpy=True), *operands[:count])
    return result if (out := (*operands, None)[count]) is None else update(a, out, result)


def update(a: Arrays, target: Any, result: Any) -> View:
    """Write a ufunc's result, as `out=` and `+=` do."""
    if not isinstance(target, View):
        raise RefusalError(f"'out' must be an array, not {describe(target)}")
    result = a.of(result)
    if kind_of(result.type) > kind_of(target.type):
        message = f"NumPy cannot write a {strong(result.type)} result to an array of {target.type}"
        raise RefusalError(message, "convert it with .astype(), or give the array another dtype")
    a.assign(target, result)
    return target


def construct(a: Arrays, dtype: DType, x: Any) -> Any:
    """`np.float32(x)`, and `x.astype(np.float32)`."""
    type_ = computed(dtype.name)
    x = _python_number("float", a, x) if isinstance(x, str) else x

    def convert(each: Number) -> Number:
        number = a.n.convert(each, type_) if each.type == INT else a.n.cast(each, type_)
        if dtype.name == "float16":
            return replace(number, value=a.b.apply("round_to_half", number.value))
        return number

    return a.map(convert, x)


def items_of(a: Arrays, thing: Any) -> Any:
    """What a loop goes through: `Items`, or a tuple, over which it is unrolled."""
    if isinstance(thing, Items | tuple):
        return thing
    if not isinstance(thing, ArrayLike) or not thing.shape:
        raise RefusalError(f"cannot iterate over {describe(thing)}", "use range()")
    view = a.settled(thing)

    def item(index: Any) -> Any:
        part = Subscripts(a).part(view, [index])
        return part if part.axes else a.element(part, ())

    return Items(view.shape[0], item)


def _range(a: Arrays, first: Any, second: Any = None, step: Any = None, /) -> Items:
    bounds = (literal(0), first) if second is None else (first, second)
    start, stop, stride = (a.n.index(e, "a range's bound") for e in (*bounds, step or literal(1)))
    a.n.check(a.b.formula("s != 0", s=stride), "Value", "a range's step cannot be zero")
    return Items(
        length_of_range(a, start, stop, stride),
        lambda index: Number(a.b.formula("a + s * i", a=start, s=stride, i=index), INT),
        is_range=True,
    )


def _ndindex(a: Arrays, *sizes: Any) -> Items:
    shape = a.shape_from(sizes[0] if len(sizes) == 1 else sizes)
    count = reduce(partial(a.b.apply, "multiply"), shape, ONE)
    return Items(count, lambda place: tuple(Number(e, INT) for e in folds.unravel(a, place, shape)))


def _tuple(_: Arrays, items: Any = (), /) -> tuple[Any, ...]:
    if not isinstance(items, tuple):
        raise RefusalError(f"a body cannot make a tuple of {describe(items)}", "name each item")
    return tuple(items)


def _enumerate(a: Arrays, iterable: Any, start: Any = None) -> Any:
    first, items = a.n.index(start or literal(0)), items_of(a, iterable)

    def numbered(index: Any, item: Any) -> tuple[Number, Any]:
        return Number(a.b.apply("add", first, index), INT), item

    if isinstance(items, tuple):
        return tuple(numbered(constant(i), each) for i, each in enumerate(items))
    return Items(items.count, lambda index: numbered(index, items.item(index)))


def _zip(a: Arrays, first: Any, /, *others: Any, strict: Any = None) -> Any:
    is_strict = as_literal(strict, "'strict'")
    if all(isinstance(each, tuple) for each in (first, *others)):
        if is_strict and any(len(each) != len(first) for each in others):
            raise RefusalError("zip()'s arguments have different lengths")
        return tuple(zip(first, *others, strict=False))
    parts = [items_of(a, a.of(e) if isinstance(e, tuple) else e) for e in (first, *others)]
    counts = [a.b.apply("maximum", each.count, ZERO) for each in parts]
    for count in counts if is_strict else ():
        message = "zip()'s arguments have lengths {} and {}"
        a.n.check(a.b.apply("equal", counts[0], count), "Value", message, counts[0], count)
    count = reduce(partial(a.b.apply, "minimum"), (each.count for each in parts))
    return Items(count, lambda index: tuple(each.item(index) for each in parts))


def _reversed(a: Arrays, sequence: Any, /) -> Any:
    items = items_of(a, sequence)
    if isinstance(items, tuple):
        return items[::-1]
    return Items(items.count, lambda i: items.item(a.b.formula("n - 1 - i", n=items.count, i=i)))


def _len(a: Arrays, thing: Any, /) -> Number:
    if isinstance(thing, tuple):
        return literal(len(thing))
    if isinstance(thing, ArrayLike) and thing.shape:
        return Number(thing.shape[0], INT)
    return Number(a.b.apply("maximum", items_of(a, thing).count, ZERO), INT)


def _pick(op: str, a: Arrays, first: Any, /, *others: Any) -> Number:
    """Python's `min` and `max`, to which a NaN matters only if it comes first."""
    first = a.of(first) if isinstance(first, Items) else first
    if not others and isinstance(first, ArrayLike) and len(first.shape) == 1:
        a.n.check(a.b.formula("n > 0", n=first.shape[0]), "Value", "the array is empty")
        return folds.in_order(a, first, op, a.element(first, (ZERO,)))
    numbers = first if not others and isinstance(first, tuple) and first else (first, *others)
    return reduce(partial(a.n.apply, op), map(as_number, numbers))


def _python_number(type_: str, a: Arrays, x: Any, /) -> Number:
    if (
        type_ == "float"
        and isinstance(x, str)
        and x.lower().lstrip("+-") in ("inf", "infinity", "nan")
    ):
        return literal(float(x))
    return a.n.convert(_only_element(a, x), type_)


def _only_element(a: Arrays, x: Any) -> Number:
    return a.element(x, ()) if isinstance(x, ArrayLike) and not x.shape else as_number(x)


def _complex(a: Arrays, real: Any, imag: Any = None) -> Number:
    if imag is None:
        return a.n.cast(as_number(real), "complex")
    first, second = (_python_number("float", a, each).value for each in (real, imag))
    return Number(first, "complex", second)


def _whole(op: str, a: Arrays, x: Any, /) -> Number:
    number = _only_element(a, x)
    return a.n.convert(a.n.apply(op, number) if kind_of(number.type) >= FLOATS else number, INT)


def _rounded(a: Arrays, x: Any, decimals: Any = None) -> Any:
    places = 0 if decimals is None else as_integer(decimals, "the number of decimals")
    if abs(places) > 300:
        raise RefusalError("the number of decimals must be from -300 to 300")
    scale = literal(10.0 ** abs(places))
    there, back = ("multiply", "divide") if places >= 0 else ("divide", "multiply")

    def rounded(each: Number) -> Number:
        if kind_of(each.type) < FLOATS and places >= 0:
            return each
        return a.n.cast(
            a.n.apply(back, a.n.apply("rint", a.n.apply(there, each, scale)), scale), each.type
        )

    return a.map(rounded, x)


def _math(name: str, a: Arrays, x: Any, y: Any = None, /) -> Number:
    numbers = [_python_number("float", a, each) for each in (x, y) if each is not None]
    if name == "log" and y is not None:
        return a.n.apply("divide", _math(name, a, x), _math(name, a, y))
    if len(numbers) != 1 + (name in formulas.BINARY):
        raise RefusalError(f"this function takes {1 + (name in formulas.BINARY)} arguments")
    if outside := formulas.DOMAINS.get(name):
        is_inside = a.b.formula(f"not {outside}", a=numbers[0].value, b=numbers[-1].value)
        a.n.check(is_inside, "Value", "math domain error")
    return a.n.apply(name, *numbers)


def _special(name: str, a: Arrays, x: Any, /) -> Any:
    return a.map(lambda each: a.n.apply(name, a.n.cast(each, inexact(strong(each.type)))), x)


def _where(a: Arrays, condition: Any, x: Any = None, y: Any = None, /) -> Any:
    if x is None and y is None:
        return nonzero(a, condition)

    def choose(test: Number, first: Number, second: Number) -> Number:
        chosen = a.n.select(a.n.truth(test), first, second)
        return a.n.cast(chosen, strong(chosen.type))

    return a.map(choose, condition, x, y)


def _clip(
    a: Arrays, x: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None
) -> Any:
    clipped = a.map(lambda each: each, x)  # With no bounds it is still a copy.
    for op, bound in (("maximum", a_min or min), ("minimum", a_max or max)):
        clipped = clipped if bound is None else ufunc(op, a, clipped, bound)
    return clipped


def part_of(position: int, a: Arrays, x: Any, /) -> Any:
    """`.real` or `.imag`, which of a complex array is a view."""
    if isinstance(x, View) and (position == 0 or real_part(x.type) != x.type):
        origin = (*x.origin[:-1], a.b.apply("add", x.origin[-1], ONE)) if position else x.origin
        return replace(x, type=real_part(x.type), origin=origin)

    def part(each: Number) -> Number:
        return Number((*each.parts, constant(0, each.value.dtype))[position], real_part(each.type))

    return a.map(part, x)


def _float_info(_: Arrays, dtype: Any) -> Record:
    name = real_part(dtype_of(dtype).name)
    if name not in _FLOAT_FORMATS:
        raise RefusalError(f"np.finfo() is not known for {name}")
    bits, exponent, most = _FLOAT_FORMATS[name]
    tiny = 2.0**exponent
    fields = {"eps": 2.0**-bits, "max": most, "min": -most, "tiny": tiny, "smallest_normal": tiny}
    return Record(
        {k: Number(constant(v, computed(name)), computed(name)) for k, v in fields.items()}
    )


def _integer_info(_: Arrays, dtype: Any) -> Record:
    if kind_of(name := computed(dtype_of(dtype).name)) >= FLOATS:
        raise RefusalError(f"np.iinfo() needs an integer dtype, not {name}")
    return Record({"min": literal(range_of(name)[0]), "max": literal(range_of(name)[-1])})


def _result_type(_: Arrays, first: Any, /, *others: Any) -> DType:
    things = (first, *others)
    types = (
        e.type if isinstance(e, Number | ArrayLike) else computed(dtype_of(e).name) for e in things
    )
    return DType(strong(reduce(promote, types)))


_MATH = {
    **{each: each for each in formulas.INEXACT if hasattr(math, each)},
    **{
        each: each
        for each in ("erf", "erfc", "gamma", "lgamma", "fmod", "isnan", "isinf", "isfinite")
    },
    **{f"a{each}": f"arc{each}" for each in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
    "pow": "power",
    "radians": "deg2rad",
    "degrees": "rad2deg",
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{f"math.{name}": partial(_math, op) for name, op in _MATH.items()},
    **{f"math.{each}": partial(_whole, each) for each in ("floor", "ceil", "trunc")},
    **{f"special.{each}": partial(_special, each) for each in ("erf", "erfc", "gamma", "lgamma")},
    **{
        f"cmath.{name}": partial(
            lambda op, a, x: a.n.apply(op, _complex(a, x)), name.replace("phase", "angle")
        )
        for name in ("exp", "log", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh", "phase")
    },
    "builtins.range": _range,
    "builtins.enumerate": _enumerate,
    "builtins.zip": _zip,
    "builtins.reversed": _reversed,
    "builtins.len": _len,
    "builtins.tuple": _tuple,
    "builtins.min": partial(_pick, "smaller"),
    "builtins.max": partial(_pick, "larger"),
    "builtins.abs": lambda a, x, /: a.map(partial(a.n.apply, "absolute"), x),
    "builtins.pow": lambda a, x, y, /: a.map(partial(a.n.apply, "power"), x, y),
    "builtins.divmod": lambda a, x, y, /: tuple(
        a.map(partial(a.n.apply, op), x, y) for op in ("floor_divide", "remainder")
    ),
    "builtins.bool": partial(_python_number, "boolean"),
    "builtins.int": partial(_python_number, INT),
    "builtins.float": partial(_python_number, "float"),
    "builtins.complex": _complex,
    "builtins.round": lambda a, x, ndigits=None: (
        _rounded(a, x, ndigits) if ndigits else _whole("rint", a, x)
    ),
    "numpy.round": _rounded,
    "numpy.where": _where,
    "numpy.nonzero": nonzero,
    "numpy.ndindex": _ndindex,
    "numpy.clip": _clip,
    "numpy.real": partial(part_of, 0),
    "numpy.imag": partial(part_of, 1),
    "numpy.finfo": _float_info,
    "numpy.iinfo": _integer_info,
    "numpy.dtype": lambda _, dtype: dtype_of(dtype),
    "numpy.result_type": _result_type,
}
