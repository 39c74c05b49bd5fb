"""Records a call that came through the dispatcher: with writes and tangents, at any level."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.autograd.forward_ad import unpack_dual

from ...common.calls import leaves, map_leaves, packed, unpacked
from ...common.description import Values
from ...common.formulas import constant_arguments, missing_gradient_error, without_tangent_formula
from .. import private
from ..definitions.fake import dimensions
from ..definitions.operator import Operator
from ..definitions.values import cast_to, is_inexact
from . import arrays
from .recording import Recorder
from .refusals import missing_tangent
from .slots import Places, append_all, gather, positions, scatter


class DispatchedCall:
    """The `wanted` arguments require grad, and the `moving` ones have tangents."""

    def __init__(
        self,
        recorder: Recorder,
        values: Values,
        run_below: Callable[[], Any],
        wanted: tuple[str, ...],
        moving: tuple[str, ...],
    ) -> None:
        self._recorder, self._values, self._run_below = recorder, values, run_below
        self._operator = operator = recorder.operator
        if operator.described.out and wanted and not operator.described.gradients:
            raise missing_gradient_error(operator.described, wanted[0])
        self._tangents = recorder.tangents(moving) if moving else None
        is_moved = set(moving) - constant_arguments(operator.described)
        self._refusals = without_tangent_formula(operator.described) if is_moved else {}
        self._modes = torch.is_grad_enabled(), private.is_forward_grad_enabled()
        saves = recorder.gradients(wanted).saves + (self._tangents.saves if self._tangents else [])
        self._before = dict(values)
        for name in operator.written:
            _check_not_leaf(operator, name, values[name])
        # Any argument may overlap one that is written, and only reverse mode would notice.
        at_risk = operator.written and [a.name for a in operator.tensors if a.written or moving]
        for name in filter(saves.__contains__, at_risk):
            self._before[name] = map_leaves(torch.clone, values[name])
        self._row: list[Any] = []
        arguments = append_all(self._row, operator.described.arguments, self._before.values())
        self._places = Places(arguments, ())

    def record(self) -> Any:
        """The kernel writes in place, and a copy of what it wrote then carries the history there.

        An autograd function can write to a view only if that is its first input and only output.
        """
        operator, inputs = self._operator, tuple(self._row)
        with private.single_level_allowed() if private.is_in_transform() else nullcontext():
            row = inputs + self._recorder.apply(self, *inputs)
        outputs = [gather(place, row) for place in self._places.outputs]
        count = len(operator.written)
        places = leaves([self._values[name] for name in operator.written])
        for place, new in zip(places, leaves(outputs[:count]), strict=True):
            if new.requires_grad or place.requires_grad or self._tangents:
                place.copy_(new)
        return packed(outputs[count:])

    def run(self, *inputs: Any) -> tuple[Any, ...]:
        operator, (has_grad, has_forward_grad) = self._operator, self._modes
        # Autograd has turned these off, and torch.func's outer levels need them as they were.
        with torch.set_grad_enabled(has_grad), private.set_forward_grad_enabled(has_forward_grad):
            returned = self._run_below()
            with private.below_autograd():
                written = [map_leaves(torch.clone, self._values[name]) for name in operator.written]
        outputs = [*written, *unpacked(returned, len(operator.results))]
        places = append_all(self._row, operator.described.outputs, outputs)
        self._places = self._places._replace(outputs=places)
        moving = (*self._tangents.targets, *self._refusals) if self._tangents else None
        self.backwards = self._recorder.backwards(self._places, moving)
        return tuple(self._row[len(inputs) :])

    def tangents(self, seeds: Sequence[Any]) -> tuple[Tensor | None, ...]:
        operator, formulas, row = self._operator, self._tangents, self._row
        assert formulas is not None
        described = operator.described
        found: list[Any] = [None] * len(row)
        with private.set_forward_grad_enabled(True):
            outputs = [gather(place, row) for place in self._places.outputs]
            values = _primals(formulas.keep(self._before, outputs, dimensions))
            seeds = [*map(_or_zeros, seeds, row)]
            for name, place in zip(operator.names, self._places.arguments, strict=True):
                values.setdefault(described.tangent_of(name), gather(place, seeds))
            by_name = formulas.evaluate(values, arrays, self._recorder.callees)

            for output, place in zip(described.outputs, self._places.outputs, strict=True):
                scatter(place, by_name.get(output.name), found, f"{operator.name}(): {output.name}")
                for at in positions(place):
                    found[at] = _fitted(found[at], row[at], seeds)
                    if output.name in self._refusals and _can_move(row[at]):
                        found[at] = missing_tangent(row[at], seeds, self._refusals[output.name])
        return tuple(found[len(seeds) :])


def _check_not_leaf(operator: Operator, name: str, value: Any) -> None:
    for tensor in leaves(value) if torch.is_grad_enabled() else ():
        base = private.view_base(tensor)
        owner = tensor if base is None else base
        if tensor.requires_grad and (tensor.is_leaf or owner.is_leaf):
            raise RuntimeError(
                f"{operator.name}(): argument '{name}' is a leaf that requires grad, or a view of "
                "one, and is written in place: pass a clone(), or call under torch.no_grad()"
            )


def _can_move(value: Any) -> bool:
    return isinstance(value, Tensor) and is_inexact(value)


def _or_zeros(tangent: Tensor | None, value: Any) -> Tensor | None:
    """Autograd gives none if `Backward` has asked to know which gradients are absent."""
    return torch.zeros_like(value) if tangent is None and isinstance(value, Tensor) else tangent


def _fitted(tangent: Tensor | None, output: Tensor | None, seeds: Sequence[Any]) -> Tensor | None:
    """A tangent is written when its tensor is, so it must be the output's own, and as large."""
    if tangent is None or output is None or not is_inexact(output):
        return None
    tangent = cast_to(tangent, output.dtype, output.device)
    is_shared = private.view_base(tangent) is not None or any(tangent is each for each in seeds)
    return (
        tangent.expand_as(output).clone() if is_shared or tangent.shape != output.shape else tangent
    )


def _primals(values: Values) -> Values:
    def primal(tensor: Tensor) -> Any:
        return unpack_dual(tensor, level=0).primal if is_inexact(tensor) else tensor

    return {
        name: map_leaves(primal, value) if isinstance(next(leaves(value), 0), Tensor) else value
        for name, value in values.items()
    }
