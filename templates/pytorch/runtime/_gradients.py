"""Runs `backward` formulas under PyTorch's autograd."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import torch

from ._contract import Values

if TYPE_CHECKING:
    from ._operator import Operator


class Gradient(NamedTuple):
    """`formula` gives one gradient for each of `arguments`; None means that they have none."""

    arguments: Sequence[str]
    uses: Sequence[str] = ()
    formula: Callable[[Values], Any] | None = None


class Differentiated(torch.autograd.Function):
    """Takes the operator, the gradients that are needed, and then the operator's arguments."""

    @staticmethod
    def forward(ctx: Any, operator: "Operator", needed: list[Gradient], *arguments: Any) -> Any:
        values = dict(zip(operator.names, arguments, strict=True))
        with torch._C._AutoDispatchBelowAutograd():
            output = operator.dispatch(values)

        used = dict.fromkeys(name for gradient in needed for name in gradient.uses)
        if operator.contract and not operator.dimensions.isdisjoint(used):
            values = operator.contract.bind(operator.name, values)
        results = output if len(operator.results) > 1 else [output]
        values = dict(zip(operator.results, results, strict=True)) | values
        tensors = {name: values[name] for name in used if torch.is_tensor(values.get(name))}
        ctx.save_for_backward(*tensors.values())
        ctx.tensor_names = tuple(tensors)
        ctx.constants = {name: values.get(name) for name in used if name not in tensors}
        ctx.operator, ctx.needed = operator, needed
        return output

    @staticmethod
    def backward(ctx: Any, *grads: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        values = ctx.constants | dict(zip(ctx.tensor_names, ctx.saved_tensors, strict=True))
        if len(grads) == 1:
            values["grad"] = grads[0]
        else:
            values.update((f"grad{index}", grad) for index, grad in enumerate(grads))

        found: dict[str, torch.Tensor] = {}
        for arguments, _, formula in ctx.needed:
            gradients = formula(values) if len(arguments) > 1 else [formula(values)]
            found.update(zip(arguments, gradients, strict=True))
        wanted = zip(ctx.operator.names, ctx.needs_input_grad[2:], strict=True)
        return None, None, *(found.get(name) if needs else None for name, needs in wanted)


def conform(grad: torch.Tensor, alignment: int = 1) -> torch.Tensor:
    """`grad` as a contract can demand it. PyTorch sends any strides: `sum()` sends zeros."""
    if alignment > 1 and grad.storage_offset() * grad.element_size() % alignment:
        return grad.clone(memory_format=torch.contiguous_format)
    return grad.contiguous()
