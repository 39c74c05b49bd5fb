"""The units that are compiled in place of the author's files, as codegen/cxx/homes.py explains."""

from __future__ import annotations

from ..cxx.homes import Home
from ..lowering.cpp.model import Overload, Package
from ..lowering.cpp.table_model import Route
from .render import render
from .wrapping import wrap_lines

_Launchers = list[tuple[Overload, Route]]


def emit_source_units(package: Package) -> dict[str, str]:
    owners = [each for each in package.overloads.values() if each.owns_table]
    units: dict[tuple[Home, bool], _Launchers] = {}
    files, missing = {}, []
    for overload in owners:
        for route in overload.table.routes:
            if route.home:
                units.setdefault((route.home, route.needs_cuda), []).append((overload, route))
        if (function := overload.table.elementwise) and function.source:
            text = render("cpp/functor.h.jinja", package=package, overload=overload)
            files[_functor_header(overload)] = wrap_lines(text)
        elif function and not package.allows_missing_kernels:
            missing.append(function)
    for (home, is_cuda), launchers in units.items():
        if is_cuda:
            files[f"{home.unit}.cu"] = _cuda_unit(package, home, launchers)
        else:
            files[home.unit] = _cpu_unit(package, home, launchers)
    if missing:
        files["units/missing.cpp"] = render("cpp/missing.cpp.jinja", functions=missing)
    return files


def _functor_header(overload: Overload) -> str:
    return f"elementwise/{overload.entry}.h"


def _cpu_unit(package: Package, home: Home, launchers: _Launchers) -> str:
    headers = set()
    for overload, route in launchers:
        if route.kernel:
            headers |= {overload.header, "opwright/core/loops/clones.h"}
        else:
            headers |= {_functor_header(overload), "opwright/core/loops/elementwise_loop.h"}
    context = {"home": home, "launchers": launchers, "headers": sorted(headers)}
    return wrap_lines(render("cpp/source_unit.cpp.jinja", package=package, **context))


def _cuda_unit(package: Package, home: Home, launchers: _Launchers) -> str:
    marked = [
        overload
        for overload, _ in launchers
        if (each := overload.table.elementwise) and each.source and each.source.runs_on_device
    ]
    context = {"home": home, "launchers": launchers, "marked": marked}
    return wrap_lines(render("cpp/source_unit.cu.jinja", package=package, **context))
