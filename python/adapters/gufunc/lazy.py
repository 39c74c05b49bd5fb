"""Gives dask arrays for a call that has one. Only such a call imports this module."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import isnan
from typing import Any

import dask.array as da
import numpy as np

from ..common import symbols
from ..common.calls import entry_target, map_leaves, packed, unpacked
from ..common.description import Operator, Values
from ..common.outlines import Outline
from ..common.patterns import Unknown
from ..common.shapes import outline_results
from ..operators import OPERATORS
from . import arrays
from .axes import inverse
from .caller import Caller
from .operands import TensorArgument, broadcast, operands_of, with_operands


@dataclass(frozen=True)
class _OnBlocks:
    """What a worker runs on the blocks, which have their own axes last. It can be pickled.

    `given` has the call's other arguments, and an empty string in the place of each block.
    """

    full_name: str
    caller: Caller
    given: Values

    @property
    def __name__(self) -> str:
        """Dask names the tasks after it."""
        return self.full_name.partition(".")[0]

    def __call__(self, *blocks: Any) -> Any:
        return _run_on_blocks(self.full_name, self.caller, self.given, *blocks)

    def __reduce__(self) -> Any:
        """An inline package cannot be imported by name, so the pickle names none of its classes."""
        package = sys.modules[arrays.extension.__package__]
        run = getattr(package, "__portable__", lambda function: function)(_run_on_blocks)
        return partial, (run, self.full_name, tuple(self.caller), self.given)


def _run_on_blocks(full_name: str, caller: tuple[Any, ...], given: Values, *blocks: Any) -> Any:
    operator = OPERATORS[full_name]
    operands = [
        each.holding(_as_in_contract(block, each.argument.leading))
        for each, block in zip(operands_of(operator, given), blocks, strict=True)
    ]
    returned = Caller(*caller).call(with_operands(given, broadcast(operator, operands)))
    pairs = zip(operator.results, unpacked(returned, len(operator.results)), strict=True)
    return packed([_own_axes_last(x, each.leading) for each, x in pairs if x is not None])


def lazy_results(
    operator: Operator, caller: Caller, given: Values, operands: Sequence[TensorArgument]
) -> list[Any]:
    """The operands and the results have their axes where the contract does."""
    if operator.written or given.get("out") is not None:
        raise TypeError(f"{operator.name}(): a dask array is lazy, so nothing can be written")
    if operator.has_effect:
        raise TypeError(f"{operator.name}() is random or returns nothing, so it cannot be lazy")
    for each in operands:
        if arrays.is_lazy(each.array):
            _check_chunks(operator, each)
    outlines = _outlines(operator, with_operands(given, broadcast(operator, operands)))
    present = [(x, each) for x, each in zip(outlines, operator.results, strict=True) if x]
    inputs = [_own(each.array.shape, each.argument.leading) for each in operands]
    outputs = [_own(outline.sizes, each.leading) for outline, each in present]
    dtypes = [np.dtype(outline.dtype) for outline, _ in present]
    template = with_operands(given, [each.holding("") for each in operands])
    returned = da.apply_gufunc(  # type: ignore[no-untyped-call]
        _OnBlocks(operator.full_name, caller, template),
        f"{_signature(inputs)}->{_signature(outputs)}",
        *(_own_axes_last(each.array, each.argument.leading) for each in operands),
        output_dtypes=dtypes if len(dtypes) > 1 else dtypes[0],
        output_sizes={f"n{size}": size for sizes in outputs for size in sizes},
        # The own axes are whole, so this only lines up the operands' chunks along `...`.
        allow_rechunk=True,
    )
    results = iter(unpacked(returned, len(present)))
    return [
        outline and _as_in_contract(next(results), each.leading)
        for outline, each in zip(outlines, operator.results, strict=True)
    ]


def _check_chunks(operator: Operator, operand: TensorArgument) -> None:
    name, leading, array = operand.argument.name, operand.argument.leading, operand.array
    if any(isnan(size) for size in array.shape):
        raise ValueError(f"{operator.name}(): {name} has unknown sizes: call compute_chunk_sizes()")
    if any(count > 1 for count in _own(array.numblocks, leading)):
        axes = dict.fromkeys(_own(operand.order or range(array.ndim), leading), -1)
        raise ValueError(
            f"{operator.name}(): {name} has several chunks along an axis that the operator needs "
            f"whole: pass {name}.rechunk({axes})"
        )


def _outlines(operator: Operator, given: Values) -> list[Outline | None]:
    """Raises what the plain call on the whole arrays would."""
    values = {}
    for argument in operator.arguments:
        value = given.get(argument.name, argument.default)
        if argument.holds_tensors:
            value = map_leaves(lambda x: symbols.Operand(x.shape, arrays.dtype_name(x)), value)
        elif argument.name not in given and argument.type.startswith(("Layout", "MemoryFormat")):
            value = map_leaves(lambda name: getattr(arrays.extension, name), value)
        values[argument.name] = value
    entry = arrays.extension._find_overload(operator.entry or operator.full_name, True)
    call = entry_target(operator, entry)
    outlines = outline_results(operator.full_name, call, values, symbols.Symbols())
    sizes = [size for each in outlines or () if each for size in each.sizes]
    if not (outlines and any(outlines)) or any(isinstance(size, Unknown) for size in sizes):
        raise TypeError(f"{operator.name}(): a lazy call needs the contract to give every size")
    return outlines


def _signature(operands: Sequence[Sequence[int]]) -> str:
    """Each dimension is named after its size."""
    return ",".join(f"({','.join(f'n{size}' for size in sizes)})" for sizes in operands)


def _own(shape: Sequence[int], leading: tuple[int, int] | None) -> list[int]:
    """Of a number for each axis, those for the axes that are not `...`."""
    before, after = leading or (len(shape), 0)
    return [*shape[:before], *shape[len(shape) - after :]]


def _own_axes_last(array: Any, leading: tuple[int, int] | None) -> Any:
    return arrays.permuted(array, _order(array.ndim, leading))


def _as_in_contract(array: Any, leading: tuple[int, int] | None) -> Any:
    """Undoes `_own_axes_last`."""
    return arrays.permuted(array, inverse(_order(array.ndim, leading)))


def _order(ndim: int, leading: tuple[int, int] | None) -> list[int]:
    own = _own(range(ndim), leading)
    return [*(axis for axis in range(ndim) if axis not in own), *own]
