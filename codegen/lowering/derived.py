"""The `out` overloads that an entry has without declaring them."""

from __future__ import annotations

from ..schema.model.operator import Operator
from ..schema.model.signature import Alias, Argument, BaseType, Kind, Return, Signature


def out_variants(operator: Operator) -> tuple[Signature, ...]:
    """Those of `autogen`, or else the one that the contract gives."""
    variant = contract_out(operator)
    return (variant,) if variant else operator.autogen


def contract_out(operator: Operator) -> Signature | None:
    """The signature with `out=`, if the contract allocates every result and the name is free."""
    signature, contract = operator.signature, operator.contract
    if not contract or not signature.returns or operator.autogen or signature.out_arguments:
        return None
    allocated = [spec for spec in contract.results if not spec.is_data_dependent]
    count = len(signature.returns)
    names = ["out"] if count == 1 else [f"out{index}" for index in range(count)]
    if len(allocated) < count or any(signature.argument(name) for name in ("out", *names)):
        return None

    location = signature.location
    used = {alias for argument in signature.arguments for alias in argument.alias_sets}
    outputs = [Argument(name, _written_tensor(name, used), None, True, location) for name in names]
    returns = tuple(
        Return(result.name, output.type, location)
        for result, output in zip(signature.returns, outputs, strict=True)
    )
    overload = f"{signature.overload}_out" if signature.overload else "out"
    arguments = (*signature.arguments, *outputs)
    return Signature(
        signature.namespace, signature.name, overload, arguments, returns, location=location
    )


def _written_tensor(alias: str, used: set[str]) -> BaseType:
    while alias in used:
        alias += "_"
    return BaseType(Kind.TENSOR, "Tensor", Alias((alias,), is_write=True))
