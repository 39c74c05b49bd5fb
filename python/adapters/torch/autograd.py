"""The kernel at PyTorch's Autograd key, which records a call for reverse and forward mode.

torch.func calls it once for each of its levels, as it does the kernels of built-in operators.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import cache, cached_property
from typing import Any

import torch
from torch import Tensor
from torch.autograd.forward_ad import unpack_dual

from ..common.calls import leaves
from ..common.description import Values
from ..common.formulas import Formulas, gradient_formulas, tangent_formulas
from . import private
from .operator import Operator
from .recording import Call, is_inexact, recording_function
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
            sharding = operator.library.sharding
            if needs_grad and sharding and sharding.records_locally(operator, values):
                return sharding.run_locally(operator, values)
            wanted = self._names_with(values, lambda each: each.requires_grad) if needs_grad else ()
            moving = self._names_with(values, _has_tangent) if may_move else ()
            if wanted or moving:
                call = Call(self, keys, values, *self._formulas(wanted, moving))
                return call.record(self._apply)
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
        return recording_function(self.operator)


def _has_tangent(tensor: Tensor) -> bool:
    # Asking makes a view, which would trip Inductor as it takes a written argument's call apart.
    with private.untraced() if private.is_compiling() else nullcontext():
        return is_inexact(tensor) and unpack_dual(tensor, level=0).tangent is not None


def _is_wrapper(tensor: Tensor) -> bool:
    return type(tensor).__torch_dispatch__ is not Tensor.__torch_dispatch__
