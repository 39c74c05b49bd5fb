"""What a host can know of an operator's results before it is called."""

from __future__ import annotations

from ..schema.model.operator import Operator


def knows_shapes(operator: Operator) -> bool:
    """Whether the entry point can say what a call gives without making it."""
    return operator.describes_tensors or bool(operator.structured_delegate)


def is_cast(operator: Operator) -> bool:
    """Such a result has its argument's shape, so a host can do without a contract."""
    return operator.onnx == "Cast" and "function" in operator.variants
