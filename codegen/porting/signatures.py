"""The C++ functions that ATen has for one entry of PyTorch's `native_functions.yaml`."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..lowering.cpp.literals import number_literal, string_literal
from ..lowering.cpp.types import SUPPORTED_KINDS, borrowed_type, combined_type, owned_type
from ..schema.model.signature import (
    Argument,
    Kind,
    ListType,
    OptionalType,
    Signature,
    Type,
    Value,
    aliases_of,
    plain_spelling,
)

_CONSTANTS = {
    "int64": "kLong",
    "float32": "kFloat",
    "strided": "kStrided",
    "contiguous_format": "MemoryFormat::Contiguous",
}
# Python's methods reach only the Tensor overload of these, which rounds a number otherwise.
_ARITHMETIC = ("add", "sub", "mul", "div")
_BOUND_OTHERWISE = {"python_module", "manual_cpp_binding"}
# C++ takes these four as one TensorOptions.
_OPTIONS = {
    "dtype": "options.dtype_opt()",
    "layout": None,
    "device": "options.device_opt()",
    "pin_memory": "options.pinned_memory_opt()",
}


@dataclass(frozen=True)
class Stub:
    signature: Signature
    name: str
    is_member: bool
    result: str
    declared: list[str]  # the parameters, with their defaults
    defined: list[str]  # and without
    passed: list[str]
    written: list[str]  # the arguments that it returns
    route: str  # as C++ names it

    @property
    def is_factory(self) -> bool:
        return _has_options(self.signature.arguments) and self.result == "Tensor"

    @property
    def overload(self) -> str:
        return f"{self.signature.name}.{self.signature.overload or 'default'}"


def stubs_of(signature: Signature, entry: Mapping[str, Any], is_overloaded: bool) -> Iterator[Stub]:
    """Its function, its member or both; nothing if it has a type that cannot be carried."""
    kinds = {each.kind for each in signature.arguments} | {each.kind for each in signature.returns}
    if not kinds <= SUPPORTED_KINDS - {Kind.COMPLEX}:
        return
    variants, route = entry.get("variants", "function"), _route(signature, entry, is_overloaded)
    if "function" in variants:
        yield _stub(signature, entry, route, is_member=False)
    if "method" in variants:
        yield _stub(signature, entry, route, is_member=True)


def _stub(signature: Signature, entry: Mapping[str, Any], route: str, is_member: bool) -> Stub:
    outs = signature.out_arguments
    spelled = {each: _expression(each, signature, is_member) for each in signature.arguments}
    others = [each for each in signature.arguments if each not in outs and spelled[each] != "*this"]
    parameters = list(_parameters([*outs, *others], entry.get("cpp_no_default_args", ())))
    written = [
        str(spelled[argument])
        for each in signature.returns
        if each.is_mutable and each.is_tensor
        for argument in signature.arguments
        if argument.alias_sets == each.alias_sets
    ]
    results = ["Tensor&"] * len(written) or [owned_type(each.type) for each in signature.returns]
    return Stub(
        signature,
        name=f"{signature.name}_out" if outs else signature.name,
        is_member=is_member,
        result=combined_type(tuple(results)),
        declared=[
            text if default is None else f"{text} = {default}" for text, default in parameters
        ],
        defined=[text for text, _ in parameters],
        passed=[passed(each, text) for each, text in spelled.items() if text],
        written=written,
        route=route,
    )


def _route(signature: Signature, entry: Mapping[str, Any], is_overloaded: bool) -> str:
    """Python's method or function, if it takes the arguments unchanged to this overload."""
    tags, variants = entry.get("tags", ()), entry.get("variants", "function")
    is_found = not is_overloaded or (
        ("pointwise" in tags or "reduction" in tags)
        and (signature.overload == "Tensor" or signature.name.rstrip("_") not in _ARITHMETIC)
        # A keyword that is None is left out, and without this one Python takes another overload.
        and signature.argument("correction") is None
    )
    is_public = not signature.name.startswith("_") and _BOUND_OTHERWISE.isdisjoint(entry)
    is_plain = not signature.out_arguments and all(map(_is_plain, signature.arguments))
    if not (is_found and is_public and is_plain):
        return "Named"
    if "method" in variants and signature.arguments[0].name == "self":
        return "Method"
    return "Function" if "function" in variants else "Named"


def _is_plain(argument: Argument) -> bool:
    """Python takes no None in a list, and elsewhere takes None for the default."""
    has_default = argument.default is not None and argument.default.value is not None
    is_optional = isinstance(argument.type, OptionalType)
    return plain_spelling(argument.type) != "Tensor?[]" and not (is_optional and has_default)


def _has_options(arguments: Collection[Argument]) -> bool:
    return set(_OPTIONS) <= {each.name for each in arguments if each.keyword_only}


def _parameters(
    arguments: list[Argument], without_default: Collection[str]
) -> Iterator[tuple[str, str | None]]:
    """Each one's declaration and default."""
    for each in arguments:
        has_default = each.default is not None and each.name not in without_default
        default = _literal(each.default.value) if each.default and has_default else None
        if not (_has_options(arguments) and each.name in _OPTIONS):
            yield f"const {_type(each.type)}& {each.name}", default
        elif each.name == "dtype":
            yield "const TensorOptions& options", "{}" if default == "std::nullopt" else default


def passed(argument: Argument, expression: str) -> str:
    """An argument as a stub takes it: with its effect and its keyword, if it has them."""
    parts = [expression]
    if argument.is_mutable:
        parts.append("internal::Effect::Writes")
    elif aliases_of(argument.type):
        parts.append("internal::Effect::Views")
    if argument.keyword_only:
        parts.append(f'"{argument.name}"')
    return f"{{{', '.join(parts)}}}" if parts[1:] else expression


def _expression(argument: Argument, signature: Signature, is_member: bool) -> str | None:
    """None for an option that a TensorOptions cannot set."""
    name, has_options = argument.name, _has_options(signature.arguments)
    if has_options and name == "device" and signature.argument("self") is None:
        return "options.device()"  # Python's default device is not C++'s.
    if has_options and name in _OPTIONS:
        return _OPTIONS[name]
    if has_options and name == "memory_format":
        return "memory_format ? memory_format : options.memory_format_opt()"
    return "*this" if is_member and name == "self" else name


def _type(type_: Type) -> str:
    """ATen has its own types for lists."""
    if plain_spelling(type_) == "int[]?":
        return "OptionalIntArrayRef"
    if plain_spelling(type_) == "Tensor?[]":
        return "List<std::optional<Tensor>>"
    if isinstance(type_, OptionalType):
        return f"std::optional<{_type(type_.element)}>"
    if isinstance(type_, ListType):
        if plain_spelling(type_) == "bool[]" and type_.size:
            return f"std::array<bool, {type_.size}>"
        return f"ArrayRef<{_type(type_.element)}>"
    return borrowed_type(type_)


def _literal(value: Value) -> str:
    if value is None:
        return "std::nullopt"
    if isinstance(value, tuple):
        return f"{{{', '.join(map(_literal, value))}}}"
    if isinstance(value, str):
        return _CONSTANTS.get(value) or string_literal(value)
    assert not isinstance(value, complex)
    return number_literal(value)
