"""The kernels of the entries that have a body."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..bodies.layout import Layout
from ..bodies.pipeline import Compiler
from ..bodies.printing.kernels import needs_toolkit, print_for_cpu, print_for_gpu
from ..bodies.reading.modules import Modules
from ..lowering.adapters.linearity import linear_arguments, with_gradients
from ..lowering.cpp.model import Overload, Package
from ..lowering.cpp.table_model import Route
from ..schema.model.body import BUILT_ON_USE, KERNEL_NAMESPACE, Body, Part
from ..schema.model.instances import Instance, instances_of, optional_arguments
from ..schema.model.operator import Operator
from ..schema.text.diagnostics import Diagnostics
from .render import render
from .wrapping import wrap_lines


def check_bodies(
    operators: Iterable[Operator], modules: Modules, diagnostics: Diagnostics
) -> Compiler:
    """Read every instance of every body, reporting what cannot be compiled."""
    compiler = Compiler(modules, diagnostics)
    for operator, _ in _written_bodies(operators):
        compiler.check(operator)
    return compiler


def emit_registry(operators: Iterable[Operator], compiler: Compiler) -> str:
    """A decorated function has no module in its package, so only its `linear` is listed."""
    written = list(_written_bodies(operators))
    linear = {
        each.full_name: linear_arguments(with_gradients(each), compiler.products(each))
        for each, _ in written
    }
    bodies = {each.full_name: body.function for each, body in written if compiler.modules.package}
    constants = compiler.modules.names_read(bodies.values()) if bodies else {}
    return render("bodies/registry.py.jinja", bodies=bodies, linear=linear, constants=constants)


def _written_bodies(operators: Iterable[Operator]) -> Iterator[tuple[Operator, Body]]:
    for operator in operators:
        if (body := operator.body) and body.part is Part.VALUE and body.function != BUILT_ON_USE:
            yield operator, body


def emit_bodies(package: Package, compiler: Compiler) -> dict[str, str]:
    files = {"package/_bodies.py": emit_registry(package.operators, compiler)}
    for operator in (each for each in package.operators if each.body):
        overload = package.overloads[operator.full_name]
        for route in overload.table.routes:
            if route.kernel and route.kernel.qualified_namespace == f"kernels::{KERNEL_NAMESPACE}":
                files |= _files_of(package, overload, route, compiler)
    return files


def emit_loops(
    compiler: Compiler,
    operator: Operator,
    instances: list[Instance | None],
    is_cuda: bool,
    name: str,
    namespace: str,
    lanes: tuple[bool, ...] = (True, False),
) -> str:
    """A function `name` that gives each instance by its position, and the instances themselves.

    The CPU has a version with lanes and one without, unless `lanes` names the one that is needed.
    """
    layout = Layout(operator)
    trees = {i: compiler.for_machine(operator, each) for i, each in enumerate(instances) if each}
    context = {
        "name": name,
        "namespace": namespace,
        "operator": operator,
        "instances": instances,
        "words": layout.size,
        "needs_toolkit": any(map(needs_toolkit, trees.values())),
    }
    if is_cuda:
        texts = {i: print_for_gpu(tree, layout, f"Instance{i}") for i, tree in trees.items()}
        return render("bodies/gpu.cu.jinja", texts=texts, **context)
    versions = {
        i: [print_for_cpu(tree, layout, f"Instance{i}", each) for each in lanes]
        for i, tree in trees.items()
    }
    return render("bodies/loops.cpp.jinja", versions=versions, **context)


def _files_of(
    package: Package, overload: Overload, route: Route, compiler: Compiler
) -> dict[str, str]:
    operator, kernel = overload.operator, route.kernel
    assert kernel
    assert operator.body
    is_cuda, is_lazy = route.needs_cuda, operator.body.function == BUILT_ON_USE
    optional, every = optional_arguments(operator), instances_of(operator)
    served = [
        each if not route.instances or route.instances[i >> len(optional)] else None
        for i, each in enumerate(every)
    ]
    layout, names = Layout(operator), {each.argument.name: each.name for each in kernel.parameters}
    text = render(
        "bodies/kernel.cpp.jinja",
        package=package,
        overload=overload,
        route=route,
        kernel=kernel,
        layout=layout,
        names=names,
        totals=operator.body.totals,
        groups=[[names[e] for e in _followers(operator, name)] for name in optional],
        lists={e.argument.name for e in kernel.parameters if "span" in e.type},
        variants=len(every),
        is_cuda=is_cuda,
        is_lazy=is_lazy,
    )
    loops = (
        ""
        if is_lazy
        else emit_loops(compiler, operator, served, is_cuda, kernel.name, package.namespace)
    )
    if is_cuda:
        return {f"bodies/{operator.full_name}.cu": loops + wrap_lines(text)}
    files = {f"bodies/{operator.full_name}.cpp": wrap_lines(text)}
    return files | ({f"body_loops/{operator.full_name}.cpp": loops} if loops else {})


def _followers(operator: Operator, name: str) -> list[str]:
    """An optional argument, and the arguments that have its line in a derivative."""
    body = operator.body
    assert body
    others = (
        e.name
        for e in operator.signature.arguments[len(body.original.signature.arguments) :]
        if e.is_optional
    )
    return [
        name,
        *(
            each
            for each in others
            if each.startswith(f"{name}{body.separator}") and _stem(each, body.separator) == name
        ),
    ]


def _stem(name: str, separator: str) -> str:
    for word in ("tangent", "seed"):
        name = name.removesuffix(f"{separator}{word}")
    return name
