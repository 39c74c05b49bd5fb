"""The kernel at PyTorch's Autograd key, which records a call for reverse and forward mode.

torch.func calls it once for each of its levels, as it does the kernels of built-in operators.
"""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from functools import cache, cached_property
from typing import Any

import torch
from torch import Tensor
from torch.autograd.forward_ad import unpack_dual

from ..common.calls import leaves, map_leaves, packed, unpacked
from ..common.description import Values
from ..common.formulas import (
    Formulas,
    check_has_tangent,
    gradient_formulas,
    paired,
    tangent_formulas,
    without_grad,
)
from . import arrays, private
from .fake import dimensions
from .operator import Operator
from .values import extension


class AutogradKernel:
    def __init__(self, operator: Operator) -> None:
        self.operator = operator
        self._formulas = cache(self._choose_formulas)

    def __call__(self, keys: Any, /, *args: Any, **kwargs: Any) -> Any:
        operator = self.operator
        needs_grad = torch.is_grad_enabled() and private.any_requires_grad(*args, **kwargs)
        may_move = private.is_in_forward_mode() or private.is_in_transform()
        # The compiler enters forward mode without telling Python. Asking a tensor leaves a node in
        # the graph, which only that first trace can afford.
        may_move = may_move or (private.is_compiling() and private.are_functional(leaves(args)))
        if needs_grad or may_move or operator.written:
            values = operator.by_name(args, kwargs)
            if needs_grad and operator.library.runs_locally(operator, values):
                return operator.library.run_locally(operator, values)
            wanted = self._names_with(values, lambda each: each.requires_grad) if needs_grad else ()
            moving = self._names_with(values, _has_tangent) if may_move else ()
            if wanted or moving:
                return self._record(_Call(self, keys, values, *self._formulas(wanted, moving)))
            self.note_writes(values)
        return self.run_below(keys, args, kwargs)

    def run_below(self, keys: Any, args: Sequence[Any], kwargs: Values) -> Any:
        """A second trip through the dispatcher is made only if something there wants the call."""
        operator = self.operator
        extension._notice_libraries()
        if private.leads_to_kernel(keys.raw_repr()) and not operator.is_overridden:
            return operator.kernel(*args, **kwargs)
        is_kept = operator.described.has_effect and private.is_compiling()
        with private.below_autograd(), private.never_recomputed() if is_kept else nullcontext():
            return operator.op.redispatch(private.keys_below_autograd(keys), *args, **kwargs)

    def note_writes(self, values: Values) -> None:
        """The kernel does this for the tensors that it sees, but a wrapper is not among them."""
        written = leaves([values[name] for name in self.operator.written])
        if wrappers := [each for each in written if _is_wrapper(each)]:
            torch.autograd.graph.increment_version(wrappers)

    def _names_with(self, values: Values, test: Any) -> tuple[str, ...]:
        names = (each.name for each in self.operator.tensors)
        return tuple(name for name in names if any(map(test, leaves(values[name]))))

    def _choose_formulas(
        self, wanted: tuple[str, ...], moving: tuple[str, ...]
    ) -> tuple[Formulas, Formulas | None]:
        described = self.operator.described
        tangents = tangent_formulas(described, moving) if moving else None
        return gradient_formulas(described, wanted), tangents

    @cached_property
    def _apply(self) -> Any:
        return private.autograd_function(
            function_name(self.operator),
            forward=lambda ctx, call, *inputs: call.forward(ctx),
            backward=_backward,
            jvp=lambda ctx, _, *tangents: ctx.__dict__.pop("call").jvp(tangents),
        )

    def _record(self, call: "_Call") -> Any:
        """The kernel writes in place, and a copy of what it wrote then carries the history there.

        An autograd function can write to a view only if that is its first input and only output.
        """
        operator = self.operator
        with private.single_level_allowed() if private.is_in_transform() else nullcontext():
            flat = self._apply(call, *leaves(call.inputs))
        outputs = _shaped_like(call.outputs, flat)
        count = len(operator.written)
        places = leaves([call.values[name] for name in operator.written])
        for place, new in zip(places, leaves(outputs[:count]), strict=True):
            if new.requires_grad or place.requires_grad or call.tangents:
                place.copy_(new)
        return packed(outputs[count:])


class _Call:
    """One call, from its arguments until its outputs and their tangents are known."""

    def __init__(
        self,
        kernel: AutogradKernel,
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
                if formulas.formulas and any(map(_is_inexact, leaves(value))):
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
    if tangent is None or not _is_inexact(output):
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


def _is_inexact(tensor: Tensor) -> bool:
    return tensor.is_floating_point() or tensor.is_complex()


def _has_tangent(tensor: Tensor) -> bool:
    # Asking makes a view, which would trip Inductor as it takes a written argument's call apart.
    with private.untraced() if private.is_compiling() else nullcontext():
        return _is_inexact(tensor) and unpack_dual(tensor, level=0).tangent is not None


def _primal(tensor: Tensor) -> Tensor:
    primal: Tensor = unpack_dual(tensor, level=0).primal if _is_inexact(tensor) else tensor
    return primal


def _is_wrapper(tensor: Tensor) -> bool:
    return type(tensor).__torch_dispatch__ is not Tensor.__torch_dispatch__
