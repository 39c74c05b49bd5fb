"""Has the compiler make each call of a random or result-less operator once, and in its turn."""

from functools import partial
from typing import Any

import torch

from ...common.calls import leaves, map_leaves, packed, unpacked
from ...common.description import Values
from .. import private
from ..definitions.operator import Operator, define_helper
from .rewrites import Trace, add_rewrite

_COPY = torch.ops.aten.copy_.default


def register_effect(operator: Operator) -> None:
    fence = _define_copy(operator, "fence") if operator.written else None
    saved = _define_copy(operator, "saved") if operator.described.outputs else None
    torch.fx.node.has_side_effect(fence or operator.op)
    private.register_effect(fence or operator.op)

    def rewrite(trace: Trace, values: Values) -> Any:
        # PyTorch orders no operator that writes, so one goes between two copies that it does order.
        written = list(leaves([values[name] for name in operator.written]))
        for tensor in written:
            trace.add(_COPY, tensor, trace.add(fence, tensor))
        output = trace.add_as_it_is(operator, values)
        for tensor in written:
            trace.add(fence, tensor)
        if private.memory_budget() == 1 or private.is_exporting():
            return output
        # To meet a budget it would draw again. It cannot be told to save the outputs, but a copy.
        for tensor in written:
            trace.add(_COPY, tensor, trace.add(saved, tensor))
        results = unpacked(output, len(operator.results))
        return packed([map_leaves(partial(trace.add, saved), each) for each in results])

    if saved:
        add_rewrite(operator, rewrite)


def _define_copy(operator: Operator, purpose: str) -> Any:
    """One that the compiler cannot see through."""
    schema = f"_{purpose}_{operator.key.replace('.', '_')}(Tensor x) -> Tensor"
    return define_helper(operator.handle, schema, torch.clone, torch.empty_like)
