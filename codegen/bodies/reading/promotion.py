"""NumPy 2's rules for the type of a result.

A type is a dtype's name or, for Python's own numbers, one of `WEAK`. Floats narrower than float32
count as float32.
"""

from __future__ import annotations

from ..tree.dtypes import BOOL, INT, bits_of, is_unsigned

WEAK = ("boolean", INT, "float", "complex")
BOOLS, INTEGERS, FLOATS, COMPLEXES = range(4)
NARROW_FLOATS = ("float16", "bfloat16", "float8_e4m3fn", "float8_e5m2")
DTYPES = (
    *(BOOL, "float32", "float64", "complex64", "complex128"),
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
)
_STRONG = dict(zip(WEAK, (BOOL, "int64", "float64", "complex128"), strict=True))
_PARTS = {"complex64": "float32", "complex128": "float64", "complex": "float"}


def kind_of(type_: str) -> int:
    return "bifc".index(type_.removeprefix("u")[0])


def computed(dtype: str) -> str:
    return "float32" if dtype in NARROW_FLOATS else dtype


def strong(type_: str) -> str:
    return _STRONG.get(type_, type_)


def real_part(type_: str) -> str:
    return _PARTS.get(type_, type_)


def held_as(type_: str) -> str:
    """The tree's dtype for a number of this type, or for each part of it."""
    return INT if type_ == INT else strong(real_part(type_))


def promote(a: str, b: str) -> str:
    if a == b:
        return a
    if a in WEAK and b in WEAK:
        return max(a, b, key=kind_of)
    if b in WEAK:
        a, b = b, a
    if a in WEAK:
        if kind_of(a) <= kind_of(b):
            return b
        return "complex64" if b == "float32" else strong(a)
    a, b = sorted((a, b), key=lambda each: (kind_of(each), bits_of(each)))
    if a == BOOL:
        return b
    if kind_of(b) == INTEGERS:
        return _common_integer(a, b)
    is_single = inexact(real_part(a)) == real_part(b) == "float32"
    if kind_of(b) == FLOATS:
        return "float32" if is_single else "float64"
    return "complex64" if is_single else "complex128"


def inexact(type_: str) -> str:
    """The type in which a function such as `sqrt` takes this one."""
    if kind_of(type_) >= FLOATS:
        return type_
    if type_ in WEAK:
        return "float"
    return "float32" if bits_of(type_) <= 16 else "float64"


def summed(type_: str) -> str:
    if kind_of(type_) >= FLOATS:
        return type_
    return "uint64" if is_unsigned(type_) else "int64"


def _common_integer(narrow: str, wide: str) -> str:
    if is_unsigned(narrow) == is_unsigned(wide):
        return wide
    unsigned, signed = (narrow, wide) if is_unsigned(narrow) else (wide, narrow)
    bits = max(2 * bits_of(unsigned), bits_of(signed))
    return f"int{bits}" if bits <= 64 else "float64"
