"""Lowers each entry, and its generated `out` variants, to overloads."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...cxx.homes import find_kernel, find_scalar_function
from ...cxx.sources import Sources
from ...schema.model.operator import Operator
from ...schema.model.signature import Signature
from ..derived import contract_out
from .elementwise import lower_elementwise
from .frames import LOCALS, Frame, frame_of, parts_of_result
from .model import Declaration, Origin, Overload, header_of
from .names import OverloadSet, Scope, template_parameters
from .reserved import PACKAGE_NAMESPACES, RUNTIME_NAMESPACES, TENSOR_MEMBERS
from .routes import (
    KernelNames,
    base_name,
    generated_routes,
    kernel_routes,
    with_home,
    with_instances,
)
from .signatures import (
    lower_placement,
    returned_parameter,
    with_trailing_defaults,
)
from .table_model import FALLBACK, Action, Forward, Kernel, Parameter, Route, Table
from .types import combined_type


class OverloadLowering:
    """Holds the C++ scopes that all of a package's overloads are named in."""

    def __init__(
        self,
        operators: tuple[Operator, ...],
        namespace: str,
        sources: Sources,
        allows_missing: bool,
    ) -> None:
        self._find_function = partial(find_scalar_function, sources, namespace)
        self._find_kernel = partial(find_kernel, sources, namespace)
        # A kernel that may be missing is weak, and so cannot be inlined into a clone. Opwright's
        # own leave their loops to `.isa.cpp` sources.
        self._clones = not allows_missing and namespace != "opwright"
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
        frame = frame_of(operator, operator.signature)
        table = self._table(frame)
        yield self._overload(frame, table)
        variant = contract_out(operator)
        if variant and variant.full_name not in self._declared:
            self._declared.add(variant.full_name)
            yield self._overload(frame_of(operator, variant), table)
        for variant in operator.autogen:
            frame = frame_of(operator, variant)
            yield self._overload(frame, self._autogen_table(frame))

    def _entry(self, signature: Signature) -> str:
        name = signature.full_name
        if name not in self._entries:
            self._entries[name] = self._entry_scope.fresh(name.replace(".", "_"))
        return self._entries[name]

    def _overload(self, frame: Frame, table: Table) -> Overload:
        operator, signature = frame.operator, frame.signature
        is_autogen = any(signature is each for each in operator.autogen)
        variants = ("function",) if is_autogen else operator.variants
        if operator.manual_cpp_binding:
            variants = ()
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
            locals=frame.locals(),
            received={} if is_autogen else frame.received(),
            shape_function=self._shape_function(frame) if operator.structured else None,
            forwarded_parameters=self._forwarded_parameters(operator, table.forward),
        )

    def _forwarded_parameters(
        self, operator: Operator, forward: Forward | None
    ) -> tuple[Parameter, ...]:
        if forward is None:
            return ()
        is_delegate = forward.shape_function is not None
        callee = self._operators[operator.structured_delegate or ""] if is_delegate else operator
        return frame_of(callee, callee.signature).parameters

    def _function(self, frame: Frame) -> Declaration:
        return _declare(self._functions, frame.signature, frame.parameters)

    def _method(self, frame: Frame) -> Declaration | None:
        if base_name(frame.signature) in TENSOR_MEMBERS:
            return None
        others = tuple(each for each in frame.parameters if each.argument.name != "self")
        return _declare(self._methods, frame.signature, others)

    def _shape_function(self, frame: Frame) -> Kernel:
        return self._kernels.shape_function(frame.signature, frame.split_outputs()[0])

    def _table(self, frame: Frame) -> Table:
        operator, contract = frame.operator, frame.operator.contract
        parameters = tuple(frame.kernel_parameters())
        returns = tuple(each.type for each in frame.results if each.origin is Origin.KERNEL)
        scope = Scope((*LOCALS, *(each.name for each in parameters)))
        groups = contract.dtypes if contract else ()
        variables = template_parameters(groups, operator, self._entry(frame.signature), scope)
        constants = contract.specializations if contract else ()
        names = (*variables.values(), *(scope.fresh(each.name) for each in constants))
        kinds = ["class"] * len(variables)
        kinds += ["bool" if isinstance(each.values[0], bool) else "int64_t" for each in constants]
        like = Kernel("", "", parameters, combined_type(returns), names, tuple(kinds))

        routes = {
            route.key: with_home(route, self._find_kernel) if self._clones else route
            for route in kernel_routes(operator, like, scope.fresh("stream"), self._kernels)
        }
        function = lower_elementwise(operator, parameters, variables, self._find_function)
        for route in generated_routes(operator, function):
            routes.setdefault(route.key, route)
        return Table(
            name=self._entry(frame.signature),
            parameters=parameters,
            return_type=like.return_type,
            routes=tuple(with_instances(each, operator) for each in routes.values()),
            has_instances=bool(names),
            elementwise=function,
            forward=self._delegation(frame) if operator.structured_delegate else None,
        )

    def _delegation(self, frame: Frame) -> Forward:
        target = self._operators[frame.operator.structured_delegate or ""]
        signature = frame.signature
        outputs = [
            returned_parameter(each, signature, frame.parameters) for each in signature.returns
        ]
        inputs = (each.name for each in frame.parameters)
        results = iter(parts_of_result(len(outputs)))
        written = target.signature.out_arguments
        arguments = (
            next(results if each in written else inputs) for each in target.signature.arguments
        )
        return Forward(
            entry=self._entry(target.signature),
            header=header_of(target.signature),
            arguments=tuple(arguments),
            outputs=tuple(outputs),
            shape_function=self._shape_function(frame_of(target, target.signature)),
        )

    def _autogen_table(self, frame: Frame) -> Table:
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


def _declare(
    scope: OverloadSet, signature: Signature, parameters: tuple[Parameter, ...]
) -> Declaration:
    types = tuple(each.type for each in parameters)
    name = scope.declare(base_name(signature), types, signature.full_name, signature.overload)
    return Declaration(name, with_trailing_defaults(parameters))
