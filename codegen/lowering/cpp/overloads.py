"""Lowers each entry, and its generated `out` variants, to overloads."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from ...cxx.scalar_source import find_scalar_source
from ...cxx.sources import Sources
from ...schema.model.operator import Operator
from ...schema.model.signature import Argument, BaseType, Kind, Signature
from ..derived import contract_out
from .contracts import ContractLowering, instances_of
from .elementwise import lower_elementwise
from .model import Declaration, Origin, Overload, Result, header_of
from .names import OverloadSet, Scope, template_parameters
from .reserved import PACKAGE_NAMESPACES, RUNTIME_NAMESPACES, TENSOR_MEMBERS
from .routes import KernelNames, base_name, generated_routes, kernel_routes
from .signatures import (
    lower_parameters,
    lower_placement,
    return_type,
    returned_parameter,
    with_trailing_defaults,
)
from .table_model import FALLBACK, Action, Forward, Kernel, Parameter, Route, Table
from .types import TENSOR_REFERENCE, combined_type

# The variables that templates declare in every function. No parameter may take their names.
LOCALS = (
    "call_kernel",
    "call_scope",
    "call_specs",
    "call_result",
    "call_stream",
    "dtype_instance",
    "Elements",
)


@dataclass(frozen=True, slots=True)
class _Frame:
    """The names inside one overload's functions."""

    operator: Operator
    signature: Signature
    scope: Scope
    parameters: tuple[Parameter, ...]
    results: tuple[Result, ...]

    def split_outputs(self) -> tuple[tuple[Parameter, ...], tuple[Parameter, ...]]:
        names = {each.name for each in self.signature.out_arguments}
        inputs = tuple(each for each in self.parameters if each.argument.name not in names)
        return inputs, tuple(each for each in self.parameters if each.argument.name in names)


class OverloadLowering:
    """Holds the C++ scopes that all of a package's overloads are named in."""

    def __init__(
        self,
        operators: tuple[Operator, ...],
        namespace: str,
        sources: Sources,
        allows_missing: bool,
    ) -> None:
        self._find_source = partial(find_scalar_source, sources, namespace)
        self._allows_missing = allows_missing
        self._operators = {operator.full_name: operator for operator in operators}
        self._declared = set(self._operators)
        self._declared.update(each.full_name for op in operators for each in op.autogen)
        self._entry_scope = Scope()
        self._entries: dict[str, str] = {}
        runtime = RUNTIME_NAMESPACES if namespace == "opwright" else ()
        self._functions = OverloadSet((*PACKAGE_NAMESPACES, *runtime))
        self._methods = OverloadSet()
        self._kernels = KernelNames(operators)

    def lower(self, operator: Operator) -> Iterator[Overload]:
        frame = _frame(operator, operator.signature)
        table = self._table(frame)
        yield self._overload(frame, table)
        variant = contract_out(operator)
        if variant and variant.full_name not in self._declared:
            self._declared.add(variant.full_name)
            yield self._overload(_frame(operator, variant), table)
        for variant in operator.autogen:
            frame = _frame(operator, variant)
            yield self._overload(frame, self._autogen_table(frame))

    def _entry(self, signature: Signature) -> str:
        name = signature.full_name
        if name not in self._entries:
            self._entries[name] = self._entry_scope.fresh(name.replace(".", "_"))
        return self._entries[name]

    def _overload(self, frame: _Frame, table: Table) -> Overload:
        operator, signature = frame.operator, frame.signature
        is_autogen = any(signature is each for each in operator.autogen)
        variants = ("function",) if is_autogen else operator.variants
        if operator.manual_cpp_binding:
            variants = ()
        checks = None
        if operator.contract and not is_autogen:
            results = dict(zip(operator.signature.result_names, frame.results, strict=True))
            declared = frame.parameters[: len(operator.signature.arguments)]
            lowering = ContractLowering(operator.contract, declared, frame.scope)
            checks = lowering.lower(results, table.elementwise)
        return Overload(
            operator=operator,
            signature=signature,
            entry=self._entry(signature),
            parameters=frame.parameters,
            results=frame.results,
            function=self._function(frame) if "function" in variants else None,
            method=self._method(frame) if "method" in variants else None,
            table=table,
            placement=lower_placement(operator, frame.parameters),
            checks=checks,
            shape_function=self._shape_function(frame) if operator.structured else None,
        )

    def _function(self, frame: _Frame) -> Declaration:
        return _declare(self._functions, frame.signature, frame.parameters)

    def _method(self, frame: _Frame) -> Declaration | None:
        if base_name(frame.signature) in TENSOR_MEMBERS:
            return None
        others = tuple(each for each in frame.parameters if each.argument.name != "self")
        return _declare(self._methods, frame.signature, others)

    def _shape_function(self, frame: _Frame) -> Kernel:
        return self._kernels.shape_function(frame.signature, frame.split_outputs()[0])

    def _table(self, frame: _Frame) -> Table:
        operator, contract = frame.operator, frame.operator.contract
        parameters = frame.parameters + tuple(_allocated_parameters(frame))
        returns = tuple(each.type for each in frame.results if each.origin is Origin.KERNEL)
        scope = Scope((*LOCALS, *(each.name for each in parameters)))
        groups = contract.dtypes if contract else ()
        variables = template_parameters(groups, operator, self._entry(frame.signature), scope)
        like = Kernel("", "", parameters, combined_type(returns), tuple(variables.values()))

        routes = {
            route.key: route
            for route in kernel_routes(operator, like, scope.fresh("stream"), self._kernels)
        }
        find = partial(self._find_source, entry=self._entry(frame.signature))
        function = lower_elementwise(operator, parameters, variables, find)
        has_loops = bool(function and (function.source or not self._allows_missing))
        for route in generated_routes(operator, _has_shapes(operator) and not returns, has_loops):
            routes.setdefault(route.key, route)
        return Table(
            name=self._entry(frame.signature),
            parameters=parameters,
            return_type=like.return_type,
            routes=tuple(routes.values()),
            instances=instances_of(contract) if contract else (),
            elementwise=function,
            forward=self._delegation(frame) if operator.structured_delegate else None,
        )

    def _delegation(self, frame: _Frame) -> Forward:
        target = self._operators[frame.operator.structured_delegate or ""]
        outputs = [returned_parameter(each, frame.parameters) for each in frame.signature.returns]
        inputs = (each.name for each in frame.parameters)
        results = iter(_parts_of_result(len(outputs)))
        written = target.signature.out_arguments
        arguments = (
            next(results if each in written else inputs) for each in target.signature.arguments
        )
        return Forward(
            entry=self._entry(target.signature),
            header=header_of(target.signature),
            arguments=tuple(arguments),
            outputs=tuple(outputs),
            shape_function=self._shape_function(_frame(target, target.signature)),
        )

    def _autogen_table(self, frame: _Frame) -> Table:
        source = frame.operator.signature
        inputs, outputs = frame.split_outputs()
        in_place = source.name != frame.signature.name
        arguments = tuple(each.name for each in inputs)
        if in_place:
            arguments = ("call_result", *arguments[1:])
        forward = Forward(
            self._entry(source), header_of(source), arguments, outputs, None, in_place
        )
        routes = (Route(FALLBACK, Action.COPY_OUT),)
        return Table(
            self._entry(frame.signature), frame.parameters, "void", routes, forward=forward
        )


def _has_shapes(operator: Operator) -> bool:
    """Whether the entry point, rather than the kernel, knows the results."""
    return operator.structured or bool(operator.contract and operator.contract.has_tensors)


def _frame(operator: Operator, signature: Signature) -> _Frame:
    scope = Scope(LOCALS)
    parameters = lower_parameters(operator, signature, scope)
    knows_results = _has_shapes(operator) or signature is not operator.signature
    specs = operator.contract.results if operator.contract else ()
    allocated = {spec.name for spec in specs if not spec.is_data_dependent}
    results = []
    for name, result in zip(signature.result_names, signature.returns, strict=True):
        type_ = return_type(result, parameters)
        if knows_results and (parameter := returned_parameter(result, parameters)):
            results.append(Result(type_, Origin.ARGUMENT, parameter.name))
        elif name in allocated:
            results.append(Result(type_, Origin.ALLOCATED, scope.fresh(name)))
        else:
            results.append(Result(type_))
    return _Frame(operator, signature, scope, parameters, _name_returned(results))


def _name_returned(results: list[Result]) -> tuple[Result, ...]:
    """Gives each result of the kernel's an expression, in terms of what the kernel returned."""
    returned = [index for index, each in enumerate(results) if each.origin is Origin.KERNEL]
    for index, name in zip(returned, _parts_of_result(len(returned)), strict=True):
        results[index] = Result(results[index].type, Origin.KERNEL, name)
    return tuple(results)


def _parts_of_result(count: int) -> list[str]:
    return ["call_result"] if count == 1 else [f"std::get<{i}>(call_result)" for i in range(count)]


def _allocated_parameters(frame: _Frame) -> Iterator[Parameter]:
    for name, result in zip(frame.signature.result_names, frame.results, strict=True):
        if result.origin is Origin.ALLOCATED:
            argument = Argument(name, BaseType(Kind.TENSOR, "Tensor"))
            yield Parameter(argument, result.name, TENSOR_REFERENCE)


def _declare(
    scope: OverloadSet, signature: Signature, parameters: tuple[Parameter, ...]
) -> Declaration:
    types = tuple(each.type for each in parameters)
    name = scope.declare(base_name(signature), types, signature.full_name, signature.overload)
    return Declaration(name, with_trailing_defaults(parameters))
