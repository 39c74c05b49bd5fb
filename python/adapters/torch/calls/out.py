"""A generated `out=`, in a call that goes through PyTorch: the operator, and then a copy.

The compiler removes the copy where it can. A copy takes any layout, so an exported program also
holds an operator that judges `out`. Decomposing the program drops that, but keeps the assertions
that the copy casts nothing.
"""

from collections.abc import Sequence
from typing import Any

import torch

from ... import after_import
from ...common.calls import leaves, packed, unpacked
from ...common.description import Argument, Target, Values
from ...common.shapes import is_checked
from .. import private
from ..definitions.fake import judge_call
from ..definitions.operator import Operator, define_helper, find_op, helper_schema
from ..definitions.values import extension

_CHECK = "_check_out_of_"


def define_out_check(operator: Operator, part_count: int) -> None:
    """It takes every argument of the operator, and then the parts of `out`."""
    described = operator.described
    read = [each._replace(written=False) for each in described.arguments]
    arguments = [*read, *[Argument("out", "Tensor?")] * part_count]

    def check(*values: Any) -> None:
        _judge(described.full_name, values[:-part_count], values[-part_count:])

    schema = helper_schema(_CHECK + operator.key, arguments, ())
    define_helper(operator.handle, schema, check, check)


def copying_out(operator: Operator, call_plain: Target, parts: Sequence[str]) -> Target:
    """A contract's `out` overload has a judge. One from `autogen` takes any strides."""
    name, full_name, key = operator.name, operator.described.full_name, operator.key
    defaults = operator.defaults
    has_contract = is_checked(f"{full_name}_out" if "." in full_name else f"{full_name}.out")
    # A generator takes no part in any check, and cannot stand in a graph.
    judged = ["" if each in operator.generators else each for each in operator.names]

    def call(values: Values) -> Any:
        places = [values.pop(each) for each in parts]
        arguments = [{**defaults, **values}.get(each) for each in judged]
        is_symbolic = any(isinstance(x, torch.fx.Proxy) for x in leaves([*arguments, *places]))
        if has_contract and is_symbolic:
            find_op(_CHECK + key)(*arguments, *places)
        elif has_contract:
            _judge_traced(full_name, key, arguments, places)
        results = unpacked(call_plain(values), len(parts))
        pairs = _pairs(name, parts, places, results)
        for part, place, result in () if is_symbolic else pairs:
            _check(name, part, place, result, has_contract)
        for _, place, result in pairs:
            if is_symbolic or private.is_jit_tracing():
                _require_alike(place, result)
            elif private.is_tracing() and not private.is_in_torch_compile():
                private.assert_dtype(place)
                private.assert_dtype(result)
                if not private.is_exporting():
                    # This moves nothing, and needs equal shapes. `make_fx` keeps what is unused.
                    torch.stack([place[None][:0], result[None][:0]])
            place.copy_(result)
        return None if any(isinstance(each, list) for each in results) else packed(places)

    return call


def _pairs(name: str, parts: Sequence[str], places: Any, results: Any) -> list[tuple[Any, ...]]:
    """Each tensor of `out`, after the name of its part and before its result."""
    pairs = []
    for at, part in enumerate(parts):
        ours, theirs = list(leaves(places[at])), list(leaves(results[at]))
        if len(ours) != len(theirs):
            raise ValueError(f"{name}(): {part} has {len(ours)} tensors, expected {len(theirs)}")
        pairs += [(part, place, theirs[index]) for index, place in enumerate(ours)]
    return pairs


def _check(name: str, part: str, place: torch.Tensor, result: torch.Tensor, is_exact: bool) -> None:
    """A judge sees only a trace's example, so these also keep the trace from other sizes."""
    if torch.is_grad_enabled() and (place.requires_grad or result.requires_grad):
        raise RuntimeError(f"{name}(): out= cannot be used with a tensor that requires grad")
    if place.dtype != result.dtype:
        ours, theirs = (str(each.dtype).removeprefix("torch.") for each in (place, result))
        raise TypeError(f"{name}(): {part} has dtype {ours}, expected {theirs}")
    if place.shape != result.shape:
        shapes = f"{tuple(place.shape)}, expected {tuple(result.shape)}"
        raise ValueError(f"{name}(): {part} has shape {shapes}")
    if is_exact and not _has_layout_of(place, result):
        raise ValueError(f"{name}(): {part} must have the result's strides")


def _require_alike(place: torch.Tensor, result: torch.Tensor) -> None:
    """For tracers that drop assertions. They keep this empty write, which needs them alike."""
    nowhere = place.new_empty(0, dtype=torch.int64)
    place.expand_as(result).scatter_(0, nowhere, result)


def _has_layout_of(place: torch.Tensor, result: torch.Tensor) -> bool:
    if result.is_contiguous():
        return place.is_contiguous()
    axes = range(place.dim())
    return all(place.size(at) == 1 or place.stride(at) == result.stride(at) for at in axes)


def _judge_traced(full_name: str, key: str, arguments: list[Any], places: list[Any]) -> None:
    _judge(full_name, arguments, places)
    if private.is_exporting() and not private.is_in_transform():
        find_op(_CHECK + key)(*arguments, *places)


def _judge(full_name: str, arguments: Sequence[Any], places: Sequence[Any]) -> None:
    """Raise what the plain call would."""
    entry = extension._find_overload(full_name, True)
    given = {"arguments": arguments, "out": places}
    judge_call(lambda values: entry(*values["arguments"], packed(values["out"])), given)


# Dynamo runs this on its fake tensors without looking inside, and the compiler drops it.
after_import("torch._dynamo", lambda: torch.compiler.allow_in_graph(_judge_traced))
