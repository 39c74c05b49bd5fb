"""The C++ and CUDA files of a package."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator

from ..lowering.cpp.model import Overload, Package
from ..lowering.cpp.table_model import Action, Kernel
from .render import render
from .source_units import emit_source_units
from .wrapping import wrap_lines

_OF_BODIES = "kernels::bodies"


def emit_cpp(package: Package) -> dict[str, str]:
    groups = _by_name(package)
    methods = [each for each in package.overloads.values() if each.method]
    files = {
        "api/tensor.h": wrap_lines(render("cpp/tensor.h.jinja", package=package, methods=methods)),
        "api/functions.h": render("cpp/functions.h.jinja", names=sorted(groups)),
        "kernels.txt": render("cpp/kernels.txt.jinja", package=package),
    }
    for name, overloads in groups.items():
        for path, template, context in _operator_files(name, overloads):
            text = render(f"cpp/{template}.jinja", package=package, name=name, **context)
            files[path] = wrap_lines(text)
    return files | emit_source_units(package)


def emit_stubs(package: Package) -> str:
    """An empty definition of each kernel and scalar function, once however many share it."""
    seen: set[Hashable] = set()
    groups: dict[str, list[tuple[Overload, Kernel | None]]] = {}
    for overload in package.overloads.values():
        # The kernels of bodies are generated.
        authors = (each for each in overload.kernels if each.qualified_namespace != _OF_BODIES)
        needed: dict[Hashable, Kernel | None] = {each.identity: each for each in authors}
        if function := overload.table.elementwise:
            needed[function.qualified_namespace, function.name, len(function.arguments)] = None
        for identity, kernel in needed.items():
            if identity not in seen:
                seen.add(identity)
                groups.setdefault(overload.signature.name, []).append((overload, kernel))
    return render("cpp/stubs.cpp.jinja", package=package, groups=groups)


def _by_name(package: Package) -> dict[str, list[Overload]]:
    groups: dict[str, list[Overload]] = {}
    for overload in package.overloads.values():
        groups.setdefault(overload.signature.name, []).append(overload)
    return groups


def _operator_files(
    name: str, overloads: list[Overload]
) -> Iterator[tuple[str, str, dict[str, object]]]:
    """The path, template and context of each file that one operator name has."""
    header = overloads[0].header
    kernels = {kernel.identity: kernel for each in overloads for kernel in each.kernels}
    yield header, "operator.h", {"overloads": overloads, "kernels": list(kernels.values())}

    headers = _unique(header, *(each for one in overloads for each in _dispatch_headers(one)))
    yield f"dispatch/{name}.cpp", "dispatch.cpp", {"overloads": overloads, "headers": headers}

    routes = [(each, route) for each in overloads if each.owns_table for route in each.table.routes]
    headers = [header, "opwright/core/call/call.h", "opwright/cuda/launch.h"]
    if wrappers := [(each, route) for each, route in routes if route.action is Action.CUDA]:
        yield f"cuda/{name}.cu", "wrapper.cu", {"wrappers": wrappers, "headers": headers}


def _dispatch_headers(overload: Overload) -> Iterable[str]:
    table = overload.table
    yield "opwright/core/call/call.h"
    plan = overload.locals and overload.locals.plan
    if (plan and plan.copying) or overload.has_delegate:
        yield "opwright/core/contract/inputs.h"
    elif overload.can_infer:
        yield "opwright/core/contract/check.h"
    if table.forward or overload.shape_function:
        yield "opwright/core/call/results.h"
    if table.forward:
        yield table.forward.header


def _unique(*headers: str) -> list[str]:
    return list(dict.fromkeys(headers))
