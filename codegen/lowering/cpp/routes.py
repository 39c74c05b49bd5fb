"""Decides what serves each dispatch key, and declares the kernels that the author must write."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from ...cxx.homes import Home
from ...schema.model.operator import COMPOSITE_KEYS, Operator
from ...schema.model.signature import Signature
from ...schema.model.tables import KEY_ENUMERATORS
from ..derived import runs_without_kernel
from .contracts import instances_of
from .names import OverloadSet, Scope, cpp_name
from .table_model import FALLBACK, Action, Elementwise, Kernel, Parameter, Route


def base_name(signature: Signature) -> str:
    """What an overload's C++ function is called, and its kernel when there is no `dispatch`."""
    is_out = signature.overload == "out" or signature.out_arguments
    return cpp_name(f"{signature.name}_out" if is_out else signature.name)


class KernelNames:
    """The package's `kernels` namespace, in which entries may share a kernel."""

    def __init__(self, operators: Iterable[Operator]) -> None:
        names = [kernel.name for operator in operators for kernel in operator.dispatch]
        self._namespaces = {_nested(part) for name in names for part in name.split("::")[:-1]}
        self._functions = OverloadSet(self._namespaces)
        self._unnamed = OverloadSet()

    def default_name(self, signature: Signature, like: Kernel) -> str:
        """The kernel of an entry with no `dispatch`, which never shares one by accident."""
        key = (like.template_kinds, like.parameter_types)
        return self._unnamed.declare(
            base_name(signature), key, signature.full_name, signature.overload
        )

    def declare(self, name: str, like: Kernel, suffix: str) -> Kernel:
        """A kernel with the signature of `like`, called `name` if C++ allows that."""
        namespace, last = split_kernel_name(name)
        variables = like.template_parameters
        key = (namespace, like.template_kinds, like.parameter_types)
        last = self._functions.declare(last, key, like.return_type, suffix)
        if last in variables:
            scope = Scope((last, *(each.name for each in like.parameters)))
            variables = tuple(map(scope.fresh, variables))
        return replace(
            like, qualified_namespace=namespace, name=last, template_parameters=variables
        )

    def shape_function(self, signature: Signature, inputs: tuple[Parameter, ...]) -> Kernel:
        count = len(signature.out_arguments)
        returns = "ResultSpec" if count == 1 else f"std::array<ResultSpec, {count}>"
        like = Kernel("", "", inputs, returns)
        return self.declare(f"{signature.name}_shape", like, signature.overload)


def split_kernel_name(name: str) -> tuple[str, str]:
    """`a::b` is the function `b` in the package's namespace `kernels::a`."""
    *path, last = name.split("::")
    return "::".join(("kernels", *map(_nested, path))), cpp_name(last)


def _nested(namespace: str) -> str:
    return f"{namespace}_" if namespace in ("opwright", "std") else cpp_name(namespace)


def kernel_routes(
    operator: Operator, like: Kernel, stream: str, names: KernelNames
) -> Iterator[Route]:
    """The routes to the author's kernels, each of which has the signature of `like`."""
    declared = _declared_kernels(operator)
    if not (operator.dispatch or operator.structured_delegate or operator.elementwise):
        declared = {FALLBACK: names.default_name(operator.signature, like)}
    on_host = {name for key, name in declared.items() if not key.endswith("CUDA")}
    plain = Action.TEMPLATE if like.template_parameters else Action.KERNEL
    suffix = operator.signature.overload
    on_stream = replace(like, stream=stream) if len(on_host) < len(declared) else like
    beyond_hip = {name for key, name in declared.items() if not key.endswith("HIP")}
    for key, name in declared.items():
        if name not in beyond_hip:
            on_hip = replace(like, stream=stream, stream_type="hipStream_t")
            yield Route(key, Action.HIP, names.declare(name, on_hip, suffix))
        elif name in on_host:
            yield Route(key, plain, names.declare(name, like, suffix))
        else:
            yield Route(key, Action.CUDA, names.declare(name, on_stream, suffix))


def _declared_kernels(operator: Operator) -> dict[str, str]:
    by_key = {kernel.key: kernel.name for kernel in operator.dispatch}
    declared = {
        KEY_ENUMERATORS[key]: name for key, name in by_key.items() if key in KEY_ENUMERATORS
    }
    if composite := [by_key[key] for key in COMPOSITE_KEYS if key in by_key]:
        declared[FALLBACK] = composite[0]
    return declared


def with_home(route: Route, find: Callable[[str, str], Home | None]) -> Route:
    """A kernel that may run on the CPU is cloned for each instruction set, where it is defined."""
    if route.kernel and route.key.endswith(("CPU", FALLBACK)):
        return replace(route, home=find(route.kernel.qualified_namespace, route.kernel.name))
    return route


def with_instances(route: Route, operator: Operator) -> Route:
    if not operator.contract:
        return route
    keys = [key for key, enumerator in KEY_ENUMERATORS.items() if enumerator == route.key]
    declared = {kernel.key for kernel in operator.dispatch}
    keys += [key for key in COMPOSITE_KEYS if key in declared]
    return replace(route, instances=tuple(instances_of(operator.contract, next(iter(keys), ""))))


def generated_routes(operator: Operator, function: Elementwise | None) -> Iterator[Route]:
    """The routes that need no kernel."""
    if function and function.source:
        yield Route("CPU", Action.ELEMENTWISE_CPU, home=function.source.home)
        yield Route("CUDA", Action.ELEMENTWISE_CUDA, home=function.source.home)
    if operator.structured_delegate:
        yield Route(FALLBACK, Action.DELEGATE)
    if runs_without_kernel(operator):
        yield Route("Meta", Action.NOTHING)
