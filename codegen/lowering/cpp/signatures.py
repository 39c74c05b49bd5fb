"""The C++ parameters and results of one signature."""

from __future__ import annotations

from ...schema.model.operator import AcceptedKind, Operator
from ...schema.model.signature import Argument, BaseType, Kind, Return, Signature, without_optional
from ..derived import returned_tensor
from .literals import default_expression
from .model import Placement
from .names import Scope
from .table_model import Parameter
from .types import SUBSCRIPTS, SUPPORTED_KINDS, TENSOR_REFERENCE, parameter_type


def _subscripts(operator: Operator) -> list[str]:
    return [each.argument for each in operator.accepts if each.form is AcceptedKind.SUBSCRIPT]


def is_expressible(operator: Operator) -> bool:
    """Whether every type in the signature has a C++ form."""
    signature, subscripts = operator.signature, _subscripts(operator)
    return all(each.kind in SUPPORTED_KINDS for each in signature.returns) and all(
        each.kind in SUPPORTED_KINDS or each.name in subscripts for each in signature.arguments
    )


def lower_parameters(
    operator: Operator, signature: Signature, scope: Scope
) -> tuple[Parameter, ...]:
    subscripts = _subscripts(operator)

    def lower(argument: Argument) -> Parameter:
        name = scope.fresh(argument.name)
        if argument.name in subscripts:
            return Parameter(argument, name, SUBSCRIPTS)
        given = argument.default
        default = default_expression(given.value, argument.type) if given else None
        return Parameter(argument, name, parameter_type(argument.type), default)

    return tuple(map(lower, signature.arguments))


def with_trailing_defaults(parameters: tuple[Parameter, ...]) -> tuple[Parameter, ...]:
    """C++ has no keywords, so a default before a required parameter could never be used."""
    required = [index for index, each in enumerate(parameters) if each.default is None]
    end = required[-1] if required else 0
    return tuple(
        Parameter(each.argument, each.name, each.type) if index < end and each.default else each
        for index, each in enumerate(parameters)
    )


def returned_parameter(
    result: Return, signature: Signature, parameters: tuple[Parameter, ...]
) -> Parameter | None:
    argument = returned_tensor(signature, result)
    return next(each for each in parameters if each.argument is argument) if argument else None


def lower_placement(operator: Operator, parameters: tuple[Parameter, ...]) -> Placement:
    """An operator that may be called with no tensor is a factory, if it has a factory's options."""
    on_host = _host_tensors(operator, parameters)
    tensors = tuple(
        each
        for each in parameters
        if each.argument.kind is Kind.TENSOR and each.argument.name not in on_host
    )
    if any(each.type == TENSOR_REFERENCE for each in tensors):
        return Placement(tensors)
    named_dtype = tuple(each for each in parameters if each.argument.name == "dtype")
    options = (
        _first_of_kind(named_dtype, Kind.SCALAR_TYPE),
        _first_of_kind(parameters, Kind.LAYOUT),
        _first_of_kind(parameters, Kind.DEVICE),
    )
    return Placement(tensors, options if any(options) else ())


def _host_tensors(operator: Operator, parameters: tuple[Parameter, ...]) -> set[str]:
    """The arguments marked `cpu`, and each `out=` that stands for a result so marked."""
    if not (contract := operator.contract):
        return set()
    outputs = parameters[len(operator.signature.arguments) :]
    supplied = zip(outputs, contract.results, strict=False)
    names = {output.argument.name for output, spec in supplied if spec.cpu}
    return names | {spec.name for spec in contract.arguments if spec.cpu}


def _first_of_kind(parameters: tuple[Parameter, ...], kind: Kind) -> Parameter | None:
    for each in parameters:
        inner = without_optional(each.argument.type)
        if isinstance(inner, BaseType) and inner.kind is kind:
            return each
    return None
