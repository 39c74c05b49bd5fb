"""Decides which overloads PyTorch can be told about, and under which schemas."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ...schema.model.expression import Call, Expression, Role, names_in, walk
from ...schema.model.operator import Form, Operator
from ...schema.model.signature import (
    Alias,
    Argument,
    BaseType,
    Kind,
    ListType,
    OptionalType,
    Return,
    Signature,
    Type,
    python_name,
    without_optional,
)
from ...schema.text.diagnostics import Diagnostics
from ...schema.text.source import NOWHERE
from ..python.converters import takes_lone_value
from ..python.model import METHOD, PACKAGE, Function, Overload

_ONLY_A_METHOD = "it is only a method"
_MOST_NOTES = 10


@dataclass(frozen=True, slots=True)
class Registration:
    """An overload as `torch.ops` has it. `schema` lacks the returns that are mutated arguments.

    `returns` has, for each declared return, that argument's name or else a position in `results`.
    """

    operator: Operator
    schema: Signature
    path: str
    out: tuple[str, ...]
    returns: tuple[str | int, ...]
    results: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class TorchModule:
    """`functions` are those that PyTorch can take over; both mappings go by full name."""

    functions: tuple[Function, ...]
    registered: Mapping[str, Registration]
    refused: Mapping[str, str]


def lower_torch(
    operators: Sequence[Operator],
    functions: Sequence[Function],
    registers: bool,
    diagnostics: Diagnostics,
) -> TorchModule:
    """Unless it `registers` operators, the module holds only the `torch_fallback`s."""
    if not registers:
        handed_over = (f for f in functions if all(o.operator.torch_fallback for o in f.overloads))
        return TorchModule(tuple(handed_over), {}, {})

    # A generated `out` overload has no entry of its own.
    entries = {each.full_name: each for each in operators if not each.torch_fallback}
    declared = {
        signature.full_name: (entries[signature.full_name], function, overload)
        for function in functions
        for overload in function.overloads
        for signature in (overload.signature, overload.out_twin)
        if signature and signature.full_name in entries
    }
    refused = {
        name: reason
        for name, (entry, _, overload) in declared.items()
        if (reason := _obstacle(entry, overload))
    }
    registered = {name: _register(*each) for name, each in declared.items() if name not in refused}
    while stranded := dict(_formulas_lacking_callees(registered)):
        refused |= stranded
        registered = {name: each for name, each in registered.items() if name not in stranded}
    _report([(declared[name][0], reason) for name, reason in refused.items()], diagnostics)
    return TorchModule(tuple(functions), registered, refused)


def traced_paths(function: Function, module: TorchModule) -> list[str]:
    """The function's places in the extension at which `torch.compile` can trace a twin instead."""
    paths = []
    for place in function.places:
        overloads = function.overloads_at(place)
        known = any(
            each.operator.torch_fallback or each.signature.full_name in module.registered
            for each in overloads
        )
        # Tracing changes nothing only if PyTorch tensors in mean PyTorch tensors out.
        if place != METHOD and known and all(each.result_model for each in overloads):
            paths += [
                _path(name, place) for name in dict.fromkeys((function.name, function.python_name))
            ]
    return paths


def lone_value_count(type_: Type) -> int | None:
    """The N of an `int[N]`, for which one number may stand."""
    inner = without_optional(type_)
    return inner.size if isinstance(inner, ListType) and takes_lone_value(inner) else None


def conformed_alignment(callee: Operator, parameter: str, value: Expression) -> int | None:
    """If a formula must make this argument contiguous, the alignment in bytes that it needs too.

    That is so for what comes from an incoming gradient, unless the callee takes any strides.
    """
    argument = callee.signature.argument(parameter)
    from_gradient = any(each.role is Role.GRADIENT for each in names_in(value))
    if not (argument and argument.is_tensor and from_gradient) or isinstance(value, Call):
        return None
    specs = callee.contract.arguments if callee.contract else ()
    spec = next((each for each in specs if each.name == parameter), None)
    if spec is None:
        return 1
    return spec.aligned or (1 if spec.contiguous or spec.strides else None)


def _path(name: str, place: str) -> str:
    return name if place == PACKAGE else f"{place}.{name}"


def _obstacle(operator: Operator, overload: Overload) -> str:
    signature = operator.signature
    mutates = any(each.is_mutable for each in signature.arguments)
    fresh = [each for each in signature.returns if not _returned_argument(signature, each)]
    has_formula = any(each.formula for each in operator.backward)
    values = (*signature.arguments, *signature.returns)
    if overload.places == (METHOD,):
        return _ONLY_A_METHOD
    if signature.overload == "default" or signature.overload.startswith("__"):
        return f"PyTorch reserves the overload name '{signature.overload}'"
    if signature.name.startswith("__") or signature.name == "name":
        return "torch.ops reserves its name"
    if any(each.form is not Form.COPY for each in operator.accepts):
        return "it takes Python values that PyTorch's dispatcher cannot pass"
    if other := next((each for each in fresh if each.kind is not Kind.TENSOR), None):
        return f"torch.compile would freeze its '{other.type}' result; return a Tensor"
    if any(each.alias_sets or each.is_mutable for each in fresh):
        return "torch.compile cannot follow a result that is a view of an argument"
    if mutates and any(str(each.type) != "Tensor" for each in fresh):
        return "torch.compile takes only plain tensors as the results of a mutating operator"
    if has_formula and mutates:
        return "autograd cannot use `backward` for an operator that writes to an argument"
    if has_formula and any(each.kind is Kind.TENSOR and not each.is_tensor for each in values):
        return "`backward` cannot be used with a list of tensors"
    return ""


def _returned_argument(signature: Signature, result: Return) -> Argument | None:
    if not result.is_mutable:
        return None
    mutable = (each for each in signature.arguments if each.is_mutable)
    return next((each for each in mutable if each.alias_sets == result.alias_sets), None)


def _register(operator: Operator, function: Function, overload: Overload) -> Registration:
    signature = operator.signature
    returns: list[str | int] = []
    fresh: dict[str, Return] = {}
    for name, result in zip(signature.result_names, signature.returns, strict=True):
        argument = _returned_argument(signature, result)
        returns.append(argument.name if argument else len(fresh))
        if not argument:
            fresh[name] = result
    # PyTorch writes arguments' names into Python source, where a keyword cannot stand.
    arguments = tuple(
        replace(
            each,
            name=python_name(each.name),
            type=_torch_type(each.type, f"a{index}" if each.is_mutable else None),
        )
        for index, each in enumerate(signature.arguments)
    )
    schema = Signature("", signature.name, signature.overload, arguments, tuple(fresh.values()))
    takes_out = overload.is_out or operator is not overload.operator
    out = tuple(each.name for each in overload.parameters[-1].arguments) if takes_out else ()
    place = next(each for each in overload.places if each != METHOD)
    return Registration(
        operator, schema, _path(function.name, place), out, tuple(returns), tuple(fresh)
    )


def _torch_type(type_: Type, written: str | None) -> Type:
    """Mutation is spelt one way, and an `int` is a `SymInt` so that tracing does not fix it."""
    if isinstance(type_, OptionalType):
        return OptionalType(_torch_type(type_.element, written))
    if isinstance(type_, ListType):
        return ListType(_torch_type(type_.element, written), type_.size)
    name = "SymInt" if type_.kind is Kind.INT else type_.kind.value
    return BaseType(type_.kind, name, Alias((written,), is_write=True) if written else None)


def _formulas_lacking_callees(registered: Mapping[str, Registration]) -> Iterator[tuple[str, str]]:
    for name, registration in registered.items():
        formulas = (each.formula for each in registration.operator.backward if each.formula)
        for call in (node for each in formulas for node in walk(each) if isinstance(node, Call)):
            if call.full_name not in registered:
                yield name, f"its `backward` calls '{call.full_name}', which is not registered"


def _report(refusals: Sequence[tuple[Operator, str]], diagnostics: Diagnostics) -> None:
    # A method is never called on a PyTorch tensor, so nobody misses it there.
    refusals = [each for each in refusals if each[1] != _ONLY_A_METHOD]
    for operator, reason in refusals[:_MOST_NOTES]:
        message = f"'{operator.full_name}' is not registered with PyTorch: {reason}"
        diagnostics.note(operator.location, message)
    if len(refusals) > _MOST_NOTES:
        message = f"{len(refusals) - _MOST_NOTES} more are not registered with PyTorch"
        diagnostics.note(NOWHERE, message, "package/torch/__init__.py gives each reason")
