"""Writes the Python half of a package: its parsers, its module and its stubs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..lowering.cpp.model import Package
from ..lowering.python import METHOD, PACKAGE, Function
from ..lowering.python.annotations import Stub, lower_stubs, result_fields
from ..lowering.python.docs import deprecations, doc_sections
from ..lowering.python.namespace import constants, exports, submodules
from ..lowering.python.parsers import lower_parser
from .render import render


@dataclass(frozen=True, slots=True)
class _Definition:
    name: str
    stubs: list[Stub]
    doc: str


def emit_python(package: Package, functions: Sequence[Function]) -> dict[str, str]:
    """Text by path. A hyphen keeps the shared files' names apart from any operator's."""
    docs = {each.name: _docstring(each) for each in functions}
    files = {
        f"python/{each.name}.cpp": render(
            "python/parser.cpp.jinja",
            parser=lower_parser(each, package),
            namespace=package.namespace,
            doc=docs[each.name],
        )
        for each in functions
    }
    files["python/tensor-converters.h"] = render(
        "python/tensor_converters.h.jinja", namespace=package.namespace
    )
    files["python/extension-module.cpp"] = render(
        "python/module.cpp.jinja",
        package=package.name,
        namespace=package.namespace,
        functions=functions,
    )
    has_bodies = any(each.body for each in package.operators)
    files["package/_exports.py"] = render("python/exports.py.jinja", has_bodies=has_bodies)
    return files | _stub_files(functions, docs)


def _docstring(function: Function) -> str:
    sections, warnings = doc_sections(function), deprecations(function)
    text = render("python/docstring.txt.jinja", sections=sections, deprecations=warnings)
    # CPython would end the docstring at a NUL.
    return text.strip().replace("\0", "\\0")


def _stub_files(functions: Sequence[Function], docs: Mapping[str, str]) -> dict[str, str]:
    def definitions(place: str) -> list[_Definition]:
        return [
            _Definition(each.python_name, lower_stubs(each, place), _escaped(docs[each.name]))
            for each in functions
            if place in each.places
        ]

    def named_results(among: Sequence[Function]) -> dict[str, dict[str, str]]:
        return {name: fields for each in among for name, fields in result_fields(each).items()}

    files = {
        "package/_C.pyi": render(
            "python/extension.pyi.jinja",
            submodules=submodules(functions),
            exports=exports(functions),
            constants=constants(functions),
            methods=definitions(METHOD),
            named_results=named_results(functions),
            functions=definitions(PACKAGE),
        )
    }
    files["package/_exports.pyi"] = render("python/exports.pyi.jinja", exports=exports(functions))
    for name in submodules(functions):
        files[f"package/{name}.py"] = render("python/submodule.py.jinja", name=name)
        files[f"package/{name}.pyi"] = render(
            "python/submodule.pyi.jinja",
            named_results=named_results([each for each in functions if name in each.places]),
            functions=definitions(name),
        )
    return files


def _escaped(text: str) -> str:
    """The text as it must be written between triple quotes."""
    text = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    if text.replace("\n", "").isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
