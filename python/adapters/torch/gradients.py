"""Runs `backward` formulas under PyTorch's autograd."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import torch

from .calls import Values
from .fake import dimensions

if TYPE_CHECKING:
    from .operator import Operator


class Gradient(NamedTuple):
    """`formula` gives one gradient for each of `arguments`; None means that they have none."""

    arguments: Sequence[str]
    uses: Sequence[str] = ()
    formula: Callable[[Values], Any] | None = None


class Plan:
    """The formulas that a call needs, given which of its arguments require grad."""

    def __init__(self, operator: "Operator", inputs: Sequence[str]) -> None:
        self.operator, self.inputs = operator, inputs
        formulas = (each for each in operator.gradients if each.formula)
        self.needed = [each for each in formulas if not set(inputs).isdisjoint(each.arguments)]
        used = dict.fromkeys(name for gradient in self.needed for name in gradient.uses)
        known = {*operator.names, *operator.results, *operator.dimensions}
        self.kept = [name for name in used if name in known]
        self.has_dimensions = not operator.dimensions.isdisjoint(used)
        self.keeps_results = any(name in used for name in operator.results)


class Differentiated(torch.autograd.Function):
    """Takes the plan, the call to run, its arguments by name, and then those that require grad."""

    @staticmethod
    def forward(
        ctx: Any, plan: Plan, run: Callable[[], Any], values: Values, *inputs: torch.Tensor
    ) -> Any:
        operator, output = plan.operator, run()
        if plan.has_dimensions:
            values = dimensions(operator.full_name, values) | values
        if plan.keeps_results:
            results = output if len(operator.results) > 1 else [output]
            values = dict(zip(operator.results, results, strict=True)) | values
        tensors: Values = {}
        constants: Values = {}
        for name in plan.kept:
            value = values.get(name)
            (tensors if isinstance(value, torch.Tensor) else constants)[name] = value
        ctx.save_for_backward(*tensors.values())
        ctx.call = plan, tuple(tensors), constants
        return output

    @staticmethod
    def backward(ctx: Any, *grads: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        plan, tensor_names, constants = ctx.call
        values = constants | dict(zip(tensor_names, ctx.saved_tensors, strict=True))
        if len(grads) == 1:
            values["grad"] = grads[0]
        else:
            values.update((f"grad{index}", grad) for index, grad in enumerate(grads))

        found: dict[str, torch.Tensor] = {}
        for arguments, _, formula in plan.needed:
            gradients = formula(values) if len(arguments) > 1 else [formula(values)]
            found.update(zip(arguments, gradients, strict=True))
        return None, None, None, *map(found.get, plan.inputs)


def differentiator(name: str) -> Callable[[Plan, Callable[[], Any], Values], Any]:
    """Runs a call under autograd, with a `grad_fn` that is named after the operator."""
    function: Any = type(name.title().replace("_", ""), (Differentiated,), {})
    # What `Function.apply` adds to this is only for `torch.func`, and is slow.
    apply = super(torch.autograd.Function, function).apply

    def differentiate(plan: Plan, run: Callable[[], Any], values: Values) -> Any:
        if torch._C._are_functorch_transforms_active():
            raise NotImplementedError(
                f"{name}() cannot be differentiated under torch.func: use torch.autograd"
            )
        return apply(plan, run, values, *[values[each] for each in plan.inputs])

    return differentiate


def conform(grad: torch.Tensor, alignment: int = 1) -> torch.Tensor:
    """`grad` as a contract can demand it. PyTorch sends any strides: `sum()` sends zeros."""
    if alignment > 1 and grad.storage_offset() * grad.element_size() % alignment:
        return grad.clone(memory_format=torch.contiguous_format)
    return grad.contiguous()
