"""Orders a contract's checks so that every name is bound before it is relied on."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import product

from ...schema.model.contract import (
    Binding,
    Contract,
    Dimension,
    DtypeSource,
    Shape,
    Size,
    TensorSpec,
    Unpack,
    Wildcard,
)
from ...schema.model.expression import Constant, Role, names_in
from .contract_model import Bind, Broadcast, Checks, DtypeVariable, Form, Match, Operand, Step
from .expressions import CONTRACT, Expressions
from .literals import string_literal
from .model import Origin, Result
from .names import Scope
from .table_model import Elementwise, Parameter
from .types import dtype_constant, element_type


def instances_of(contract: Contract) -> tuple[tuple[str, ...], ...]:
    """Every allowed choice of C++ types, with the last group varying fastest."""
    if not contract.dtypes:
        return ()
    choices = product(*(group.combinations for group in contract.dtypes))
    return tuple(tuple(element_type(dtype) for row in rows for dtype in row) for rows in choices)


class ContractLowering:
    """Lowers one contract for one overload, taking the names of its locals from `scope`."""

    def __init__(self, contract: Contract, parameters: tuple[Parameter, ...], scope: Scope) -> None:
        self._contract = contract
        self._parameters = {each.argument.name: each for each in parameters}
        self._scope = scope
        self._expressions = Expressions(self._parameters, scope)
        self._dtypes = {each.name: each for each in self._dtype_variables()}

    def lower(self, results: Mapping[str, Result], elementwise: Elementwise | None) -> Checks:
        """`results` is keyed by the contract's name for each, and each has a C++ expression."""
        contract = self._contract
        arguments = {
            spec.name: self._operand(spec, spec.name, self._parameters[spec.name].name)
            for spec in contract.arguments
        }
        steps = tuple(
            _broadcasts(arguments, elementwise) if elementwise else self._steps(arguments)
        )
        requires = tuple(
            (self._expressions.translate(each.expression), each.text) for each in contract.requires
        )
        by_origin: dict[Origin, list[Operand]] = {origin: [] for origin in Origin}
        for spec in contract.results:
            result = results[spec.name]
            name = result.name if result.origin is Origin.ARGUMENT else spec.name
            by_origin[result.origin].append(self._operand(spec, name, result.name))
        return Checks(
            local=self._scope.fresh("check"),
            dtype_variables=tuple(self._dtypes.values()),
            variables=tuple(self._expressions.variables.values()),
            steps=steps,
            arguments=tuple(arguments.values()),
            requires=requires,
            allocated=tuple(by_origin[Origin.ALLOCATED]),
            supplied=tuple(by_origin[Origin.ARGUMENT]),
            returned=tuple(by_origin[Origin.KERNEL]),
            instance=self._instance(),
        )

    def _dtype_variables(self) -> Iterator[DtypeVariable]:
        for group in self._contract.dtypes:
            partner = None
            for name, column in zip(
                group.variables, zip(*group.combinations, strict=True), strict=True
            ):
                local, choices_local = self._scope.fresh(name), self._scope.fresh(f"{name}_choices")
                choices = tuple(map(dtype_constant, column))
                yield DtypeVariable(local, name, choices, choices_local, partner)
                partner = local

    def _instance(self) -> str | None:
        position = None
        for group in self._contract.dtypes:
            row = f"{self._dtypes[group.variables[0]].local}.row()"
            if position and "+" in position:
                position = f"({position})"
            position = f"{position} * {len(group.combinations)} + {row}" if position else row
        return position

    def _steps(self, arguments: dict[str, Operand]) -> Iterator[Step]:
        """A tensor is matched before it binds a name, and again if it has names bound later."""
        bindings = self._contract.bindings
        last_binding = {each.name: index for index, each in enumerate(bindings)}
        choices: dict[str, str | None] = {}
        settled: set[str] = set()

        def match(operand: Operand, position: int, binds: bool = False) -> Match:
            pending = {name for name, index in last_binding.items() if index >= position}
            if _is_settled(operand.spec, pending, bindings[position:]):
                settled.add(operand.name)
            has_choice = binds and len(operand.forms) > 1
            choice = self._scope.fresh(f"{operand.name}_form") if has_choice else None
            choices[operand.name] = choice
            return Match(operand, choice)

        for position, binding in enumerate(bindings):
            operand = arguments[binding.tensor]
            # Schema order decides which tensor gives `...` and the dtype variables their values.
            for earlier in arguments.values():
                if earlier is operand:
                    break
                if earlier.name not in choices and len(earlier.forms) == 1:
                    yield match(earlier, position)
            if operand.name not in choices:
                yield match(operand, position, binds=True)
            yield from self._binds(binding, operand, choices[operand.name])
        yield from (Match(each) for each in arguments.values() if each.name not in settled)

    def _binds(self, binding: Binding, operand: Operand, choice: str | None) -> Iterator[Bind]:
        local = self._expressions.variable(binding.name)
        for form, solution in enumerate(binding.solutions):
            if solution is None:
                continue
            terms = (solution.scale, solution.offset)
            stands_alone = terms == (Constant(1), Constant(0))
            scale, offset = (
                None if stands_alone else self._expressions.translate(t) for t in terms
            )
            yield Bind(local, operand, solution.axis, choice, form, scale, offset)

    def _operand(self, spec: TensorSpec, name: str, value: str) -> Operand:
        strides = None
        if spec.strides is not None:
            strides = self._form("", tuple(each or Wildcard.ANY for each in spec.strides))
        forms = tuple(self._form(self._dtype(shape), shape.dimensions) for shape in spec.shapes)
        return Operand(name, value, spec, forms, strides)

    def _dtype(self, shape: Shape) -> str:
        name, source = shape.dtype.name, shape.dtype.source
        if source is DtypeSource.VARIABLE:
            return self._dtypes[name].local
        if source is DtypeSource.ARGUMENT:
            return f"{{{string_literal(name)}, {self._parameters[name].name}}}"
        return dtype_constant(name)

    def _form(self, dtype: str, dimensions: tuple[Dimension, ...]) -> Form:
        texts = [_text(each) for each in dimensions]
        is_single = len(texts) == 1 and texts[0][0] not in ".*"
        text = f"({', '.join(texts)}{',' * is_single})"
        return Form(dtype, tuple(map(self._dimension, dimensions)), text)

    def _dimension(self, dimension: Dimension) -> str:
        if isinstance(dimension, Size):
            return self._expressions.translate(dimension.expression)
        if isinstance(dimension, Unpack):
            name = dimension.argument
            return f"{CONTRACT}Unpack({string_literal(name)}, {self._parameters[name].name})"
        return f"{CONTRACT}{'kLeading' if dimension is Wildcard.LEADING else 'kAny'}"


def _broadcasts(arguments: dict[str, Operand], elementwise: Elementwise) -> Iterator[Step]:
    """An output is never broadcast, so it must have the shape that the inputs come to."""
    yield from (Broadcast(arguments[each.argument.name]) for each in elementwise.inputs)
    if output := arguments.get(elementwise.output.argument.name):
        yield Match(output)


def _text(dimension: Dimension) -> str:
    if isinstance(dimension, Unpack):
        return f"*{dimension.argument}"
    return dimension.text if isinstance(dimension, Size) else dimension.value


def _is_settled(spec: TensorSpec, pending: set[str], later: tuple[Binding, ...]) -> bool:
    """Whether one match now is enough: each axis with an unbound name is about to bind it."""
    sole = [each for each in later if sum(other.name == each.name for other in later) == 1]
    solved = {
        one.axis for each in sole if each.tensor == spec.name for one in each.solutions if one
    }
    for shape in spec.shapes:
        for position, dimension in enumerate(shape.dimensions):
            if not isinstance(dimension, Size):
                continue
            names = {n.name for n in names_in(dimension.expression) if n.role is Role.DIMENSION}
            if names & pending and (len(spec.shapes) > 1 or shape.axis(position) not in solved):
                return False
    return True
