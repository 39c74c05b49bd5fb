"""A call's values in one flat row, since autograd sees no tensor that is inside a list.

The row has the arguments and then the outputs. Each has one slot, but for a list of tensors, which
has one for each item.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ...common.description import Argument, Output

# A value's position in the row or, for a list, the place of each item.
Place = int | tuple["Place", ...]


class Places(NamedTuple):
    arguments: tuple[Place, ...]
    outputs: tuple[Place, ...]


def append_all(
    row: list[Any], declared: Iterable[Argument | Output], values: Iterable[Any]
) -> tuple[Place, ...]:
    """Add the values to the row, and give their places."""
    pairs = zip(declared, values, strict=True)
    return tuple(_append(row, value, each.type.startswith("Tensor")) for each, value in pairs)


def _append(row: list[Any], value: Any, holds_tensors: bool) -> Place:
    if holds_tensors and isinstance(value, (list, tuple)):
        return tuple(_append(row, each, True) for each in value)
    row.append(value)
    return len(row) - 1


def positions(place: Place) -> Iterator[int]:
    if isinstance(place, int):
        yield place
    else:
        for each in place:
            yield from positions(each)


def gather(place: Place, row: Any) -> Any:
    return row[place] if isinstance(place, int) else [gather(each, row) for each in place]


def scatter(place: Place, derivative: Sequence[Any] | Any, row: list[Any], what: str) -> None:
    """Put a derivative, which may be absent, in the slots of its value."""
    if isinstance(place, int):
        row[place] = derivative
    elif derivative is not None:
        if len(derivative) != len(place):
            given = len(derivative)
            raise ValueError(f"{what} has {len(place)} tensors, but its formula gives {given}")
        for each, part in zip(place, derivative, strict=True):
            scatter(each, part, row, what)
