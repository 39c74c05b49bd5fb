"""Records a call for `backward` with no trip through the dispatcher, when nothing else is going on.

This is the common call of a training loop, so all that can be is settled beforehand.
"""

from collections.abc import Callable
from typing import Any

from ..common.calls import unpacked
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
    plans: dict[tuple[bool, ...], _Plan] = {}

    def forward(ctx: Any, *args: Any) -> Any:
        try:
            plan = plans[ctx.needs_input_grad]
        except KeyError:
            plan = None
        if plan is None:
            plan = plans[ctx.needs_input_grad] = _Plan(operator, ctx.needs_input_grad)
        output = direct(*args)
        if plan.save:
            plan.save(ctx, args, output)
        return output

    def backward(ctx: Any, *grads: Any) -> Any:
        plan = plans[ctx.needs_input_grad]
        known = (*ctx.saved_tensors, *ctx.constants, *grads) if plan.save else grads
        values = dict(zip(plan.names, known))  # noqa: B905
        return tuple(map(plan.formulas.evaluate(values, arrays, operators).get, plan.wanted))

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

        self.save: Callable[[Any, tuple[Any, ...], Any], None] | None = self._save_anything
        if not self.constant_outputs and set(self.formulas.saves) <= set(operator.names):
            self._tensor_places = [operator.names.index(name) for name in self.tensors]
            self._constant_places = [operator.names.index(name) for name in self.constants]
            self.save = self._save_arguments if self.formulas.saves else None

    def _save_arguments(self, ctx: Any, args: tuple[Any, ...], output: Any) -> None:
        ctx.save_for_backward(*map(args.__getitem__, self._tensor_places))
        ctx.constants = tuple(map(args.__getitem__, self._constant_places))

    def _save_anything(self, ctx: Any, args: tuple[Any, ...], output: Any) -> None:
        outputs = unpacked(output, len(self.operator.results))
        kept = self.formulas.keep(
            dict(zip(self.operator.names, args, strict=True)), outputs, dimensions
        )
        ctx.save_for_backward(*map(kept.get, self.tensors))
        ctx.constants = tuple(map(kept.get, self.constants))
        constant = (outputs[at] for at in self.constant_outputs)
        ctx.mark_non_differentiable(*(each for each in constant if each is not None))
