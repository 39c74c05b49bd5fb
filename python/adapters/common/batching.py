"""Folds a batch of calls into one, where the schema says that the operator is `batchable`."""

from collections.abc import Iterator
from typing import Any

from .calls import leaves, map_leaves
from .description import Operator, Values


class Batched:
    """An array with a batch's examples along its first axis."""

    def __init__(self, array: Any) -> None:
        self.array = array


def is_batched(value: Any) -> bool:
    return any(isinstance(each, Batched) for each in leaves(value))


def takes_one_call(operator: Operator, values: Values) -> bool:
    """Whether only tensors with `...` are batched. Otherwise each example needs a call.

    So it does if it is to be `channels_last`, which is an order of one example's axes.
    """
    return operator.batchable and not any(
        each.leading is None and is_batched(values[each.name])
        if each.holds_tensors
        else each.type.startswith("MemoryFormat") and "channels_last" in str(values[each.name])
        for each in operator.arguments
    )


def fold(operator: Operator, values: Values, size: Any, xp: Any) -> Values:
    """The arguments of that call, as views. In each output the batch is at `leading[0]`."""
    ranks = [rank for _, rank in leading_ranks(operator, values)]

    def folded(value: Any, before: int, after: int) -> Any:
        array = value.array if isinstance(value, Batched) else xp.expand_dims(value, axis=0)
        # An example with too few axes would have the batch taken for one of them.
        if array.ndim <= before + after:
            raise ValueError(
                f"{operator.name}(): each example has shape {tuple(array.shape[1:])}, but needs "
                f"at least {before + after} dimensions"
            )
        while operator.broadcasts and array.ndim <= before + max(ranks) + after:
            array = xp.expand_dims(array, axis=1)
        if not (operator.broadcasts or isinstance(value, Batched)):
            array = xp.broadcast_to(array, (size, *array.shape[1:]))
        return xp.moveaxis(array, 0, before)

    return values | {
        each.name: map_leaves(lambda value, at=each.leading: folded(value, *at), values[each.name])  # type: ignore[misc]
        for each in operator.arguments
        if each.leading
    }


def leading_ranks(operator: Operator, values: Values) -> Iterator[tuple[Any, int]]:
    """Each tensor that has `...`, and how many axes of one example that stands for."""
    for argument in operator.arguments:
        for value in leaves(values[argument.name]) if argument.leading else ():
            rank = value.array.ndim - 1 if isinstance(value, Batched) else value.ndim
            yield value, rank - sum(argument.leading or ())
