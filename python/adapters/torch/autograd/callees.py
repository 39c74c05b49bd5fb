"""The operators as formulas call them, on tensors of any layout that autograd may go on to use."""

from collections.abc import Callable, Mapping
from functools import partial
from operator import methodcaller
from typing import Any

import torch

from ...common.calls import entry_target, map_leaves
from ...common.description import Argument, Layout, Target, Values
from ..definitions.layouts import conformed
from ..definitions.operator import Operator
from ..definitions.values import extension
from ..schemas import SCHEMAS


class Callees(dict[str, Target]):
    """By full name. Each is made when it is first called."""

    def __init__(self, operators: Mapping[str, Operator]) -> None:
        self._operators = operators

    def __missing__(self, full_name: str) -> Target:
        if full_name not in self._operators:
            raise RuntimeError(
                f"a formula calls {full_name}, which PyTorch has refused to register"
            )
        return self.setdefault(full_name, _callee(self._operators[full_name]))


def _callee(operator: Operator) -> Target:
    entry, defaults = _entry(operator), operator.defaults
    fits = [(each.name, _fit(each)) for each in operator.tensors if each.layout or each.written]

    def call(given: Values) -> Any:
        values = defaults | given
        for name, fit in fits:
            values[name] = fit(values[name])
        return entry(*values.values())

    return call


def _fit(argument: Argument) -> Callable[[Any], Any]:
    """What makes a value meet the contract, and keeps a write from reaching the original."""
    if argument.type == "Tensor" and argument.layout == Layout() and not argument.written:
        return methodcaller("contiguous")

    def fitted(tensor: torch.Tensor) -> torch.Tensor:
        laid_out = conformed(tensor, argument.layout)
        return tensor.clone() if argument.written and laid_out is tensor else laid_out

    return partial(map_leaves, fitted)


def _entry(operator: Operator) -> Callable[..., Any]:
    """Takes every argument, in order."""
    described, call = operator.described, operator.call
    if described.full_name in SCHEMAS and any(each.type == "Tensor" for each in operator.tensors):
        # The extension goes straight to the kernel, unless PyTorch has to see this call too.
        name = described.entry or described.full_name
        entry: Callable[..., Any] = extension._find_overload(name, False)
        if not described.out:
            return entry
        call = entry_target(described, entry)
    return lambda *args: call(dict(zip(operator.names, args, strict=True)))
