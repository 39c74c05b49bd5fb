"""The operators that `torch.compile` calls where the registered one would not do.

PyTorch fixes a `float` argument, and compiles again for the next value. So a call in which one
varies goes to `_varying_<name>`, which takes a `Scalar`, and whose formulas see the symbol. Below
autograd that becomes `_compiled_<name>`, which reads the number from a tensor.

Inductor promises no alignment, and drops a `clone()` that only gave it. So `_compiled_<name>` also
stands in for an operator that demands one, and copies what is misaligned.
"""

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

import torch
from torch import Tensor

from ...common import description
from ...common.calls import leaves, map_leaves
from ...common.description import Argument, Layout, Values
from .. import private
from ..definitions.fake import guards
from ..definitions.layouts import conformed, run_on_copies
from ..definitions.operator import Operator, helper_schema
from ..definitions.registry import Registry
from .rewrites import Trace, add_rewrite

_CPU = torch.device("cpu")
_MOST_ARGUMENTS = 62
# The floats that vary, and the position of each among the call's. No schema has such names.
_NUMBERS, _POSITIONS = "the numbers", "their positions"
_CARRIED = Argument(_NUMBERS, "Tensor[]", [], on_host=True), Argument(_POSITIONS, "int[]", [])


def define_twins(registry: Registry, operator: Operator, define: Callable[..., Operator]) -> None:
    """`define` takes a description, a schema, a kernel and a fake kernel."""
    described = operator.described
    is_aligned = any(each.layout and each.layout.alignment > 1 for each in operator.tensors)
    if not (operator.floats or is_aligned) or len(operator.names) > _MOST_ARGUMENTS:
        return

    def twin(prefix: str, alike: description.Operator, kernel: Any, fake: Any) -> Operator:
        scalars = (a._replace(type=a.type.replace("float", "Scalar")) for a in alike.arguments)
        schema = helper_schema(prefix + operator.key, scalars, (r.type for r in operator.results))
        return define(alike, schema, kernel, partial(fake, operator))

    only_results = tuple(range(len(operator.written), len(described.outputs)))
    carrying = described._replace(
        arguments=described.arguments + _CARRIED, returns=only_results, out=()
    )
    compiled = twin("_compiled_", carrying, partial(_run_compiled, operator), _fake_compiled)

    def as_compiled(trace: Trace, values: Values) -> Any:
        if not private.is_in_torch_compile():
            return NotImplemented
        return trace.add_rewritten(compiled, _with_floats_in_tensors(operator, trace, values))

    if is_aligned:
        add_rewrite(operator, as_compiled)
    if operator.floats and not operator.is_overridden:
        varying = twin("_varying_", described, operator.direct, _fake_varying)
        add_rewrite(varying, as_compiled)
        registry.twins[described.full_name] = varying.call


def _fake_compiled(operator: Operator, *args: Any) -> Any:
    def moved(argument: Argument, tensor: Tensor) -> Tensor:
        is_aligned = argument.layout and argument.layout.alignment > 1
        return tensor.new_empty_strided(tensor.shape, tensor.stride()) if is_aligned else tensor

    values = operator.map_tensors(moved, operator.by_name(args, {}))
    return _fake_varying(operator, *values.values())


def _fake_varying(operator: Operator, *args: Any) -> Any:
    """Also fixes the floats, if a result's size may depend on them."""
    values = operator.by_name(args, {})
    fake = private.current_fake(operator.qualified_name)
    if fake is None:
        return operator.dispatch(values)
    positional, keywords = operator.spread(values)
    results = fake(*positional, **keywords)
    floats = list(filter(_has_example, leaves([values[name] for name in operator.floats])))
    sizes = [size for each in leaves(results) for size in each.shape]
    is_shared = guards().free_symbols(sizes) & guards().free_symbols(floats)
    for each in floats if is_shared or guards().free_unbacked_symbols(sizes) else ():
        guards().guard_scalar(each)
    return results


def _has_example(value: Any) -> bool:
    """A symbol with none came out of a tensor, and the compiler passes it on by itself."""
    return isinstance(value, torch.SymFloat) and value.node.hint is not None


def _with_floats_in_tensors(operator: Operator, trace: Trace, values: Values) -> Values:
    """Each is left as its example, for the fake kernel. PyTorch lets a factor of a tensor vary."""
    carried: Values = {_NUMBERS: [], _POSITIONS: []}

    def carry(position: int, value: Any) -> Any:
        if not _has_example(value):
            return value
        one = trace.add(torch.ops.aten.ones.default, [], dtype=torch.float64, device=_CPU)
        carried[_NUMBERS].append(trace.add(torch.ops.aten.mul.Tensor, one, value))
        carried[_POSITIONS].append(position)
        return float(value.node.hint)

    return _map_floats(operator, carry, values) | carried


def _run_compiled(operator: Operator, *args: Any) -> Any:
    *own, tensors, positions = args
    values = dict(zip(operator.names, own, strict=True))
    numbers = dict(zip(positions, map(Tensor.item, tensors), strict=True))
    return run_on_copies(
        operator, _map_floats(operator, numbers.get, values), operator.tensors, _aligned
    )


def _map_floats(operator: Operator, function: Callable[[int, Any], Any], values: Values) -> Values:
    position = count()
    return values | {
        name: map_leaves(lambda each: function(next(position), each), values[name])
        for name in operator.floats
    }


def _aligned(tensor: Tensor, layout: Layout | None) -> Tensor:
    is_misaligned = layout and tensor.data_ptr() % layout.alignment
    return conformed(tensor, layout) if is_misaligned else tensor
