"""Works out which argument gives each dimension name its value, and in what order."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from ..model.contract import Binding, Solution, TensorSpec
from ..model.expression import Binary, Constant, Expression, Name, Role, Unary, names_in
from ..model.shape import Shape, Size
from .runs import runs_given_by

_ZERO, _ONE = Constant(0), Constant(1)


def bind_dimensions(
    specs: Sequence[TensorSpec], optional: Collection[str]
) -> tuple[list[Binding], set[str]]:
    """The bindings in order of evaluation, and the names and runs that every call binds.

    `optional` names the arguments that may be absent.
    """
    required = [spec for spec in specs if spec.name not in optional]
    bindings: list[Binding] = []
    certain = {run.name for spec in required for run in runs_given_by(spec)}
    runs = (run for spec in specs for shape in spec.shapes for run in shape.runs)
    optional = {*optional, *(run.name for run in runs if run.role is Role.RUN)} - certain
    while found := _certain_bindings(required, certain, optional):
        bindings += found
        certain.update(binding.name for binding in found)

    known = set(certain)
    tried: set[tuple[str, str]] = set()
    while found := [
        binding
        for binding in _bindings(specs, known, certain, ())
        if (binding.name, binding.tensor) not in tried
    ]:
        bindings += found
        known.update(binding.name for binding in found)
        tried.update((binding.name, binding.tensor) for binding in found)
    return bindings, certain


def _certain_bindings(
    specs: Sequence[TensorSpec], known: set[str], optional: Collection[str]
) -> list[Binding]:
    """New names that stand alone or, failing that, those to be solved for: a scale may be zero."""
    complete = [each for each in _bindings(specs, known, known, optional) if all(each.solutions)]
    alone = [each for each in complete if all(one and one.stands_alone for one in each.solutions)]
    first: dict[str, Binding] = {}
    for binding in alone or complete:
        first.setdefault(binding.name, binding)
    return list(first.values())


def _bindings(
    specs: Sequence[TensorSpec], known: set[str], done: set[str], absent: Collection[str]
) -> Iterator[Binding]:
    for spec in specs:
        by_shape = [_solutions(shape, known, done, absent) for shape in spec.shapes]
        for name in dict.fromkeys(name for solutions in by_shape for name in solutions):
            yield Binding(name, spec.name, tuple(solutions.get(name) for solutions in by_shape))


def _solutions(
    shape: Shape, known: set[str], done: set[str], absent: Collection[str]
) -> dict[str, Solution]:
    """How one shape gives each name outside `done`, from `known` names and present arguments."""
    solutions: dict[str, Solution] = {}
    for position, size in enumerate(shape.dimensions):
        names = names_in(size.expression) if isinstance(size, Size) else []
        if not isinstance(size, Size) or any(each.name in absent for each in names):
            continue
        unsettled = [
            each for each in names if each.role is Role.DIMENSION and each.name not in done
        ]
        unknown = [each for each in unsettled if each.name not in known]
        candidates = unknown or unsettled
        if len(candidates) == 1 and (line := _linear(size.expression, candidates[0])):
            solution = Solution(*shape.axis(position), *line)
            earlier = solutions.get(candidates[0].name)
            if line[0] != _ZERO and (not earlier or solution.stands_alone > earlier.stands_alone):
                solutions[candidates[0].name] = solution
    return solutions


def _linear(expression: Expression, name: Name) -> tuple[Expression, Expression] | None:
    """`a` and `b` such that the expression is `a * name + b`, if there are any."""
    if expression == name:
        return _ONE, _ZERO
    if name not in names_in(expression):
        return _ZERO, expression
    if isinstance(expression, Unary) and expression.operator == "-":
        return _linear(Binary("-", _ZERO, expression.operand), name)
    if not isinstance(expression, Binary) or expression.operator not in ("+", "-", "*"):
        return None
    operator = expression.operator
    left, right = _linear(expression.left, name), _linear(expression.right, name)
    if left is None or right is None:
        return None
    if operator != "*":
        return _combine(operator, left[0], right[0]), _combine(operator, left[1], right[1])
    if _ZERO not in (left[0], right[0]):
        return None
    (scale, offset), (_, factor) = (left, right) if right[0] == _ZERO else (right, left)
    return _combine("*", factor, scale), _combine("*", factor, offset)


def _combine(operator: str, left: Expression, right: Expression) -> Expression:
    """`left operator right`, without the zeros and ones that would clutter generated code."""
    if operator == "*":
        if _ZERO in (left, right):
            return _ZERO
        return right if left == _ONE else left if right == _ONE else Binary("*", left, right)
    if right == _ZERO:
        return left
    if operator == "-" and left == right:
        return _ZERO
    if left == _ZERO:
        return right if operator == "+" else Unary("-", right)
    return Binary(operator, left, right)
