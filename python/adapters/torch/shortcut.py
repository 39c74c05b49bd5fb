"""Records a call for `backward` with no trip through the dispatcher, when nothing else is going on.

This is the common call of a training loop, so all that can be is settled beforehand.
"""

from collections.abc import Callable
from typing import Any

from ..common.calls import picker, unpacked
from ..common.formulas import gradient_formulas, without_grad
from . import arrays, private
from .autograd import function_name
from .fake import dimensions
from .operator import Operator


def has_shortcut(operator: Operator) -> bool:
    types = {each.type for each in operator.tensors} | {each.type for each in operator.results}
    is_simple = types <= {"Tensor", "Tensor?"} and not operator.written
    return is_simple and bool(operator.described.gradients and operator.results)


def shortcut(operator: Operator) -> Callable[..., Any]:
    """Takes every argument, in order."""
    direct, operators = operator.direct, operator.library.for_formulas
    plans = _Plans(operator)

    def forward(ctx: Any, *args: Any) -> Any:
        plan = plans[ctx.needs_input_grad]
        output = direct(*args)
        if plan.pick_tensors:
            ctx.save_for_backward(*plan.pick_tensors(args))
            ctx.constants = plan.pick_constants(args)
        elif plan.keeps:
            plan.save(ctx, args, output)
        return output

    def backward(ctx: Any, *grads: Any) -> Any:
        plan = plans[ctx.needs_input_grad]
        known = ctx.saved_tensors + ctx.constants + grads if plan.keeps else grads
        found = plan.formulas.evaluate(dict(zip(plan.names, known)), arrays, operators)  # noqa: B905
        return tuple(map(found.get, plan.wanted))

    apply: Callable[..., Any] = private.autograd_function(
        function_name(operator), forward=forward, backward=backward
    )
    return apply


class _Plan:
    """What a call keeps, given which of its arguments require grad."""

    def __init__(self, operator: Operator, needs_grad: tuple[bool, ...]) -> None:
        described = operator.described
        self.operator = operator
        self.wanted = [
            name if needed else "" for name, needed in zip(operator.names, needs_grad, strict=True)
        ]
        self.formulas = gradient_formulas(described, list(filter(None, self.wanted)))
        results = [each.name for each in described.outputs]
        constant = without_grad(described) if self.formulas.formulas else results
        self.constant_outputs = [at for at, name in enumerate(results) if name in constant]

        tensors = {each.name for each in operator.tensors} | (set(results) - set(operator.names))
        self.tensors = [name for name in self.formulas.saves if name in tensors]
        self.constants = [name for name in self.formulas.saves if name not in tensors]
        self.names = [
            *self.tensors,
            *self.constants,
            *(each.gradient for each in described.outputs),
        ]

        saves = self.formulas.saves
        self.keeps = bool(saves or self.constant_outputs)
        # Most formulas use only arguments, which need no names to be saved.
        self.pick_tensors = None
        if saves and not self.constant_outputs and set(saves) <= set(operator.names):
            self.pick_tensors = picker([operator.names.index(name) for name in self.tensors])
            self.pick_constants = picker([operator.names.index(name) for name in self.constants])

    def save(self, ctx: Any, args: tuple[Any, ...], output: Any) -> None:
        outputs = unpacked(output, len(self.operator.results))
        kept = self.formulas.keep(
            dict(zip(self.operator.names, args, strict=True)), outputs, dimensions
        )
        ctx.save_for_backward(*map(kept.get, self.tensors))
        ctx.constants = tuple(map(kept.get, self.constants))
        constant = (outputs[at] for at in self.constant_outputs)
        ctx.mark_non_differentiable(*(each for each in constant if each is not None))


class _Plans(dict[tuple[bool, ...], _Plan]):
    def __init__(self, operator: Operator) -> None:
        self.operator = operator

    def __missing__(self, needs_grad: tuple[bool, ...]) -> _Plan:
        return self.setdefault(needs_grad, _Plan(self.operator, needs_grad))
