"""The kernels for `torch.vmap`: one call if the operator is batchable, else one per example."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import torch
from torch import Tensor

from ...common.batching import Batched, fold, is_batched, takes_one_call
from ...common.calls import leaves, map_leaves, packed, unpacked
from ...common.description import Argument, Values
from .. import private
from ..autograd import arrays
from ..definitions.examples import displaced_arguments, judge_as_given
from ..definitions.generators import rewound
from ..definitions.layouts import conformed, run_on_copies
from ..definitions.operator import Operator
from .autocast import pending_device, run_autocast


def run_batched(operator: Operator, /, *args: Any, **kwargs: Any) -> Any:
    transform = private.current_transform()
    level, size = transform.level(), transform.batch_size()
    values = operator.by_name(args, kwargs)
    # PyTorch would cast later, but it is the cast example that has to meet the contract.
    if device := pending_device(operator, values):
        return run_autocast(operator, device, *args, **kwargs)
    with private.without_key("FuncTorchBatched"):
        parts = operator.map_tensors(lambda _, tensor: _unwrapped(tensor, level), values)
        if not any(is_batched(parts[each.name]) for each in operator.tensors):
            return operator.dispatch(values)
        _check_writes(operator, parts)
        judge_as_given(operator, values)
        repeats_draws = operator.described.is_random and transform.randomness() == "same"
        if takes_one_call(operator.described, parts) and not repeats_draws:
            results = _run(
                operator, fold(operator.described, parts, size, arrays), operator.tensors
            )
            axes = [each.leading[0] if each.leading else 0 for each in operator.results]
        else:
            displaced = displaced_arguments(operator, values)
            if operator.written:
                # One example's write must not reach what a later one reads.
                parts = operator.map_tensors(_copied, parts, operator.read)
                displaced = operator.tensors
            results = _run_each(operator, parts, size, displaced, repeats_draws)
            axes = [0] * len(operator.results)
    return packed([_wrapped(each, axis, level) for each, axis in zip(results, axes, strict=True)])


def run_random(operator: Operator, /, *args: Any, **kwargs: Any) -> Any:
    """Gets every call of a random operator under vmap, even one with no batched argument."""
    transform = private.current_transform()
    values = operator.by_name(args, kwargs)
    tensors = operator.tensors_in(values)
    varies = any(private.unwrap_batched(each, transform.level())[1] is not None for each in tensors)
    if transform.randomness() == "error":
        raise RuntimeError(
            f"{operator.name}() is random, so vmap needs randomness='different' or 'same'"
        )
    with private.without_key("FuncTorchVmapMode"):
        if varies or transform.randomness() == "same":
            return operator.dispatch(values)
        _check_writes(operator, values)
        results = _run_each(operator, values, transform.batch_size(), (), repeats_draws=False)
    return packed([_wrapped(each, 0, transform.level()) for each in results])


def _wrapped(result: Any, axis: int, level: int) -> Any:
    return map_leaves(lambda tensor: private.wrap_batched(tensor, axis, level), result)


def _unwrapped(tensor: Tensor, level: int) -> Tensor | Batched:
    inner, axis = private.unwrap_batched(tensor, level)
    return tensor if axis is None else Batched(inner.movedim(axis, 0))


def _copied(_: Argument, value: Any) -> Any:
    return Batched(value.array.clone()) if isinstance(value, Batched) else value.clone()


def _check_writes(operator: Operator, parts: Values) -> None:
    for name in operator.written:
        if not all(map(_has_own_examples, leaves(parts[name]))):
            raise RuntimeError(
                f"{operator.name}(): under vmap every example would write to the same '{name}': "
                "map over that argument too"
            )


def _has_own_examples(value: Any) -> bool:
    if not isinstance(value, Batched):
        return False
    array = value.array
    return bool(array.stride(0) != 0 or array.size(0) < 2 or array.numel() == 0)


def _run(operator: Operator, values: Values, laid_out: Sequence[Argument]) -> Sequence[Any]:
    """An example has been judged, so what the batch does to those layouts is ours to undo."""
    return unpacked(run_on_copies(operator, values, laid_out, conformed), len(operator.results))


def _run_each(
    operator: Operator, parts: Values, size: int, displaced: Sequence[Argument], repeats_draws: bool
) -> list[Any]:
    if size == 0:
        return _no_results(operator, parts, operator.map_tensors(_meta_example, parts))
    runs = []
    for index in range(size):
        values = operator.map_tensors(partial(_example, index), parts)
        is_repeated = repeats_draws and index < size - 1
        with _drawing_again(operator, values) if is_repeated else nullcontext():
            runs.append(_run(operator, values, displaced))
    return [_stacked(operator, each) for each in zip(*runs, strict=True)]


def _example(index: int, _: Argument, value: Any) -> Any:
    return value.array[index] if isinstance(value, Batched) else value


def _meta_example(_: Argument, value: Any) -> Tensor:
    if isinstance(value, Batched):
        return torch.empty(value.array.shape[1:], dtype=value.array.dtype, device="meta")
    return torch.empty_like(value, device="meta")


def _no_results(operator: Operator, parts: Values, example: Values) -> list[Any]:
    batch = next(each.array for each in operator.tensors_in(parts) if isinstance(each, Batched))
    return [
        map_leaves(lambda one: batch.new_empty((0, *one.shape), dtype=one.dtype), result)
        for result in _run(operator, example, operator.tensors)
    ]


def _stacked(operator: Operator, results: Sequence[Any]) -> Any:
    first = results[0]
    if isinstance(first, list) and all(len(each) == len(first) for each in results):
        return [_stacked(operator, each) for each in zip(*results, strict=True)]
    if all(each is None for each in results):
        return None
    if not all(isinstance(each, Tensor) and each.shape == first.shape for each in results):
        raise RuntimeError(f"{operator.name}(): vmap needs results of one shape for all examples")
    return torch.stack(list(results))


def _drawing_again(operator: Operator, values: Values) -> AbstractContextManager[None]:
    if not operator.generators:
        raise RuntimeError(
            f"{operator.name}() cannot repeat its draws for randomness='same': give it a "
            "`Generator? generator=None` argument, and draw from that"
        )
    return rewound([values[name] for name in operator.generators])
