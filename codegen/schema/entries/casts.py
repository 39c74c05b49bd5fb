"""What `cast` says of an entry, in the terms of the other keys."""

from __future__ import annotations

from dataclasses import replace

from ..model.expression import Name, Role
from ..model.formula import Gradient
from ..model.operator import Operator
from ..model.signature import Kind, Signature, plain_spelling


def can_be_cast(signature: Signature) -> bool:
    arguments = signature.arguments
    takes_one = bool(arguments) and plain_spelling(arguments[0].type) == "Tensor"
    is_pure = not any(each.is_mutable for each in arguments)
    return takes_one and is_pure and signature.return_types == ["Tensor"]


def as_cast(operator: Operator) -> Operator:
    """Every derivative is given the dtype of what it belongs to, so a cast's has no more to do."""
    signature = operator.signature
    first, *others = (each.name for each in signature.arguments if each.kind is Kind.TENSOR)
    backward = [Gradient((first,), Name("grad", Role.GRADIENT), "grad")]
    backward += [Gradient((each,), None, "non_differentiable") for each in others]
    seed = Name(f"{first}_t", Role.TANGENT)
    return replace(
        operator,
        is_cast=True,
        onnx=operator.onnx or (None if operator.onnx_call else "Cast"),
        backward=tuple(backward),
        tangents=(Gradient(tuple(signature.result_names), seed, seed.name),),
        batchable=operator.batchable or not operator.describes_tensors,
    )
