"""The stubs' types. Their names are defined in templates/python/types.pyi.jinja."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ...schema.model.operator import AcceptedKind
from ...schema.model.signature import BaseType, Kind, OptionalType, Return, Type
from .converters import is_generator, takes_lone_value
from .model import METHOD, Function, Overload, Parameter
from .results import named_result
from .signatures import shown_defaults, with_star

# Operators may be named `int` or `list`, and Tensor has a `dtype`, so none of those is used bare.
_TAKEN = {
    Kind.INT: "_IntLike",
    Kind.FLOAT: "_FloatLike",
    Kind.COMPLEX: "_NumberLike",
    Kind.BOOL: "_BoolLike",
    Kind.STR: "builtins.str",
    Kind.SCALAR: "_NumberLike",
    Kind.SCALAR_TYPE: "_DtypeLike",
    Kind.LAYOUT: "_LayoutLike",
    Kind.MEMORY_FORMAT: "_MemoryFormatLike",
    Kind.DEVICE: "_DeviceLike",
}
_RETURNED = {
    Kind.INT: "builtins.int",
    Kind.FLOAT: "builtins.float",
    Kind.COMPLEX: "builtins.complex",
    Kind.BOOL: "builtins.bool",
    Kind.STR: "builtins.str",
    Kind.SCALAR: "_Any",
    Kind.SCALAR_TYPE: "_Dtype",
    Kind.LAYOUT: "_Layout",
    Kind.MEMORY_FORMAT: "_MemoryFormat",
    Kind.DEVICE: "_Device",
}
_FORMS = {
    AcceptedKind.DATA: "_Data",
    AcceptedKind.SUBSCRIPT: "_Any",
    AcceptedKind.NDARRAY: "_Array",
}


@dataclass(frozen=True, slots=True)
class Stub:
    parameters: tuple[str, ...]
    returns: str


def lower_stubs(function: Function, place: str) -> list[Stub]:
    """One for each overload, and more for NumPy and where sizes may be spread out."""
    stubs = (
        stub for each in function.overloads_at(place) for stub in _stubs(each, function, place)
    )
    return list(dict.fromkeys(stubs))


def result_fields(function: Function) -> dict[str, dict[str, str]]:
    """The type of each field of each named tuple, whose arrays are of one variable kind."""
    types: dict[str, dict[str, str]] = {}
    for overload in function.overloads:
        if named := named_result(overload, function):
            fields = types.setdefault(named.attribute, {})
            for name, result in zip(named.fields, overload.signature.returns, strict=True):
                annotation = _returned(result.type, "_Kind")
                fields[name] = annotation if fields.get(name, annotation) == annotation else "_Any"
    return types


def _stubs(overload: Overload, function: Function, place: str) -> Iterator[Stub]:
    model, kind = _result_kind(overload, place)
    returns = _returns(overload, function, kind, model)
    has_kind = "_Kind" in returns
    # NumPy's type holds a dtype and a shape, which a new array need not share with the argument.
    if has_kind and not all(each.is_mutable for each in overload.signature.returns):
        for_numpy = returns.replace("_Kind", "_NumPyResult")
        yield from _call_forms(overload, place, model, "_NumPyArray", for_numpy)
    yield from _call_forms(overload, place, model, "_Kind" if has_kind else "_Array", returns)
    if overload.operator.gufunc and place != METHOD:
        yield _gufunc_stub(overload)


def _gufunc_stub(overload: Overload) -> Stub:
    """It takes numbers, lists and dask's arrays, whose types say little about the results'."""
    defaults = shown_defaults(overload.parameters)

    def spell(parameter: Parameter) -> str:
        text = f"{parameter.name}: {_annotation(parameter, '_Any')}"
        return f"{text} = {defaults[parameter.name]}" if parameter.name in defaults else text

    parts = with_star(overload.parameters, spell)
    parts += [] if "*" in parts else ["*"]
    return Stub((*parts, "axis: _IntLike = ...", "axes: builtins.list[_Any] = ..."), "_Any")


def _call_forms(
    overload: Overload, place: str, model: Parameter | None, model_type: str, returns: str
) -> Iterator[Stub]:
    parameters = overload.parameters_at(place)
    defaults = shown_defaults(parameters)

    def spell(parameter: Parameter) -> str:
        array = model_type if parameter is model else "_Array"
        text = f"{parameter.name}: {_annotation(parameter, array)}"
        return f"{text} = {defaults[parameter.name]}" if parameter.name in defaults else text

    receiver = ["self", "/"] if place == METHOD else []
    parts = with_star(parameters, spell)
    yield Stub((*receiver, *parts), returns)
    if varargs := overload.varargs:
        spread = f"*{varargs.name}: _IntLike"
        parts = [spread if each is varargs else spell(each) for each in parameters]
        yield Stub((*receiver, *parts), returns)


def _result_kind(overload: Overload, place: str) -> tuple[Parameter | None, str]:
    """The parameter whose kind of array the results have, and the type that stands for it."""
    model = overload.result_model
    if place == METHOD or model is None:
        return None, "_Tensor"
    is_certain = model.required and not model.argument.is_optional
    return (model, "_Kind") if is_certain else (None, "_Any")


def _returns(overload: Overload, function: Function, kind: str, model: Parameter | None) -> str:
    def spell(result: Return) -> str:
        # A mutated argument comes back as the object that it was, whatever its kind.
        first = model.argument if model else overload.signature.argument("self")
        is_other = result.is_mutable and not (first and first.alias_sets & result.alias_sets)
        return _returned(result.type, "_Any" if is_other else kind)

    results = overload.signature.returns
    if named := named_result(overload, function):
        return f"{named.attribute}[{'_Any' if any(r.is_mutable for r in results) else kind}]"
    types = list(map(spell, results)) or ["None"]
    return types[0] if len(types) == 1 else f"builtins.tuple[{', '.join(types)}]"


def _returned(type_: Type, array: str) -> str:
    if isinstance(type_, BaseType):
        return _RETURNED.get(type_.kind, array)
    element = _returned(type_.element, array)
    return f"{element} | None" if isinstance(type_, OptionalType) else f"builtins.list[{element}]"


def _annotation(parameter: Parameter, array: str) -> str:
    array = _FORMS.get(parameter.form, array) if parameter.form else array
    types = [_taken(each.type, array) for each in parameter.arguments]
    text = types[0] if len(types) == 1 else f"builtins.tuple[{', '.join(types)}]"
    is_whole = parameter.required or parameter.argument.default or text.endswith("| None")
    return text if is_whole else f"{text} | None"


def _taken(type_: Type, array: str) -> str:
    if isinstance(type_, BaseType):
        return _TAKEN.get(type_.kind, array)
    if is_generator(type_):
        return "_GeneratorLike | None"
    element = _taken(type_.element, array)
    if isinstance(type_, OptionalType):
        return f"{element} | None"
    return (
        f"{element} | _Sequence[{element}]" if takes_lone_value(type_) else f"_Sequence[{element}]"
    )
