"""Python's and NumPy's arithmetic on single numbers, in terms of the tree's operations."""

from __future__ import annotations

from functools import reduce

from ..tree.builder import Builder
from ..tree.dtypes import BOOL, INT, constant, is_float, range_of
from ..tree.integers import linear
from ..tree.nodes import Fault, Value
from ..tree.operations import OPERATIONS
from . import formulas
from .objects import Number, as_number, describe
from .overflow import HUGE, Overflows, folded, whole_constant
from .promotion import (
    BOOLS,
    COMPLEXES,
    FLOATS,
    INTEGERS,
    WEAK,
    held_as,
    inexact,
    kind_of,
    promote,
    real_part,
    strong,
)
from .refusals import RefusalError

_MOST_MULTIPLIED = 16


def literal(number: complex) -> Number:
    if isinstance(number, bool):
        return Number(constant(number, BOOL), "boolean")
    if isinstance(number, int):
        return Number(whole_constant(number), INT)
    if isinstance(number, float):
        return Number(constant(number, "float64"), "float")
    return Number(constant(number.real, "float64"), "complex", constant(number.imag, "float64"))


class Numbers:
    """`where` is the file and line that a fault at run time will name."""

    def __init__(self, b: Builder) -> None:
        self.b = b
        self.where = ""
        self.overflows = Overflows(b)

    def check(self, condition: Value, kind: str, message: str, *details: Value) -> None:
        self.b.check(condition, Fault(kind, f"{message}, at {self.where}"), *details)

    def index(self, thing: object, what: str = "an index") -> Value:
        if not isinstance(thing, Number) or kind_of(thing.type) > INTEGERS:
            hint = "use // or int()" if isinstance(thing, Number) else ""
            raise RefusalError(f"{what} must be an integer, not {describe(thing)}", hint)
        return self.cast(thing, INT).value

    def truth(self, thing: object) -> Value:
        parts = (self.b.cast(each, BOOL) for each in as_number(thing).parts)
        return reduce(lambda a, b: self.b.apply("bitwise_or", a, b), parts)

    def cast(self, x: Number, type_: str) -> Number:
        """As `astype` converts."""
        dtype = held_as(type_)
        if dtype == BOOL:
            return Number(self.truth(x), type_)
        if x.value.dtype == HUGE:
            x = _narrowed(x.value.detail, dtype)
        parts = [self.b.cast(each, dtype) for each in x.parts]
        imaginary = (*parts, constant(0, dtype))[1] if kind_of(type_) == COMPLEXES else None
        return Number(parts[0], type_, imaginary)

    def convert(self, x: Number, type_: str) -> Number:
        """As an assignment converts, which refuses what the type has no value for."""
        if x.imaginary and INTEGERS <= kind_of(type_) <= FLOATS:
            raise RefusalError(f"a complex number cannot become {type_}", "take its .real")
        is_python_integer = x.type == INT and x.value.dtype != HUGE
        if kind_of(type_) == INTEGERS and (is_python_integer or kind_of(x.type) == FLOATS):
            self._check_range(x.value, type_)
        return self.cast(x, type_)

    def apply(self, name: str, *operands: Number, is_numpy: bool = False) -> Number:
        """An operator or, with `is_numpy`, the ufunc of that name."""
        type_ = reduce(promote, (each.type for each in operands))
        type_ = strong(type_) if is_numpy else type_
        if name in formulas.COMPARISONS and kind_of(type_) < COMPLEXES:
            return Number(self._compare(name, operands[0], operands[1], type_), _like(BOOL, type_))
        if type_ == INT and (exact := folded(name, [each.value for each in operands])):
            return Number(exact, INT)
        if name == "power" and type_ == INT and _is_negated(operands[1].value):
            type_ = "float"
        if name == "power" and type_ == "float":
            self._check_real_power(*(self.cast(each, type_).value for each in operands))
        if name == "power" and (power := self._constant_power(operands[0], operands[1], type_)):
            return power
        type_ = _computed_in(name, type_)
        parts = [self.convert(each, type_) for each in operands]
        if kind_of(type_) == COMPLEXES:
            return self._complex(name, parts, type_)
        values = [each.value for each in parts]
        self._check_operands(name, values, type_)
        text = formulas.REAL[kind_of(type_)].get(name)
        if text is None and name not in OPERATIONS:
            raise RefusalError(f"'{name}' is not defined for {describe(parts[0])}")
        names = dict(zip("abc", values, strict=False))
        value = self.b.formula(text, **names) if text else self.b.apply(name, *values)
        return Number(value, _like(BOOL, type_) if value.dtype == BOOL else type_)

    def select(self, condition: Value, x: Number, y: Number) -> Number:
        type_ = promote(x.type, y.type)
        pairs = zip(self.convert(x, type_).parts, self.convert(y, type_).parts, strict=True)
        first, *rest = (self.b.apply("select", condition, *each) for each in pairs)
        return Number(first, type_, *rest)

    def _check_range(self, value: Value, type_: str) -> None:
        values, b = range_of(held_as(type_)), self.b
        if is_float(value.dtype):
            self.check(b.formula("a == a", a=value), "Value", "cannot convert NaN to an integer")
            fits = b.formula(f"trunc(a) >= {values.start} and a < {values.stop}", a=value)
            self.check(fits, "Overflow", f"a float is out of bounds for {strong(type_)}")
        elif type_ not in (INT, "int64"):
            fits = b.formula(
                f"a >= {values.start} and a <= {min(values[-1], (1 << 63) - 1)}", a=value
            )
            self.check(fits, "Overflow", f"Python integer {{}} is out of bounds for {type_}", value)

    def _compare(self, name: str, x: Number, y: Number, type_: str) -> Value:
        """Integers are compared by their values, whatever their dtypes."""
        x, y = (
            self.cast(e, "uint64") if e.value.dtype == HUGE and kind_of(type_) < FLOATS else e
            for e in (x, y)
        )
        b, types = self.b, {x.type, y.type}
        if max(map(kind_of, types)) > INTEGERS or types == {"uint64"}:
            return b.apply(name, self.cast(x, type_).value, self.cast(y, type_).value)
        signed = b.apply(name, b.cast(x.value, INT), b.cast(y.value, INT))
        if "uint64" not in types:
            return signed
        # Past the largest `int`, the unsigned one is the greater.
        is_first = x.type == "uint64"
        is_huge = b.formula("a < 0", a=b.cast((x if is_first else y).value, INT))
        greater = b.apply(name, constant(is_first), constant(not is_first))
        return b.apply("select", is_huge, greater, signed)

    def _constant_power(self, x: Number, exponent: Number, type_: str) -> Number | None:
        if not exponent.value.is_constant or exponent.imaginary:
            return None
        power = exponent.value.detail
        x = self.convert(x, _computed_in("power", type_))
        if power == 0.5:
            return self.apply("sqrt", x)
        if power == -0.5:
            return self.apply("divide", literal(1), self.apply("sqrt", x))
        if not (abs(power) <= _MOST_MULTIPLIED and power == int(power)):
            return None
        if power < 0 and kind_of(x.type) < FLOATS:
            raise RefusalError("NumPy refuses an integer to a negative power", "make it a float")
        result = self.cast(literal(1), x.type)
        x = self.apply("divide", result, x) if power < 0 else x
        for position, bit in enumerate(f"{abs(int(power)):b}"):
            result = self.apply("multiply", result, result) if position else result
            if bit == "1":
                result = self.apply("multiply", result, x) if position else x
        return result

    def _check_real_power(self, x: Value, y: Value) -> None:
        """Where NumPy's floats give NaN or infinity, Python's give a complex number or raise."""
        message = "a negative Python float to a fractional power is complex; use np.power()"
        self.check(self.b.formula("not a < 0 or not floor(b) < b", a=x, b=y), "Value", message)
        is_defined = self.b.formula("a != 0 or not b < 0", a=x, b=y)
        self.check(is_defined, "ZeroDivision", "zero cannot be raised to a negative power")

    def _check_operands(self, name: str, values: list[Value], type_: str) -> None:
        b, last = self.b, values[-1]
        divides = name in ("divide", "floor_divide", "remainder", "fmod")
        if divides and (type_ in WEAK or kind_of(type_) == INTEGERS):
            self.check(b.formula("a != 0", a=last), "ZeroDivision", "division by zero")
        if name == "power" and kind_of(type_) == INTEGERS:
            message = "an integer to a negative power; make the base a float"
            self.check(b.formula("a >= 0", a=last), "Value", message)
        if name.endswith("_shift") and type_ == INT:
            self.check(b.formula("a >= 0", a=last), "Value", "negative shift count")
        for condition in self.overflows.conditions_to_fit(name, values) if type_ == INT else ():
            self.check(condition, "Overflow", "a Python integer is too large for 64 bits")

    def _complex(self, name: str, operands: list[Number], type_: str) -> Number:
        if name == "power":
            result = self.apply(
                "exp", self.apply("multiply", operands[1], self.apply("log", operands[0]))
            )
            is_zero = self.apply("equal", operands[1], literal(0)).value
            at_zero = self.select(is_zero, literal(1), literal(0))
            return self.select(self.truth(operands[0]), result, at_zero)
        if name not in formulas.COMPLEX:
            hint = "work on its .real and .imag"
            raise RefusalError(f"'{name}' is not supported for complex numbers", hint)
        names = dict(zip("abcd", (part for each in operands for part in each.parts), strict=False))
        *steps, results = formulas.COMPLEX[name]
        for step in steps:
            variable, _, text = step.partition(" = ")
            names = {variable: self.b.formula(text, **names), **names}
        first, *rest = (self.b.formula(each, **names) for each in results.split("; "))
        if rest:
            return Number(first, type_, *rest)
        return Number(first, _like(BOOL, type_) if first.dtype == BOOL else real_part(type_))


def _narrowed(number: int, dtype: str) -> Number:
    if not (is_float(dtype) or number in range_of(dtype)):
        message = f"{number} does not fit in {'64 bits' if dtype == INT else dtype}"
        raise RefusalError(message, "compute with np.uint64(), or with floats")
    return Number(constant(number, dtype), dtype)


def _is_negated(exponent: Value) -> bool:
    """Python gives a float for `2 ** -k`. The type cannot wait to see whether `k` is positive."""
    form = linear(exponent) if exponent.dtype == INT else None
    factors = (form.offset, *(factor for _, factor in form.terms)) if form else (0,)
    return max(factors) <= 0 and min(factors) < 0


def _like(dtype: str, model: str) -> str:
    """Python's own type of that kind, if the model is Python's."""
    return WEAK[kind_of(dtype)] if model in WEAK else dtype


def _computed_in(name: str, type_: str) -> str:
    kind = kind_of(type_)
    if name in formulas.BITWISE and kind > INTEGERS:
        raise RefusalError(f"'{name}' needs integers, not {type_}", "convert with int()")
    if name == "divide" and kind < FLOATS:
        return _like("float64", type_)
    if name in formulas.INEXACT:
        return inexact(type_)
    if type_ == "boolean":
        return type_ if name.startswith(("bitwise", "logical")) else INT
    if type_ == BOOL and name in ("subtract", "negative"):
        raise RefusalError("NumPy cannot subtract or negate bools", "use ^ or ~, or convert first")
    return "int8" if type_ == BOOL and name not in formulas.REAL[BOOLS] else type_
