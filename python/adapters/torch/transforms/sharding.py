"""Runs an operator on the local parts of DTensors.

A batchable one keeps them sharded along `...`. Along any other axis, each rank needs the whole.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch.distributed.tensor import DTensor, Partial, Placement, Replicate, Shard

from ...common.calls import leaves, map_leaves, packed, unpacked
from ...common.description import Argument, Values
from ..autograd.kernel import AutogradKernel
from ..definitions.examples import judge_as_given
from ..definitions.layouts import conformed
from ..definitions.operator import Operator

Leading = tuple[int, int] | None


def register_rule(operator: Operator, autograd: AutogradKernel) -> None:
    def rule(cls: Any, op: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return run_locally(operator, operator.by_name(args, kwargs or {}))

    torch.library.register_torch_dispatch(operator.op, DTensor, rule, lib=operator.handle)
    # Recording the call on local parts is what keeps the gradients sharded.
    if not operator.written:
        autograd.unwrappers[DTensor] = partial(run_locally, operator)


def run_locally(operator: Operator, values: Values) -> Any:
    tensors = _tensors(operator, values)
    mesh = next(tensor.device_mesh for _, tensor in tensors if isinstance(tensor, DTensor))
    for argument, tensor in tensors:
        is_plain = not isinstance(tensor, DTensor)
        if not argument.on_host if is_plain else tensor.device_mesh != mesh:
            raise RuntimeError(
                f"{operator.name}(): argument '{argument.name}' must be a DTensor on {mesh}, as "
                "the others are"
            )
    judge_as_given(operator, values)
    tensors = [each for each in tensors if isinstance(each[1], DTensor)]
    split = [_choose_axis(operator, tensors, along) for along in range(mesh.ndim)]
    written: list[tuple[DTensor, torch.Tensor, list[Placement]]] = []

    def local(argument: Argument, tensor: Any) -> Any:
        if not isinstance(tensor, DTensor):
            return tensor
        placements = _placements(tensor.shape, argument.leading, split)
        # What every rank has whole gets a part of its gradient from each rank's part of the work.
        of_gradient = [
            Partial() if axis and each.is_replicate() else each
            for axis, each in zip(split, placements, strict=True)
        ]
        part = tensor.redistribute(mesh, placements).to_local(grad_placements=of_gradient)
        part = conformed(part.wait() if hasattr(part, "wait") else part, argument.layout)
        if argument.written:
            written.append((tensor, part, placements))
        return part

    def whole(part: torch.Tensor, leading: Leading) -> DTensor:
        shape = list(part.shape)
        for from_end, size in filter(None, split):
            shape[from_end - (leading or (0, 0))[1]] = size
        return _joined(part, mesh, _placements(shape, leading, split), shape)

    parts = operator.map_tensors(local, values)
    results = unpacked(operator.dispatch(parts), len(operator.results))
    for tensor, part, placements in written:
        new = _joined(part, mesh, placements, tensor.shape).redistribute(mesh, tensor.placements)
        tensor.to_local().copy_(new.to_local())
    return packed(
        [
            map_leaves(partial(whole, leading=output.leading), result)
            for output, result in zip(operator.results, results, strict=True)
        ]
    )


def _tensors(operator: Operator, values: Values) -> list[tuple[Argument, Any]]:
    return [(each, tensor) for each in operator.tensors for tensor in leaves(values[each.name])]


def _choose_axis(
    operator: Operator, tensors: Sequence[tuple[Argument, DTensor]], along: int
) -> tuple[int, int] | None:
    """The axis of `...` to split along one of the mesh's, counted from its end, and its size."""
    if operator.described.is_random:
        raise NotImplementedError(
            f"{operator.name}() draws random numbers, which ranks would not agree on: call it on "
            "to_local() or full_tensor()"
        )
    for argument, tensor in sorted(tensors, key=lambda each: not each[0].written):
        placement = tensor.placements[along]
        if argument.leading and type(placement) is Shard and tensor.shape[placement.dim] != 1:
            before, after = argument.leading
            if before <= placement.dim < tensor.ndim - after:
                return placement.dim - tensor.ndim + after, tensor.shape[placement.dim]
    return None


def _placements(
    shape: Sequence[int], leading: Leading, split: Sequence[tuple[int, int] | None]
) -> list[Placement]:
    def placement(choice: tuple[int, int] | None) -> Placement:
        if not (choice and leading):
            return Replicate()
        axis = len(shape) - leading[1] + choice[0]
        is_broadcast = axis < leading[0] or shape[axis] == 1
        return Replicate() if is_broadcast else Shard(axis)

    return [placement(each) for each in split]


def _joined(part: torch.Tensor, mesh: Any, placements: Any, shape: Sequence[int]) -> DTensor:
    like = torch.empty(shape, device="meta")
    return DTensor.from_local(
        part.contiguous(), mesh, placements, run_check=False, shape=like.shape, stride=like.stride()
    )
