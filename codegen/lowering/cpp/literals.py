"""Defaults, numbers and strings as C++ expressions."""

from __future__ import annotations

from ...schema.model.signature import Kind, ListType, OptionalType, Type, Value
from .types import borrowed_type, dtype_constant

_CONSTANTS = {
    "strided": "Layout::Strided",
    "sparse_coo": "Layout::Sparse",
    "contiguous_format": "MemoryFormat::Contiguous",
    "preserve_format": "MemoryFormat::Preserve",
    "channels_last": "MemoryFormat::ChannelsLast",
    "channels_last_3d": "MemoryFormat::ChannelsLast3d",
}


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
    return _string_view_literal(name) if kind is Kind.STR else _CONSTANTS[name]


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


def _string_view_literal(text: str) -> str:
    length = f", {len(text.encode())}" if "\0" in text else ""
    return f"std::string_view({string_literal(text)}{length})"
