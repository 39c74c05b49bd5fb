"""The shapes in a generated rule, and how a tensor's axes are shared out among their parts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .names import Expression, Names


class Unknown(NamedTuple):
    """A size that depends on the data, and its bound if it has one."""

    limit: Any = None


# A size, a run's name, `?`, or None for any size.
Dimension = Expression | str | Unknown | None


class ShapePattern(NamedTuple):
    """`dtype` is a variable, a dtype, or None for any. `anchors` has what follows each `@`."""

    dtype: str | None
    dimensions: Sequence[Dimension]
    text: str
    anchors: Mapping[int, str] = {}

    def parts(self, rank: int, v: Names) -> Iterator[tuple[Dimension, slice] | None]:
        """Each dimension with its axes, or None once the rank is seen not to fit.

        The caller binds a run that has no sizes before it takes the next part.
        """
        axis = 0
        for position, dimension in enumerate(self.dimensions):
            end = axis + 1
            if isinstance(dimension, str):
                sizes = v.get(dimension)
                end = self._end_of(position, rank, v) if sizes is None else axis + len(sizes)
            is_anchored = position not in self.anchors or self._anchor(position, rank, v) == axis
            yield (dimension, slice(axis, end)) if is_anchored and axis <= end <= rank else None
            axis = end
        if axis != rank:
            yield None

    def _anchor(self, position: int, rank: int, v: Names) -> int:
        axis: int = v.symbols.fix(v[self.anchors[position]])
        return axis % rank if -rank <= axis < rank else -1

    def _end_of(self, run: int, rank: int, v: Names) -> int:
        taken = 0
        for position, dimension in list(enumerate(self.dimensions))[run + 1 :]:
            if position in self.anchors:
                return self._anchor(position, rank, v) - taken
            taken += len(v[dimension]) if isinstance(dimension, str) else 1
        return rank - taken
