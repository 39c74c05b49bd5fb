"""Has the compiler trace other operators in place of a call, once autograd has recorded it."""

from collections.abc import Callable
from typing import Any

import torch

from ...common.description import Values
from .. import private
from ..definitions.operator import Operator


class Trace:
    """The graph that is being made free of writes."""

    def __init__(self, mode: Any, types: Any) -> None:
        self._mode, self._types = mode, types

    def add(self, op: Any, /, *args: Any, **kwargs: Any) -> Any:
        return self._mode.__torch_dispatch__(op, self._types, args, kwargs)

    def add_as_it_is(self, operator: Operator, values: Values) -> Any:
        args, kwargs = operator.spread(values)
        return self.add(operator.op, *args, **kwargs)

    def add_rewritten(self, operator: Operator, values: Values) -> Any:
        for rewrite in reversed(operator.rewrites):
            if (output := rewrite(self, values)) is not NotImplemented:
                return output
        return self.add_as_it_is(operator, values)


def add_rewrite(operator: Operator, rewrite: Callable[[Trace, Values], Any]) -> None:
    """It gives the call's output, or NotImplemented to leave the call to those added earlier."""

    def rule(mode: Any, op: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return Trace(mode, types).add_rewritten(operator, operator.by_name(args, kwargs or {}))

    # PyTorch takes only one such rule for an operator.
    if not operator.rewrites:
        mode = private.FunctionalMode
        torch.library.register_torch_dispatch(operator.op, mode, rule, lib=operator.handle)
    operator.rewrites.append(rewrite)
