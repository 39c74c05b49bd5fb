"""Works out where the runs of a shape begin and end.

Between two anchors, or the ends of a shape, one run takes up the axes that are left over. The
length of any other must be known already.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from ..model.contract import TensorSpec
from ..model.expression import Name, Role
from ..model.shape import Shape, run_of


def runs_given_by(spec: TensorSpec) -> list[Name]:
    """The runs that a tensor binds whichever of its shapes it has."""
    runs = (run for run in spec.shapes[0].runs if run.role is Role.RUN)
    return [run for run in runs if all(run in shape.runs for shape in spec.shapes)]


def is_divisible(spec: TensorSpec, known: Collection[Name]) -> bool:
    """Whether a tensor's axes can be shared out among its runs, given the lengths of `known`."""
    return all(
        sum(run.role is Role.RUN and run not in known for run in stretch) <= 1
        for shape in spec.shapes
        for stretch in _stretches(shape)
    )


def in_divisible_order(specs: Sequence[TensorSpec], absent: Collection[str]) -> list[TensorSpec]:
    """Schema order, but that each tensor waits for the runs that it needs, or is left out.

    Nothing is learnt from the arguments that may be `absent`.
    """
    ordered: list[TensorSpec] = []
    known: set[Name] = set()
    waiting = list(specs)
    while ready := next((each for each in waiting if is_divisible(each, known)), None):
        waiting.remove(ready)
        ordered.append(ready)
        known.update(() if ready.name in absent else runs_given_by(ready))
    return ordered


def _stretches(shape: Shape) -> Iterator[list[Name]]:
    edges = [0, *(position for position, _ in shape.anchors), len(shape.dimensions)]
    for start, end in pairwise(edges):
        yield list(filter(None, map(run_of, shape.dimensions[start:end])))
