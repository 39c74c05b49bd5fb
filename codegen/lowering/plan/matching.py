"""Orders the matches of a contract so that every name is bound before it is relied on."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import reduce

from ...schema.contracts.runs import in_divisible_order, is_divisible
from ...schema.model.contract import Binding, Contract, Solution, TensorSpec
from ...schema.model.expression import Binary, Constant, Expression, Name, Role, Unary, names_in
from ...schema.model.shape import Size
from ...schema.model.signature import Signature
from .model import Bind, Broadcast, Choose, Match, Matching


def broadcasts(contract: Contract, signature: Signature) -> Iterator[Matching]:
    """An output is never broadcast, so it must have the shape that the inputs come to."""
    outputs = {each.name for each in signature.out_arguments}
    written = {each.name for each in signature.arguments if each.is_mutable}
    for spec in contract.arguments:
        if spec.name not in outputs:
            yield Broadcast(spec.name, spec.shapes[0].dtype)
    yield from (Match(spec) for spec in contract.arguments if spec.name in written)


class Matcher:
    """A tensor is matched before it binds a name, and again if it has names bound later."""

    def __init__(self, contract: Contract, absent: Collection[str], lists: Collection[str]) -> None:
        self._specs = {each.name: each for each in in_divisible_order(contract.arguments, absent)}
        self._pending = list(contract.bindings)
        self._lists = lists
        self._matched: set[str] = set()
        self._settled: set[str] = set()

    def steps(self) -> Iterator[Matching]:
        while self._pending:
            binding = self._pending[0]
            spec = self._specs[binding.tensor]
            # Schema order decides which tensor gives the runs and dtype variables their values.
            yield from self._first_matches(e for e in self._before(spec) if len(e.shapes) == 1)
            yield from self._first_matches([spec, *self._givers_of(_runs_used_by(binding))])
            yield from self._binds(self._pending.pop(0), spec)
        yield from self._first_matches(self._specs.values())
        for spec in self._specs.values():
            if spec.name not in self._settled:
                yield Match(spec, is_chosen=len(spec.shapes) > 1 and spec.name not in self._lists)

    def _before(self, spec: TensorSpec) -> list[TensorSpec]:
        specs = list(self._specs.values())
        return specs[: specs.index(spec)]

    def _givers_of(self, runs: Collection[Name]) -> list[TensorSpec]:
        specs = self._specs.values()
        return [each for each in specs if any(run in runs for s in each.shapes for run in s.runs)]

    def _first_matches(self, specs: Iterable[TensorSpec]) -> Iterator[Matching]:
        for spec in specs:
            if spec.name in self._matched:
                continue
            if not is_divisible(spec, ()):
                yield from self._first_matches(self._before(spec))
            if self._is_settled(spec):
                self._settled.add(spec.name)
            self._matched.add(spec.name)
            yield Choose(spec) if len(spec.shapes) > 1 else Match(spec)

    def _binds(self, binding: Binding, spec: TensorSpec) -> Iterator[Bind]:
        name = Name(binding.name, Role.DIMENSION)
        for index, (shape, solution) in enumerate(zip(spec.shapes, binding.solutions, strict=True)):
            if solution:
                alternative = index if len(spec.shapes) > 1 else None
                yield Bind(name, spec.name, shape, alternative, _axis(solution), solution)

    def _is_settled(self, spec: TensorSpec) -> bool:
        """Whether one match now is enough: each axis with an unbound name is about to bind it."""
        if spec.name in self._lists:
            return False
        pending = [each.name for each in self._pending]
        sole = (b for b in self._pending if b.tensor == spec.name and pending.count(b.name) == 1)
        solved = {(i, s.axis, s.after) for b in sole for i, s in enumerate(b.solutions) if s}
        for index, shape in enumerate(spec.shapes):
            for position, size in enumerate(shape.dimensions):
                names = names_in(size.expression) if isinstance(size, Size) else []
                is_open = any(each.name in pending or each.role is Role.RUN for each in names)
                is_binder = len(names) == 1 and (index, *shape.axis(position)) in solved
                if is_open and not is_binder:
                    return False
        return True


def _runs_used_by(binding: Binding) -> set[Name]:
    terms = (term for each in binding.solutions if each for term in (each.scale, each.offset))
    return {name for term in terms for name in names_in(term) if name.role is Role.RUN}


def _axis(solution: Solution) -> Expression:
    terms: list[Expression] = [Unary("len", run) for run in solution.after]
    terms += [Constant(solution.axis)] if solution.axis or not terms else []
    return reduce(lambda a, b: Binary("+", a, b), terms)
