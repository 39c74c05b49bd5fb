"""The C++ type of each schema type, and the C++ expression of each default."""

from __future__ import annotations

from functools import cache

from ..schema.signature import BaseType, Kind, ListType, OptionalType, Type, Value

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
_CONSTANTS = {
    "strided": "Layout::Strided",
    "sparse_coo": "Layout::Sparse",
    "contiguous_format": "MemoryFormat::Contiguous",
    "preserve_format": "MemoryFormat::Preserve",
    "channels_last": "MemoryFormat::ChannelsLast",
    "channels_last_3d": "MemoryFormat::ChannelsLast3d",
}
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


def default_expression(value: Value, type_: Type) -> str:
    """A list views a temporary, and so lasts only to the end of the full expression."""
    if value is None:
        return "std::nullopt"
    if isinstance(type_, OptionalType):
        return default_expression(value, type_.element)
    if isinstance(type_, ListType):
        assert isinstance(value, tuple)
        items = ", ".join(default_expression(item, type_.element) for item in value)
        array = f"std::array<{borrowed_type(type_.element)}, {len(value)}>{{{items}}}"
        return f"{borrowed_type(type_)}({array if value else ''})"
    if isinstance(value, str):
        return _named_value(value, type_.kind)
    assert not isinstance(value, tuple)
    if type_.kind is Kind.COMPLEX:
        return f"Complex<double>{{{_complex_parts(complex(value))}}}"
    if isinstance(value, complex):
        return f"Scalar::complex({_complex_parts(value)})"
    return number_literal(value)


def _named_value(name: str, kind: Kind) -> str:
    if kind is Kind.SCALAR_TYPE:
        return dtype_constant(name)
    if kind is Kind.DEVICE:
        return f"Device({string_literal(name)})"
    return string_view_literal(name) if kind is Kind.STR else _CONSTANTS[name]


def _complex_parts(value: complex) -> str:
    return f"{number_literal(value.real)}, {number_literal(value.imag)}"


def number_literal(value: bool | int | float) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    # C++ reads the lowest integer as the negation of one that is too large.
    return "INT64_MIN" if isinstance(value, int) and value == -(2**63) else repr(value)


# Octal escapes end after three digits, where a hexadecimal one would swallow the next character.
_ESCAPES = {byte: f"\\{byte:03o}" for byte in (*range(32), *range(127, 256))} | {
    ord("\\"): "\\\\",
    ord('"'): '\\"',
    ord("\n"): "\\n",
    ord("\t"): "\\t",
}


def string_literal(text: str) -> str:
    """The text's UTF-8 bytes, spelt in ASCII and with no trigraph."""
    escaped = text.encode().decode("latin-1").translate(_ESCAPES).replace("??", "?\\077")
    return f'"{escaped}"'


def string_view_literal(text: str) -> str:
    length = f", {len(text.encode())}" if "\0" in text else ""
    return f"std::string_view({string_literal(text)}{length})"
