"""Decides which overloads PyTorch can be told about, and under which schemas."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from keyword import iskeyword

from ...schema.model.operator import AcceptedKind, Operator
from ...schema.model.outputs import returned_argument
from ...schema.model.signature import (
    Alias,
    BaseType,
    Kind,
    ListType,
    OptionalType,
    Return,
    Signature,
    Type,
    python_name,
)
from ...schema.text.diagnostics import Diagnostics
from ...schema.text.source import NOWHERE
from ..python.model import METHOD, Function

_ONLY_A_METHOD = "it is only a method"
_MOST_NOTES = 10
_MOST_ARGUMENTS = 64
# What `torch.ops.<namespace>.<name>` has of its own, and would give in place of an overload.
_OF_A_PACKET = {
    *("op", "overloads", "op_overloads", "_op", "_dir", "_schemas", "_overload_names"),
    *("_qualified_op_name", "_has_torchbind_op_overload"),
}


@dataclass(frozen=True, slots=True)
class TorchModule:
    """Each mapping goes by full name. A schema lacks the returns that are written arguments."""

    schemas: Mapping[str, Signature]
    refused: Mapping[str, str]
    fallbacks: Mapping[str, str]

    def __bool__(self) -> bool:
        return bool(self.schemas or self.refused or self.fallbacks)


def lower_torch(
    functions: Sequence[Function],
    entries: Mapping[str, Operator],
    registers: bool,
    diagnostics: Diagnostics,
) -> TorchModule:
    """`entries` are those that Python can call. Unless it `registers`, there are only fallbacks."""
    fallbacks = {name: each.torch_fallback for name, each in entries.items() if each.torch_fallback}
    if not registers:
        return TorchModule({}, {}, fallbacks)
    overloads = (each for function in functions for each in function.overloads)
    methods = {each.signature.full_name for each in overloads if each.places == (METHOD,)}
    own = [each for each in entries.values() if not each.torch_fallback]
    refused = check_torch(own, diagnostics, methods)
    taken = {*entries, *(each.name for each in own)}
    schemas = {
        each.full_name: _schema(each.signature, taken)
        for each in own
        if each.full_name not in refused
    }
    return TorchModule(schemas, refused, fallbacks)


def check_torch(
    operators: Sequence[Operator], diagnostics: Diagnostics, methods: Collection[str] = ()
) -> dict[str, str]:
    """Note each overload that cannot be registered, and return the reasons by full name."""
    own = {each.full_name: each for each in operators if not each.torch_fallback}
    refused = {
        name: reason
        for name, each in own.items()
        if (reason := _ONLY_A_METHOD if name in methods else _obstacle(each))
    }
    with_formulas = [each for each in own.values() if each.backward or each.tangents]
    if with_formulas:
        refused.update(_lacking_callees(with_formulas, own.keys() - refused.keys()))
    # A method is never called on a PyTorch tensor, so nobody misses it there.
    noted = [name for name, reason in refused.items() if reason != _ONLY_A_METHOD]
    for name in noted[:_MOST_NOTES]:
        message = f"'{name}' is not registered with PyTorch: {refused[name]}"
        diagnostics.note(own[name].location, message)
    if len(noted) > _MOST_NOTES:
        message = f"{len(noted) - _MOST_NOTES} more are not registered with PyTorch"
        diagnostics.note(NOWHERE, message, "package/_adapters/torch/schemas.py gives each reason")
    return refused


def _obstacle(operator: Operator) -> str:
    signature = operator.signature
    if "function" not in operator.variants:
        return _ONLY_A_METHOD
    if signature.overload == "default" or signature.overload.startswith("__"):
        return f"PyTorch reserves the overload name '{signature.overload}'"
    if signature.name.startswith("__") or signature.name in ("name", "_dir"):
        return "torch.ops reserves its name"
    if len(signature.arguments) > _MOST_ARGUMENTS:
        return f"PyTorch's dispatcher passes at most {_MOST_ARGUMENTS} arguments"
    if operator.accepts and any(each.form is not AcceptedKind.COPY for each in operator.accepts):
        return "it takes Python values that PyTorch's dispatcher cannot pass"
    for result in _fresh(signature):
        if result.kind is not Kind.TENSOR:
            return f"torch.compile would freeze its '{result.type}' result; return a Tensor"
        if result.alias_sets or result.is_mutable:
            return "torch.compile cannot follow a result that is a view of an argument"
        if not isinstance(result.type, BaseType) and any(a.is_mutable for a in signature.arguments):
            return "torch.compile takes only plain tensors as the results of a mutating operator"
    return ""


def _fresh(signature: Signature) -> list[Return]:
    return [each for each in signature.returns if not returned_argument(signature, each)]


def _schema(signature: Signature, taken: Collection[str]) -> Signature:
    """PyTorch writes these names into Python source, where a keyword cannot stand."""
    name, overload = signature.name, signature.overload
    while iskeyword(name) or (name != signature.name and name in taken):
        name += "_"
    while overload in _OF_A_PACKET or (
        overload != signature.overload and f"{signature.name}.{overload}" in taken
    ):
        overload += "_"
    arguments = tuple(
        replace(
            each,
            name=python_name(each.name),
            type=_torch_type(each.type, f"a{index}" if each.is_mutable else None),
        )
        for index, each in enumerate(signature.arguments)
    )
    return Signature("", name, overload, arguments, tuple(_fresh(signature)))


def _torch_type(type_: Type, written: str | None) -> Type:
    """Mutation is spelt one way, and an `int` is a `SymInt` so that tracing does not fix it."""
    if isinstance(type_, OptionalType):
        return OptionalType(_torch_type(type_.element, written))
    if isinstance(type_, ListType):
        return ListType(_torch_type(type_.element, written), type_.size)
    name = "SymInt" if type_.kind is Kind.INT else type_.kind.value
    return BaseType(type_.kind, name, Alias((written,), is_write=True) if written else None)


def _lacking_callees(
    operators: Sequence[Operator], registered: Collection[str]
) -> Iterator[tuple[str, str]]:
    """An operator whose formula calls one that is not registered is not, and so on up."""
    from ...schema.model.formula import callees

    callers: dict[str, list[tuple[str, str]]] = {}
    for operator in (each for each in operators if each.full_name in registered):
        for key, formulas in (("backward", operator.backward), ("tangents", operator.tangents)):
            for callee in callees(formulas):
                callers.setdefault(callee, []).append((operator.full_name, key))
    missing = [name for name in callers if name not in registered]
    seen = set(missing)
    for callee in missing:
        for caller, key in callers.get(callee, ()):
            if caller not in seen:
                seen.add(caller)
                missing.append(caller)
                yield caller, f"its `{key}` calls '{callee}', which is not registered"
