"""An operator's contract, applied to tensors whose sizes may be symbolic."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from types import EllipsisType
from typing import Any, NamedTuple

import torch

# Arguments, dimensions, dtype variables and results by name. The leading sizes are under "...".
Values = dict[str, Any]

_SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)


class Expression(NamedTuple):
    text: str
    names: Sequence[str]
    evaluate: Callable[[Values], Any]

    def concrete(self, values: Values) -> Any:
        """The value, or None if it rests on something absent or symbolic."""
        known = (values.get(name) for name in self.names)
        if any(value is None or isinstance(value, _SYMBOLIC) for value in known):
            return None
        return self.evaluate(values)


# A size, `...`, the name of an `int[]` argument to unpack, or None for any size.
Dimension = Expression | EllipsisType | str | None


class Shape(NamedTuple):
    text: str
    dtype: torch.dtype | str
    dimensions: Sequence[Dimension]

    def spelt_out(self, values: Values) -> list[Expression | EllipsisType | int | None]:
        sizes: list[Expression | EllipsisType | int | None] = []
        for each in self.dimensions:
            sizes += (values[each] or ()) if isinstance(each, str) else [each]
        return sizes

    def has_rank(self, rank: int, values: Values) -> bool:
        sizes = self.spelt_out(values)
        return rank >= len(sizes) - 1 if ... in sizes else rank == len(sizes)


class Binding(NamedTuple):
    """For each shape of `tensor`, how `name` follows from that tensor's sizes, if it does."""

    name: str
    tensor: str
    solutions: Sequence[Callable[[torch.Size, Values], Any] | None]


@dataclass(frozen=True)
class Contract:
    """Only concrete values are checked here.

    Checking a symbolic one would add a guard, and the kernel checks it at run time anyway.
    """

    dtypes: Sequence[Sequence[Mapping[str, torch.dtype]]] = ()
    arguments: Mapping[str, Sequence[Shape]] = field(default_factory=dict)
    bindings: Sequence[Binding] = ()
    requires: Sequence[Expression] = ()
    results: Mapping[str, Shape] = field(default_factory=dict)
    # The arguments and results that are marked `cpu`.
    on_host: Sequence[str] = ()
    # With `elementwise`, the leading sizes broadcast.
    broadcasts: bool = False

    def bind(self, operator: str, arguments: Values) -> Values:
        """The arguments, and the value of every name that they settle."""
        values = dict(arguments)
        chosen = {
            name: self._choose(operator, name, values)
            for name in self.arguments
            if values[name] is not None
        }
        for binding in self.bindings:
            solve = binding.tensor in chosen and binding.solutions[chosen[binding.tensor]]
            if solve and binding.name not in values:
                # Its scale or offset may rest on an optional argument that is absent.
                with suppress(KeyError, TypeError):
                    values[binding.name] = solve(values[binding.tensor].shape, values)
        for name, index in chosen.items():
            self._match(operator, name, self.arguments[name][index], values)
        self._settle_dtypes(operator, values)
        for requirement in self.requires:
            holds = requirement.concrete(values)
            if holds is not None and not holds:
                raise ValueError(f"{operator}(): requires {requirement.text}")
        return values

    def allocate(self, result: str, values: Values, device: torch.device) -> torch.Tensor:
        shape = self.results[result]
        sizes: list[Any] = []
        for size in shape.spelt_out(values):
            if size is None:
                sizes.append(torch.library.get_ctx().new_dynamic_size())
            elif size is ...:
                sizes += values["..."]
            else:
                sizes.append(size.evaluate(values) if isinstance(size, Expression) else size)
        dtype = values[shape.dtype] if isinstance(shape.dtype, str) else shape.dtype
        if dtype is None:
            present = (values[name] for name in self.arguments if values[name] is not None)
            dtype = next((tensor.dtype for tensor in present), torch.float32)
        return torch.empty(sizes, dtype=dtype, device="cpu" if result in self.on_host else device)

    def _choose(self, operator: str, name: str, values: Values) -> int:
        """The first of an argument's shapes that has its rank, preferring one with its dtype."""
        tensor, shapes = values[name], self.arguments[name]
        ranked = [i for i, shape in enumerate(shapes) if shape.has_rank(tensor.dim(), values)]
        if not ranked:
            raise ValueError(_mismatch(operator, name, tensor, shapes))
        return next((i for i in ranked if shapes[i].dtype == tensor.dtype), ranked[0])

    def _match(self, operator: str, name: str, shape: Shape, values: Values) -> None:
        tensor, dtype = values[name], shape.dtype
        if isinstance(dtype, str):
            values[dtype] = values.get(dtype) or tensor.dtype
            dtype = values[dtype]
        if tensor.dtype != dtype:
            raise TypeError(f"{operator}(): {name} has dtype {tensor.dtype}, expected {dtype}")

        expected: list[Any] = [
            size.concrete(values) if isinstance(size, Expression) else size
            for size in shape.spelt_out(values)
        ]
        at = next((i for i, size in enumerate(expected) if size is ...), None)
        if at is not None:
            leading: Any = tensor.shape[at : tensor.dim() - (len(expected) - at - 1)]
            if self.broadcasts:
                values["..."] = torch.broadcast_shapes(values.get("...", ()), leading)
                return
            values.setdefault("...", leading)
            expected[at : at + 1] = values["..."]
        if len(expected) != tensor.dim() or any(map(_differ, tensor.shape, expected)):
            raise ValueError(_mismatch(operator, name, tensor, [shape]))

    def _settle_dtypes(self, operator: str, values: Values) -> None:
        for group in self.dtypes:
            given = {name: values[name] for name in group[0] if name in values}
            combination = next((each for each in group if given.items() <= each.items()), None)
            if combination is None:
                raise TypeError(f"{operator}(): has no kernel for {given}; it has {list(group)}")
            values.update(combination)


def solve(size: Any, scale: Any, offset: Any) -> Any:
    """The `n` for which `size == scale * n + offset`."""
    return 0 if isinstance(scale, int) and scale == 0 else (size - offset) // scale


def ceil_div(a: Any, b: Any) -> Any:
    return -(-a // b)


def _differ(a: object, b: object) -> bool:
    return isinstance(a, int) and isinstance(b, int) and a != b


def _mismatch(operator: str, name: str, tensor: torch.Tensor, shapes: Sequence[Shape]) -> str:
    expected = " | ".join(shape.text for shape in shapes)
    return f"{operator}(): {name} has shape {tuple(tensor.shape)}, expected {expected}"
