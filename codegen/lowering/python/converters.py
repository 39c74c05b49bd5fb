"""Chooses, for each parameter, the converter of csrc/python/binding/converters.h that reads it."""

from __future__ import annotations

from ...schema.model.operator import AcceptedKind
from ...schema.model.signature import BaseType, Kind, ListType, OptionalType, Type, base_of
from .model import Parameter

_SIMPLE = {
    Kind.TENSOR: "Array",
    Kind.INT: "Int",
    Kind.FLOAT: "Float",
    Kind.COMPLEX: "ComplexNumber",
    Kind.BOOL: "Bool",
    Kind.STR: "Str",
    Kind.SCALAR: "Number",
    Kind.SCALAR_TYPE: "Dtype",
    Kind.LAYOUT: "LayoutLike",
    Kind.MEMORY_FORMAT: "FormatLike",
    Kind.DEVICE: "DeviceLike",
}
_FORMS = {
    AcceptedKind.COPY: "ArrayOrCopy",
    AcceptedKind.DATA: "Data",
    AcceptedKind.NDARRAY: "NumPyArray",
    AcceptedKind.SUBSCRIPT: "Subscripts",
}


def converter(parameter: Parameter) -> str:
    """The converter's C++ name. That of a twin's optional `out` takes None as well."""
    form = parameter.form
    parts = [converter_of(each.type, each.is_mutable, form) for each in parameter.arguments]
    name = parts[0] if len(parts) == 1 else f"Tuple<{', '.join(parts)}>"
    return name if parameter.required or parameter.argument.default else f"Optional<{name}>"


def converter_of(type_: Type, mutable: bool, form: AcceptedKind | None = None) -> str:
    if isinstance(type_, BaseType):
        if mutable:
            return "MutableArray"
        return _FORMS[form] if form else _SIMPLE[type_.kind]
    if is_generator(type_):
        return "GeneratorOrNone"
    element = converter_of(type_.element, mutable, form)
    if isinstance(type_, OptionalType):
        return f"Optional<{element}>"
    return f"Repeated<{element}, {type_.size}>" if takes_lone_value(type_) else f"List<{element}>"


def is_readable(type_: Type, form: AcceptedKind | None) -> bool:
    """Whether Python can pass a value of this type."""
    return bool(form) or base_of(type_).kind in _SIMPLE or is_generator(type_)


def is_returnable(type_: Type) -> bool:
    return base_of(type_).kind in _SIMPLE


def is_generator(type_: Type) -> bool:
    """`Generator?`. One that is required, or in a list, cannot be passed."""
    element = type_.element if isinstance(type_, OptionalType) else None
    return isinstance(element, BaseType) and element.kind is Kind.GENERATOR


def takes_lone_value(type_: ListType) -> bool:
    """Whether one number may stand for the whole list, as 3 does for an `int[2]` of (3, 3)."""
    element = type_.element
    is_number = isinstance(element, BaseType) and element.kind in (Kind.INT, Kind.FLOAT)
    return is_number and bool(type_.size)
