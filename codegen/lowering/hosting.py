"""What a host can know of an operator's results before it is called."""

from __future__ import annotations

from ..schema.model.operator import AcceptedKind, Operator
from ..schema.model.outputs import outputs_of


def knows_shapes(operator: Operator) -> bool:
    """Whether the entry point can say what a call gives without making it."""
    return operator.describes_tensors or bool(operator.structured_delegate)


def is_cast(operator: Operator) -> bool:
    """Such a result has its argument's shape, so a host can do without a contract."""
    return operator.is_cast and "function" in operator.variants


def is_node(operator: Operator) -> bool:
    """Whether it can be a node of the package's ONNX domain, which describes every output."""
    if not knows_shapes(operator) or any(
        each.form is not AcceptedKind.COPY for each in operator.accepts
    ):
        return False
    described = operator.result_specs
    outputs = outputs_of(operator.signature)
    return bool(outputs) and all(
        each.writes or each.name in described or operator.structured_delegate for each in outputs
    )
