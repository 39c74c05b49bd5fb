"""Makes a derivative that has no formula an error when it is taken, and not before.

A result whose gradient no formula uses is a constant to its caller. A formula that varies with one
gets it less a zero, which is tied to the call's inputs and raises when it is differentiated.
"""

from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from functools import partial, reduce
from typing import Any

import torch
from torch import Tensor

from ...common import description
from ...common.calls import leaves, map_leaves, packed, unpacked
from ...common.description import Argument, Formula, Output, Target, Values
from ...common.formulas import constant_arguments, unexplained_error, unexplained_results
from .. import private
from ..definitions.operator import Operator, define_helper, find_op, helper_schema
from ..definitions.registry import Registry
from ..definitions.values import is_inexact, own_name

# Where a formula finds what `tie_to` gave for its call. No name in a schema has a space.
TIE = "the tie"
_RAISE, _ZERO = own_name("raise_for"), own_name("zero_for")


def refuse(gradient: Tensor, message: str) -> Tensor:
    """A compiler traces backward passes that may never run, so it gets a number that will raise."""
    if not private.is_compiling():
        raise NotImplementedError(message)
    never: Tensor = find_op(_RAISE)(gradient.detach(), message)
    return never


def define_refusals(handle: torch.library.Library, define: Callable[..., Operator]) -> None:
    def raise_now(gradient: Tensor, message: str) -> Tensor:
        raise NotImplementedError(message)

    def tangent(v: Values, xp: Any, ops: Any) -> Tensor:
        if not v["has_tangent"]:
            raise NotImplementedError(v["message"])
        return torch.zeros_like(v["tie_t"])

    def gradient(v: Values, xp: Any, ops: Any) -> Tensor:
        return refuse(v["grad"], v["message"]).expand_as(v["grad"])

    schema = f"{_RAISE}(Tensor gradient, str message) -> Tensor"
    define_helper(handle, schema, raise_now, lambda gradient, _: gradient.new_empty(()))
    zero = description.Operator(
        _ZERO,
        (
            Argument("tie", "Tensor", leading=(0, 0)),
            Argument("message", "str"),
            Argument("has_tangent", "bool"),
        ),
        outputs=(Output("result", leading=(0, 0)),),
        returns=(0,),
        gradients=(Formula(("tie",), gradient, ("grad",), ("message",)),),
        tangents=(Formula(("result",), tangent, ("tie_t",), ("message", "has_tangent")),),
        batchable=True,
    )

    def zeros(tie: Tensor, *_: Any) -> Tensor:
        return torch.zeros_like(tie)

    define(zero, helper_schema(_ZERO, zero.arguments, ["Tensor"]), zeros, zeros)


def tie_to(operator: Operator, values: Values) -> Tensor:
    """A zero that depends on the call's inputs at every level, and keeps none of them alive."""
    constants = constant_arguments(operator.described)
    inputs = leaves([values.get(a.name) for a in operator.tensors if a.name not in constants])
    with torch.enable_grad(), private.set_forward_grad_enabled(True):
        empties = (each.expand(0, *each.shape).real for each in inputs if is_inexact(each))
        zeros = [each.sum(dtype=torch.float32) for each in empties] or [torch.zeros(())]
        tie: Tensor = reduce(torch.add, zeros)
    return tie


def guarded(registry: Registry, operator: Operator, formulas: Iterable[Formula]) -> list[Formula]:
    """The same formulas, of which those that need it now save `TIE`."""
    return [_guarded(registry, operator, each) for each in formulas]


def _guarded(registry: Registry, operator: Operator, formula: Formula) -> Formula:
    by_callee: dict[str, list[str]] = {}
    for callee, name in formula.varies_with:
        owner = registry.operators.get(callee) if callee else operator
        # One with no formula at all refuses the derivative itself.
        has_formula = owner and any(each.evaluate for each in owner.described.gradients)
        if owner and (has_formula or not callee) and name in unexplained_results(owner.described):
            by_callee.setdefault(callee, []).append(name)
    if not (by_callee and (evaluate := formula.evaluate)):
        return formula
    saved = by_callee.pop("", [])

    def evaluate_guarded(values: Values, xp: Any, ops: Any) -> Any:
        if torch.is_grad_enabled() or private.is_in_forward_mode() or private.is_in_transform():
            values = values | {k: _tied(operator, k, values[k], values[TIE]) for k in saved}
            ops = ChainMap(
                {k: partial(_call, registry.operators[k], ops, v) for k, v in by_callee.items()},
                ops,
            )
        return evaluate(values, xp, ops)

    saves = (*formula.saves, TIE) if saved else formula.saves
    return formula._replace(evaluate=evaluate_guarded, saves=saves)


def _call(callee: Operator, ops: Mapping[str, Target], names: list[str], given: Values) -> Any:
    described = callee.described
    returned = list(unpacked(ops[described.full_name](given), len(described.returns)))
    for at, output in enumerate(described.outputs[each] for each in described.returns):
        if output.name in names:
            returned[at] = _tied(callee, output.name, returned[at], tie_to(callee, given))
    return packed(returned)


def _tied(operator: Operator, name: str, result: Any, tie: Tensor) -> Any:
    described = operator.described
    has_tangent = any(name in each.targets for each in described.tangents)

    def less_zero(tensor: Tensor) -> Tensor:
        # PyTorch has no arithmetic in the floats of one byte, which are as good as integers here.
        if not is_inexact(tensor) or tensor.element_size() == 1:
            return tensor
        zero: Tensor = find_op(_ZERO)(tie, str(unexplained_error(described, name)), has_tangent)
        return tensor - zero.to(tensor)

    return map_leaves(less_zero, result)
