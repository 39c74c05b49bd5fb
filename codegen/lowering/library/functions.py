"""The typed C function of each operator: its parameters, and what each becomes in the call."""

from __future__ import annotations

from dataclasses import dataclass

from ...schema.model.signature import Argument, Kind, Return, plain_spelling
from ..cpp.names import Scope
from ..cpp.rows import Row

_PLAIN_TYPES = {
    Kind.TENSOR: "const DLTensor*",
    Kind.STR: "const char*",
    Kind.INT: "int64_t",
    Kind.FLOAT: "double",
    Kind.BOOL: "bool",
    Kind.SCALAR_TYPE: "DLDataType",
    Kind.DEVICE: "DLDevice",
    Kind.LAYOUT: "int64_t",
    Kind.MEMORY_FORMAT: "int64_t",
    Kind.GENERATOR: "uint64_t",
}
_NUMBER_RESULTS = {"int": "int64_t*", "float": "double*", "bool": "bool*"}
_UNAVAILABLE = (
    "restrict",
    "DLTensor",
    "DLDataType",
    "DLDevice",
    "OpwrightValue",
    "OpwrightOutline",
)


@dataclass(frozen=True, slots=True)
class CFunction:
    """`action` is the function of csrc/hosts/library/c/call.h that takes `values` and `places`."""

    name: str
    action: str
    parameters: tuple[str, ...]
    values: tuple[str, ...]
    places: tuple[str, ...]


def c_functions(name: str, row: Row) -> list[CFunction]:
    """The one that runs the operator and, if its results can be known, the one that infers them."""
    operator, signature = row.overload.operator, row.overload.signature
    scope = Scope(_UNAVAILABLE)
    names = [scope.fresh(each.name) for each in signature.arguments]
    results = [scope.fresh(each) for each in signature.result_names]
    declared, values = [], []
    for argument, own in zip(signature.arguments, names, strict=True):
        parameters, value = _argument(argument, own, scope)
        declared += parameters
        values.append(value)

    def function(full_name: str, action: str, types: list[str], nothing: str) -> CFunction:
        pairs = list(zip(types, results, strict=True))
        parameters = (*declared, *(f"{type_} {own}" for type_, own in pairs if type_))
        places = tuple(own if type_ else nothing for type_, own in pairs)
        return CFunction(full_name, action, parameters, tuple(values), places)

    unknown = {each.name for each in operator.result_specs.values() if each.is_data_dependent}
    types = [
        _result_type(result, "Kernel" if own in unknown else made)
        for result, own, made in zip(
            signature.returns, signature.result_names, row.results, strict=True
        )
    ]
    functions = [function(name, "run", types, "std::monostate()")]
    if row.can_infer:
        outlines = ["OpwrightOutline*" * (made in ("Allocated", "Planned")) for made in row.results]
        functions.append(function(f"{name}_infer", "infer", outlines, "nullptr"))
    return functions


def _argument(argument: Argument, name: str, scope: Scope) -> tuple[list[str], str]:
    """What has no plain spelling in C is passed as a tagged value."""
    layers = plain_spelling(argument.type).removeprefix(argument.kind.value)
    plain = _PLAIN_TYPES.get(argument.kind, "")
    is_pointer = plain.endswith("*")
    pointer = f"{plain} const*" if is_pointer else f"const {plain}*"
    if is_pointer:
        layers = layers.removeprefix("?")
    if plain and layers in ("[]", "[]?"):
        count = scope.fresh(f"{name}_count")
        value = f"c::List({name}, {count}{', /*is_optional=*/true' * (layers == '[]?')})"
        return [f"{pointer} {name}", f"size_t {count}"], value
    type_ = {"": plain, "?": pointer}.get(layers) if plain else None
    return [f"{type_ or 'const OpwrightValue*'} {name}"], f"c::value({name})"


def _result_type(result: Return, made: str) -> str:
    if made != "Kernel":
        return "" if made == "Argument" else "const DLTensor*"
    if result.is_tensor:
        return "DLTensor**"
    return _NUMBER_RESULTS.get(plain_spelling(result.type), "OpwrightValue**")
