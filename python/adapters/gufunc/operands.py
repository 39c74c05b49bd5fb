"""The tensors of one call: as they were given, then as arrays, then with equal `...`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..common.description import Argument, Operator, Values
from . import arrays
from .numbers import as_array, dtype_for, numbers_in


class TensorArgument(NamedTuple):
    """A tensor argument, or the one at `item` in a list of them.

    If `axes` has moved it, `order` has the caller's number for each of its axes.
    """

    argument: Argument
    item: int | None
    array: Any
    order: Sequence[int] = ()

    @property
    def batch_shape(self) -> tuple[Any, ...] | None:
        """What `...` stands for. It is None if there is no `...`, or too few axes."""
        if self.argument.leading is None or self.array.ndim < sum(self.argument.leading):
            return None
        before, after = self.argument.leading
        return tuple(self.array.shape[before : self.array.ndim - after])

    def holding(self, array: Any) -> "TensorArgument":
        return TensorArgument(self.argument, self.item, array, self.order)


def operands_of(operator: Operator, given: Values) -> list[TensorArgument]:
    found = []
    for argument in [each for each in operator.arguments if each.holds_tensors]:
        value = given.get(argument.name)
        if "[]" in argument.type and isinstance(value, (list, tuple)):
            found += [TensorArgument(argument, at, each) for at, each in enumerate(value)]
        else:
            found.append(TensorArgument(argument, None, value))
    return [each for each in found if each.array is not None]


def with_operands(given: Values, operands: Sequence[TensorArgument]) -> Values:
    values = dict(given)
    for argument, item, array, _ in operands:
        if item is None:
            values[argument.name] = array
        else:
            items = values[argument.name]
            values[argument.name] = [*items[:item], array, *items[item + 1 :]]
    return values


def as_arrays(
    operator: Operator, operands: Sequence[TensorArgument]
) -> list[TensorArgument] | None:
    """Numbers take the dtype of an array that has their variable. None if one is neither."""
    assert operator.gufunc
    real = [each for each in operands if arrays.is_array(each.array)]
    models = [each.array for each in real if not each.argument.on_host]
    model, numbers = models[0] if models else None, {}
    for at, each in enumerate(operands):
        is_data = arrays.is_data(each.array) and not each.argument.written
        if is_data and (found := numbers_in(each.array, model)):
            numbers[at] = found
    if len(real) + len(numbers) < len(operands):
        return None
    dtypes, converted = operator.gufunc.dtypes, list(operands)
    for at, own in numbers.items():
        argument = operands[at].argument
        variable, allowed = dtypes[argument.name]
        bound = [arrays.dtype_name(x.array) for x in real if dtypes[x.argument.name][0] == variable]
        alike = [x for i, x in numbers.items() if dtypes[operands[i].argument.name][0] == variable]
        dtype = dtype_for([own] if bound else alike, bound[:1] or allowed)
        converted[at] = operands[at].holding(as_array(own, dtype, model, argument.on_host))
    return converted


def _common_shape(operator: Operator, operands: Sequence[TensorArgument]) -> tuple[Any, ...]:
    """What the `...` of them all broadcast to."""
    sizes: list[Any] = []
    shapes = [(x.argument.name, x.batch_shape) for x in operands if x.batch_shape is not None]
    for _, shape in shapes:
        sizes = [*[1] * (len(shape) - len(sizes)), *sizes]
        for axis in range(-len(shape), 0):
            if sizes[axis] == 1:
                sizes[axis] = shape[axis]
            elif shape[axis] != 1 and shape[axis] != sizes[axis]:
                listed = " and ".join(f"{each} in {name}" for name, each in shapes)
                fault = f"operands could not be broadcast together: '...' is {listed}"
                raise ValueError(f"{operator.name}(): {fault}")
    return tuple(sizes)


def broadcast(operator: Operator, operands: Sequence[TensorArgument]) -> list[TensorArgument]:
    """An elementwise operator does this itself."""
    if operator.broadcasts or len([each for each in operands if each.argument.leading]) < 2:
        return list(operands)
    whole = _common_shape(operator, operands)
    return [_widened(operator, each, whole) for each in operands]


def _widened(operator: Operator, operand: TensorArgument, whole: tuple[Any, ...]) -> TensorArgument:
    argument, array = operand.argument, operand.array
    own = operand.batch_shape
    if argument.leading is None or own is None or (len(own) == len(whole) and own == whole):
        return operand
    if argument.written:
        raise ValueError(
            f"{operator.name}(): {argument.name} is written, so its '...' cannot be broadcast "
            f"from {own} to {whole}"
        )
    before = argument.leading[0]
    shape = (*array.shape[:before], *whole, *array.shape[before + len(own) :])
    return operand.holding(
        arrays.expanded(array, shape, range(before, before + len(whole) - len(own)))
    )
