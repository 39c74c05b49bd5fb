"""The operators as formulas call them, on tensors of any layout that autograd may go on to use."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import torch

from ..common.calls import entry_target, map_leaves
from ..common.description import Argument, Layout, Target
from . import source
from .layouts import conformed
from .operator import Operator
from .schemas import SCHEMAS
from .values import extension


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
    """For `f(Tensor x, float by=2.0)`: `entry(given['x'].contiguous(), given.get('by', d1))`."""
    scope: dict[str, Any] = {"entry": _entry(operator)}
    values = []
    for at, argument in enumerate(operator.described.arguments):
        scope[f"d{at}"] = operator.defaults[argument.name]
        value = f"given.get({argument.name!r}, d{at})"
        if argument.type == "Tensor" and argument.layout == Layout() and not argument.written:
            value = f"given[{argument.name!r}].contiguous()"
        elif argument.layout or argument.written:
            scope[f"fit{at}"] = partial(map_leaves, partial(_fitted, argument))
            value = f"fit{at}({value})"
        values.append(value)
    return source.function("callee", ["given"], [f"return entry{source.listed(values)}"], scope)


def _fitted(argument: Argument, tensor: torch.Tensor) -> torch.Tensor:
    fitted = conformed(tensor, argument.layout)
    return tensor.clone() if argument.written and fitted is tensor else fitted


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
