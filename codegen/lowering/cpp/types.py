"""The C++ type of each schema type and of each dtype."""

from __future__ import annotations

from functools import cache

from ...schema.model.signature import BaseType, Kind, OptionalType, Type

TENSOR_REFERENCE = "const Tensor&"
SUBSCRIPTS = "std::span<const Subscript>"

_BASE_TYPES = {
    Kind.TENSOR: "Tensor",
    Kind.INT: "int64_t",
    Kind.FLOAT: "double",
    Kind.COMPLEX: "Complex<double>",
    Kind.BOOL: "bool",
    Kind.STR: "std::string_view",
    Kind.SCALAR: "Scalar",
    Kind.SCALAR_TYPE: "ScalarType",
    Kind.LAYOUT: "Layout",
    Kind.MEMORY_FORMAT: "MemoryFormat",
    Kind.DEVICE: "Device",
    Kind.GENERATOR: "Generator",
}
SUPPORTED_KINDS = frozenset(_BASE_TYPES)

_BY_REFERENCE = ("Tensor", "Scalar", "std::optional<Tensor>", "std::optional<Scalar>")
_ELEMENT_TYPES = {
    "bool": "bool",
    "float16": "Half",
    "float32": "float",
    "float64": "double",
    "complex64": "Complex<float>",
    "complex128": "Complex<double>",
}


def borrowed_type(type_: Type) -> str:
    """A value that views its caller's memory, as arguments do."""
    if isinstance(type_, BaseType):
        return _BASE_TYPES[type_.kind]
    element = borrowed_type(type_.element)
    if isinstance(type_, OptionalType):
        return f"std::optional<{element}>"
    return f"std::span<const {element}>"


def parameter_type(type_: Type) -> str:
    name = borrowed_type(type_)
    return f"const {name}&" if name in _BY_REFERENCE else name


def owned_type(type_: Type) -> str:
    """A value that owns its memory, as results do."""
    if isinstance(type_, BaseType):
        return "std::string" if type_.kind is Kind.STR else _BASE_TYPES[type_.kind]
    container = "optional" if isinstance(type_, OptionalType) else "vector"
    return f"std::{container}<{owned_type(type_.element)}>"


def combined_type(types: tuple[str, ...]) -> str:
    """What a function with these results returns."""
    if len(types) > 1:
        return f"std::tuple<{', '.join(types)}>"
    return types[0] if types else "void"


@cache
def _dtype_title(dtype: str) -> str:
    for lower, title in (("quint", "QUInt"), ("qint", "QInt"), ("uint", "UInt"), ("bf", "BF")):
        if dtype.startswith(lower):
            return title + dtype.removeprefix(lower)
    return dtype.capitalize()


def dtype_constant(dtype: str) -> str:
    return f"ScalarType::{_dtype_title(dtype)}"


def element_type(dtype: str) -> str:
    """The type that a kernel's template parameter has for a dtype."""
    if "int" in dtype:
        return f"{dtype.removeprefix('q')}_t"
    return _ELEMENT_TYPES.get(dtype) or _dtype_title(dtype)


def computed_type(element: str) -> str:
    """What an elementwise function sees an element as."""
    return "float" if element in ("Half", "BFloat16") or element.startswith("Float8") else element
