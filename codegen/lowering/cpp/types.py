"""The C++ type of each schema type and of each dtype."""

from __future__ import annotations

from ...schema.model.signature import BaseType, Kind, OptionalType, Type
from ...schema.model.tables import DTYPES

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
_COMPUTED_AS_FLOAT = {each.element_type for each in DTYPES.values() if each.category == "Float"} - {
    "double"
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


def dtype_constant(dtype: str) -> str:
    return f"ScalarType::{DTYPES[dtype].enumerator}"


def element_type(dtype: str) -> str:
    """The type that a kernel's template parameter has for a dtype."""
    return DTYPES[dtype].element_type


def computed_type(element: str) -> str:
    """What an elementwise function sees an element as."""
    return "float" if element in _COMPUTED_AS_FLOAT else element
