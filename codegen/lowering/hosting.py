"""What a host can know of an operator's results before it is called."""

from __future__ import annotations

from ..schema.model.operator import Operator


def knows_shapes(operator: Operator) -> bool:
    """Whether the entry point can say what a call gives without making it."""
    has_contract = bool(operator.contract and operator.contract.has_tensors)
    return has_contract or operator.structured or bool(operator.structured_delegate)


def is_cast(operator: Operator) -> bool:
    """Such a result has its argument's shape, so a host can do without a contract."""
    return operator.onnx == "Cast" and "function" in operator.variants
