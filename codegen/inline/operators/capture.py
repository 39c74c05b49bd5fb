"""Writes a live function, its helpers and its constants out as the text of modules.

From then on it is read as a project's bodies are, and another process can build it from the text.
"""

from __future__ import annotations

import ast
import inspect
import sys
from contextlib import suppress
from pathlib import PurePath
from types import FunctionType, ModuleType
from typing import Any

from ...bodies.reading.modules import LIBRARIES, UNUSABLE
from ...bodies.reading.refusals import MAX_TABLE
from ...errors import fault

# Each module's name, with its file's name and its text.
Texts = dict[str, tuple[str, str]]

_NUMPY = "numpy_of_opwright"
_HOMES = ("builtins", "math", "cmath", "numpy", "numpy.linalg", "numba", "scipy.special")


def capture(function: FunctionType) -> tuple[Texts, str]:
    """The modules, and the function's own name in them."""
    writer = _Writer()
    module, name = writer.function(function)
    return writer.texts, f"{module}.{name}"


def plain_function(thing: object) -> FunctionType | None:
    """The Python function inside what Numba, `opwright.operator` or a cache has made of it."""
    while not isinstance(thing, FunctionType):
        inner = getattr(thing, "py_func", None) or getattr(thing, "__wrapped__", None)
        if not callable(thing) or not callable(inner):
            return None
        thing = inner
    return thing


class _Writer:
    def __init__(self) -> None:
        self.texts: Texts = {}
        self._functions: dict[FunctionType, tuple[str, str]] = {}

    def function(self, function: FunctionType) -> tuple[str, str]:
        """Its lines keep their numbers and columns, and the names that it uses follow them."""
        if function not in self._functions:
            text, node = _source(function)
            module = self._new_module()
            self._functions[function] = (module, node.name)
            used = _attributes_used(node)
            values = {
                name: value for name, value in _visible(function, node).items() if name in used
            }
            values.pop(node.name, None)
            lines = [self._binding(name, value, used[name]) for name, value in values.items()]
            self.texts[module] = (
                PurePath(function.__code__.co_filename).name,
                _module(text, lines),
            )
        return self._functions[function]

    def _new_module(self) -> str:
        name = f"captured{len(self.texts)}"
        self.texts[name] = ("", "")
        return name

    def _binding(self, name: str, value: object, attributes: dict[str, Any]) -> str:
        if isinstance(value, ModuleType) and value.__name__.partition(".")[0] in LIBRARIES:
            return f"import {value.__name__} as {name}"
        if isinstance(value, ModuleType):
            module = self._new_module()
            present = (each for each in attributes if hasattr(value, each))
            lines = [
                self._binding(each, getattr(value, each), attributes[each]) for each in present
            ]
            self.texts[module] = (value.__name__, _module("", lines))
            return f"import {module} as {name}"
        own_name = getattr(value, "__name__", None)
        for home in _HOMES if isinstance(own_name, str) else ():
            if getattr(sys.modules.get(home), str(own_name), None) is value:
                return f"from {home} import {own_name} as {name}"
        if function := plain_function(value):
            module, own_name = self.function(function)
            return f"from {module} import {own_name} as {name}"
        return f"{name} = {_spelt(value) or f'{UNUSABLE}({_kind(value)!r})'}"


def _module(text: str, lines: list[str]) -> str:
    return "\n".join([text, f"import numpy as {_NUMPY}", *lines, ""])


def _source(function: FunctionType) -> tuple[str, ast.FunctionDef]:
    try:
        lines, first = inspect.getsourcelines(function.__code__)
    except OSError:
        message = f"the source of '{function.__name__}' cannot be found"
        raise fault(f"{message}; define it in a file, or in a cell of IPython or Jupyter") from None
    is_indented = lines[0][0].isspace()
    text = "\n" * (first - 1 - is_indented) + "if True:\n" * is_indented + "".join(lines)
    node: Any = None
    with suppress(SyntaxError):
        node = ast.parse(text).body[0]
        node = node.body[0] if is_indented else node
    if not isinstance(node, ast.FunctionDef) or node.name != function.__code__.co_name:
        place = f"{function.__code__.co_filename}:{first}"
        raise fault(
            "a body and its helpers must be written with 'def', in a file that has not changed since",
            place,
        )
    kept = text.split("\n")
    kept[first - 1 : node.lineno - 1] = [""] * (node.lineno - first)  # The decorators.
    return "\n".join(kept), node


def _visible(function: FunctionType, node: ast.FunctionDef) -> dict[str, object]:
    """The globals and the enclosing functions' variables. A default was evaluated long ago."""
    code = function.__code__
    values = {
        name: function.__globals__[name] for name in code.co_names if name in function.__globals__
    }
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):
            values[name] = cell.cell_contents
    written = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
    given = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    for default, value in zip(written, given, strict=False):
        names = (each.id for each in ast.walk(default) if isinstance(each, ast.Name))
        known = {name: function.__globals__[name] for name in names if name in function.__globals__}
        values = ({default.id: value} if isinstance(default, ast.Name) else known) | values
    return values


def _attributes_used(function: ast.FunctionDef) -> dict[str, Any]:
    """Each name that is read, with the attributes that are taken from it, and so on."""
    used: dict[str, Any] = {}

    def entry(node: ast.AST) -> dict[str, Any]:
        if isinstance(node, ast.Attribute):
            return entry(node.value).setdefault(node.attr, {})  # type: ignore[no-any-return]
        return used.setdefault(node.id, {}) if isinstance(node, ast.Name) else {}

    for node in ast.walk(function):
        entry(node)
    return used


def _spelt(value: Any) -> str | None:
    """An expression for a constant, if it is one that a body can use."""
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, numpy.dtype):
        return f"{_NUMPY}.dtype({value.name!r})"
    if (
        numpy
        and type(value) is numpy.ndarray
        and value.dtype.kind in "biufc"
        and value.size <= MAX_TABLE
    ):
        return f"{_NUMPY}.array({_spelt(value.tolist())}, {value.dtype.name!r})"
    if numpy and isinstance(value, numpy.generic) and value.dtype.kind in "biufc":
        return f"{_NUMPY}.dtype({value.dtype.name!r}).type({_spelt(value.item())})"
    if isinstance(value, tuple | list):
        items = list(map(_spelt, value))
        text = "".join(f"{each}, " for each in items)
        return None if None in items else f"[{text}]" if isinstance(value, list) else f"({text})"
    if type(value) is complex and not abs(value) < float("inf"):
        return f"complex({_spelt(value.real)}, {_spelt(value.imag)})"
    if isinstance(value, float | complex):
        return (
            repr(value + 0 if type(value) is complex else float(value))
            .replace("inf", "1e999")
            .replace("nan", f"{_NUMPY}.nan")
        )
    if isinstance(value, int) and not isinstance(value, bool):
        return repr(int(value))
    return repr(value) if value is None or isinstance(value, bool | str) else None


def _kind(value: object) -> str:
    is_large = type(value).__name__ == "ndarray" and getattr(value, "size", 0) > MAX_TABLE
    return (
        f"an array of more than {MAX_TABLE:,} elements"
        if is_large
        else f"of type {type(value).__name__}"
    )
