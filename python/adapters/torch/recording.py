"""Records any call as an autograd function: with writes, lists and tangents, at any level."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor
from torch.autograd.forward_ad import unpack_dual

from ..common.calls import leaves, map_leaves, packed, unpacked
from ..common.description import Values
from ..common.formulas import Formulas, check_has_tangent, paired, without_grad
from . import arrays, private
from .fake import dimensions
from .operator import Operator

if TYPE_CHECKING:
    from .autograd import AutogradKernel


def recording_function(operator: Operator) -> Any:
    """What `Call.record` applies."""
    return private.autograd_function(
        function_name(operator),
        forward=lambda ctx, call, *inputs: call.forward(ctx),
        backward=_backward,
        jvp=lambda ctx, _, *tangents: ctx.__dict__.pop("call").jvp(tangents),
    )


class Call:
    """One call, from its arguments until its outputs and their tangents are known."""

    def __init__(
        self,
        kernel: "AutogradKernel",
        keys: Any,
        values: Values,
        gradients: Formulas,
        tangents: Formulas | None,
    ) -> None:
        self.kernel, self.operator, self.keys, self.values = kernel, kernel.operator, keys, values
        self.gradients, self.tangents = gradients, tangents
        self.modes = torch.is_grad_enabled(), private.is_forward_grad_enabled()
        self.before = dict(values)
        for name in self.operator.written:
            _check_not_leaf(self.operator, name, values[name])
            if name in gradients.saves or (tangents and name in tangents.saves):
                self.before[name] = map_leaves(torch.clone, values[name])
        self.inputs = [self.before[each.name] for each in self.operator.tensors]
        self.outputs: list[Any] = []

    def record(self, apply: Callable[..., Any]) -> Any:
        """The kernel writes in place, and a copy of what it wrote then carries the history there.

        An autograd function can write to a view only if that is its first input and only output.
        """
        operator = self.operator
        with private.single_level_allowed() if private.is_in_transform() else nullcontext():
            flat = apply(self, *leaves(self.inputs))
        outputs = _shaped_like(self.outputs, flat)
        count = len(operator.written)
        places = leaves([self.values[name] for name in operator.written])
        for place, new in zip(places, leaves(outputs[:count]), strict=True):
            if new.requires_grad or place.requires_grad or self.tangents:
                place.copy_(new)
        return packed(outputs[count:])

    def forward(self, ctx: Any) -> tuple[Tensor, ...]:
        operator = self.operator
        self.kernel.note_writes(self.values)
        # Autograd has turned these off, and torch.func's outer levels need them as they were.
        with torch.set_grad_enabled(self.modes[0]), private.set_forward_grad_enabled(self.modes[1]):
            returned = self.kernel.run_below(self.keys, *operator.spread(self.values))
            with private.below_autograd():
                written = [map_leaves(torch.clone, self.values[name]) for name in operator.written]
        self.outputs = [*written, *unpacked(returned, len(operator.results))]

        kept = self.gradients.keep(self.before, self.outputs, dimensions)
        tensors = {name: kept.pop(name) for name in list(kept) if _holds_tensors(kept[name])}
        ctx.save_for_backward(*leaves(list(tensors.values())))
        ctx.outline = operator, self.gradients, kept, _outline(tensors)
        ctx.shapes = _outline(self.inputs), _outline(self.outputs)
        if self.tangents:
            ctx.call = self
        ctx.mark_non_differentiable(*leaves(self._constant_outputs()))
        return tuple(leaves(self.outputs))

    def _constant_outputs(self) -> list[Any]:
        described = self.operator.described
        names = [each.name for each in described.outputs]
        constant = without_grad(described) if self.gradients.formulas else set(names)
        if self.tangents:
            constant.difference_update(self.tangents.targets)
        return [each for name, each in zip(names, self.outputs, strict=True) if name in constant]

    def jvp(self, flat: Sequence[Tensor]) -> tuple[Tensor | None, ...]:
        operator, formulas = self.operator, self.tangents
        assert formulas is not None
        with private.set_forward_grad_enabled(True):
            kept = formulas.keep(self.before, self.outputs, dimensions)
            values = {
                k: map_leaves(_primal, v) if _holds_tensors(v) else v for k, v in kept.items()
            }
            for argument, tangent in zip(
                operator.tensors, _shaped_like(self.inputs, flat), strict=True
            ):
                values.setdefault(f"{argument.name}_t", tangent)
            found = formulas.evaluate(values, arrays, operator.library.callees)

            tangents: list[Tensor | None] = []
            for output, value in zip(operator.described.outputs, self.outputs, strict=True):
                if formulas.formulas and any(map(is_inexact, leaves(value))):
                    check_has_tangent(operator.described, output.name)
                pairs = paired(value, found.get(output.name), f"{operator.name}(): {output.name}")
                tangents += [_fitted(tangent, each, flat) for each, tangent in pairs]
        return tuple(tangents)


def _backward(ctx: Any, *flat: Tensor) -> tuple[Tensor | None, ...]:
    operator, formulas, constants, saved = ctx.outline
    inputs, outputs = ctx.shapes
    values = constants | dict(
        zip(saved, _shaped_like(list(saved.values()), ctx.saved_tensors), strict=True)
    )
    grads = _shaped_like(outputs, flat)
    values.update(zip((each.gradient for each in operator.described.outputs), grads, strict=True))
    found = formulas.evaluate(values, arrays, operator.library.callees)
    return None, *(
        gradient
        for argument, value in zip(operator.tensors, inputs, strict=True)
        for _, gradient in paired(
            value, found.get(argument.name), f"{operator.name}(): {argument.name}"
        )
    )


def function_name(operator: Operator) -> str:
    """A result's `grad_fn` is named after its operator."""
    return operator.name.title().replace("_", "")


def _check_not_leaf(operator: Operator, name: str, value: Any) -> None:
    for tensor in leaves(value) if torch.is_grad_enabled() else ():
        base = private.view_base(tensor)
        owner = tensor if base is None else base
        if tensor.requires_grad and (tensor.is_leaf or owner.is_leaf):
            raise RuntimeError(
                f"{operator.name}(): argument '{name}' is a leaf that requires grad, or a view of "
                "one, and is written in place: pass a clone(), or call under torch.no_grad()"
            )


def _fitted(tangent: Tensor | None, output: Tensor, seeds: Sequence[Tensor]) -> Tensor | None:
    """A tangent is written when its tensor is, so it must be the output's own, and as large."""
    if tangent is None or not is_inexact(output):
        return None
    tangent = tangent.to(output.dtype)
    is_shared = private.view_base(tangent) is not None or any(tangent is each for each in seeds)
    return (
        tangent.expand_as(output).clone() if is_shared or tangent.shape != output.shape else tangent
    )


def _outline(value: Any) -> Any:
    """Where the tensors are in a value, without keeping them alive."""
    if isinstance(value, dict):
        return {name: _outline(each) for name, each in value.items()}
    return map_leaves(lambda _: True, value)


def _shaped_like(outline: list[Any], flat: Iterable[Any]) -> list[Any]:
    rest = iter(flat)
    return [map_leaves(lambda _: next(rest), each) for each in outline]


def _holds_tensors(value: Any) -> bool:
    return isinstance(next(leaves(value), None), Tensor)


def is_inexact(tensor: Tensor) -> bool:
    return tensor.is_floating_point() or tensor.is_complex()


def _primal(tensor: Tensor) -> Tensor:
    primal: Tensor = unpack_dual(tensor, level=0).primal if is_inexact(tensor) else tensor
    return primal
