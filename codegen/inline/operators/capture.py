"""Writes a live function, its helpers and its constants out as the text of modules.

From then on it is read as a project's bodies are, and another process can build it from the text.
"""

from __future__ import annotations
import __future__

import ast
import inspect
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tokenize import TokenError
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ...bodies.reading.decorators import one_decorator
from ...bodies.reading.modules import LIBRARIES, UNUSABLE
from ...bodies.reading.refusals import MAX_TABLE
from ...errors import fault

# The "file" and the "text" of each module, by its name.
Texts = dict[str, dict[str, str]]

_NUMPY = "numpy_of_opwright"
_HOMES = ("builtins", "math", "cmath", "numpy", "numpy.linalg", "numba", "scipy.special")
# The wrappers that are known to give what their function does.
_TRANSPARENT = ("numba.", "jaxlib.", "opwright.", "functools._lru_cache_wrapper")


def capture(function: FunctionType) -> tuple[Texts, str]:
    """The modules, and the function's own name in them."""
    writer = _Writer()
    module, name = writer.function(function)
    return writer.texts, f"{module}.{name}"


def place_of(function: FunctionType) -> str:
    return f"{_file_of(function)}:{function.__code__.co_firstlineno}"


def plain_function(thing: object) -> FunctionType | None:
    """The Python function inside what Numba or a cache has made of it."""
    while not isinstance(thing, FunctionType):
        inner = getattr(thing, "py_func", None) or getattr(thing, "__wrapped__", None)
        kind = f"{type(thing).__module__}.{type(thing).__name__}"
        if not (kind.startswith(_TRANSPARENT) and callable(inner)):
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
            visible = _visible(function)
            text, node = _source(function, visible)
            module = self._new_module()
            self._functions[function] = (module, node.name)
            used = _attributes_used(node.body)
            text, defaults = _with_named_defaults(text, node, function)
            values = {k: v for k, v in visible.items() if k in used and k != node.name}
            lines = [self._binding(k, v, used.get(k, {})) for k, v in (values | defaults).items()]
            self.texts[module] = _module(_file_of(function), text, lines)
        return self._functions[function]

    def _new_module(self) -> str:
        name = f"captured{len(self.texts)}"
        self.texts[name] = {}
        return name

    def _binding(self, name: str, value: object, attributes: dict[str, Any]) -> str:
        if isinstance(value, ModuleType) and value.__name__.partition(".")[0] in LIBRARIES:
            return f"import {value.__name__} as {name}"
        if isinstance(value, ModuleType) or (_is_operator(value) and attributes):
            module = self._new_module()
            present = (each for each in attributes if hasattr(value, each))
            lines = [self._binding(e, getattr(value, e), attributes[e]) for e in present]
            self.texts[module] = _module(name, "", lines)
            return f"import {module} as {name}"
        if _is_operator(value):
            kind = f"an operator, which broadcasts, so call {name}.__wrapped__ on one position"
            return f"{name} = {UNUSABLE}({kind!r})"
        own_name = getattr(value, "__name__", None)
        for home in _HOMES if isinstance(own_name, str) else ():
            if getattr(sys.modules.get(home), str(own_name), None) is value:
                return f"from {home} import {own_name} as {name}"
        if function := plain_function(value):
            module, own_name = self.function(function)
            is_ufunc = type(value).__name__ == "DUFunc"
            if is_ufunc == ("@vectorize" in self.texts[module].get("text", "")):
                return f"from {module} import {own_name} as {name}"
        return f"{name} = {_spelt(value) or f'{UNUSABLE}({_kind(value)!r})'}"


def _module(file: str, text: str, lines: list[str]) -> dict[str, str]:
    return {"file": file, "text": "\n".join([text, f"import numpy as {_NUMPY}", *lines, ""])}


def _is_operator(value: object) -> bool:
    return type(value).__module__ == "opwright._decorated"


def _file_of(function: FunctionType) -> str:
    """A cell's own name changes each time that it is run, which must not cause a build."""
    path = Path(function.__code__.co_filename)
    return path.name if path.is_file() else "<cell>"


def _source(function: FunctionType, visible: dict[str, object]) -> tuple[str, ast.FunctionDef]:
    try:
        whole, start = inspect.findsource(function.__code__)
    except OSError:
        message = f"the source of '{function.__name__}' cannot be found"
        hint = "define it in a file, or in a cell of IPython or Jupyter"
        raise fault(f"{message}; {hint}", place_of(function)) from None
    lines: list[str] = []
    with suppress(TokenError, SyntaxError):  # An edit has broken it.
        lines = inspect.getblock(whole[start:])
    # The rest of the file may be prose, as in a page whose examples are run.
    imports = (f"import {k}\n" for k, v in visible.items() if inspect.ismodule(v))
    alone = "".join(["\n" * start, *lines, "\n", *imports])
    if not any(_was_compiled_from(function.__code__, each) for each in ("".join(whole), alone)):
        message = f"the file of '{function.__name__}' has changed since Python read it"
        raise fault(f"{message}; reload its module, or restart Python", place_of(function))
    first, is_indented = start + 1, lines[0][0].isspace()
    text = "\n" * (first - 1 - is_indented) + "if True:\n" * is_indented + "".join(lines)
    node: Any = None
    with suppress(SyntaxError):
        node = ast.parse(text).body[0]
        node = node.body[0] if is_indented else node
    if not isinstance(node, ast.FunctionDef) or node.name != function.__code__.co_name:
        raise fault("a body or helper must be written with 'def'", place_of(function))
    kept = text.split("\n")
    kept[first - 1 : node.lineno - 1] = [""] * (node.lineno - first)  # The decorators.
    if decorator := one_decorator(node):
        kept[node.lineno - 2] = lines[0][: node.col_offset] + decorator
    return "\n".join(kept), node


def _was_compiled_from(code: CodeType, text: str) -> bool:
    """Whether the text on disk is what Python runs, so that the operator will be that function."""
    if "@pytest_ar" in code.co_names:
        return True  # pytest has rewritten its assertions.
    flags = code.co_flags & __future__.annotations.compiler_flag | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    with suppress(SyntaxError), warnings.catch_warnings(action="ignore"):
        statements = ast.parse(text).body
        # IPython compiles each statement alone, and the bytecode depends on the imports in sight.
        for unit in (statements, *([each] for each in statements)):
            compiled = compile(ast.Module(unit, []), "", "exec", flags, dont_inherit=True)
            found = (each for each in _within(compiled) if each.co_name == code.co_name)
            same_place = (each for each in found if each.co_firstlineno == code.co_firstlineno)
            if _without_places(code) in map(_without_places, same_place):
                return True
    return False


def _within(code: CodeType) -> Iterator[CodeType]:
    """It, and the functions and comprehensions that it defines."""
    yield code
    for each in filter(inspect.iscode, code.co_consts):
        yield from _within(each)


def _without_places(code: Any) -> Any:
    if not inspect.iscode(code):
        return code
    constants = tuple(map(_without_places, code.co_consts))
    return code.replace(co_consts=constants, co_firstlineno=1, co_linetable=b"")


def _visible(function: FunctionType) -> dict[str, object]:
    """The globals that it names, in comprehensions too, and the enclosing functions' variables."""
    names = [name for code in _within(function.__code__) for name in code.co_names]
    values = {name: function.__globals__[name] for name in names if name in function.__globals__}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # It is not assigned yet.
            values[name] = cell.cell_contents
    return values


def _with_named_defaults(
    text: str, node: ast.FunctionDef, function: FunctionType
) -> tuple[str, dict[str, object]]:
    """A default was evaluated long ago, so a name for its value takes its expression's place."""
    named = {
        a.arg: e for a, e in zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True) if e
    }
    written = [*node.args.defaults, *named.values()]
    given = [*(function.__defaults__ or ()), *map((function.__kwdefaults__ or {}).get, named)]
    lines: Any = text.encode().split(b"\n")
    values = {}
    for position, (default, value) in reversed([*enumerate(zip(written, given, strict=False))]):
        if not (isinstance(default, ast.Constant) and default.value == value):
            values[name := f"default{position}_of_opwright"] = value
            first, last = default.lineno - 1, (default.end_lineno or 0) - 1
            before, after = (
                lines[first][: default.col_offset],
                lines[last][default.end_col_offset :],
            )
            line = before + name.encode() + b"\n" * (last - first) + after
            lines[first : last + 1] = line.split(b"\n")
    return b"\n".join(lines).decode(), values


def _attributes_used(statements: list[ast.stmt]) -> dict[str, Any]:
    """Each name that is read, with the attributes that are taken from it, and so on."""
    used: dict[str, Any] = {}

    def entry(node: ast.AST) -> dict[str, Any]:
        if isinstance(node, ast.Attribute):
            return entry(node.value).setdefault(node.attr, {})  # type: ignore[no-any-return]
        return used.setdefault(node.id, {}) if isinstance(node, ast.Name) else {}

    for node in ast.walk(ast.Module(statements, [])):
        entry(node)
    return used


def _spelt(value: Any) -> str | None:
    """An expression for a constant, if it is one that a body can use."""
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, numpy.dtype | numpy.ndarray | numpy.generic):
        return _spelt_for_numpy(value, numpy)
    if isinstance(value, tuple | list):
        items = list(map(_spelt, value))
        text = "".join(f"{each}, " for each in items)
        return None if None in items else f"[{text}]" if isinstance(value, list) else f"({text})"
    if isinstance(value, complex):
        return f"complex({_spelt(value.real)}, {_spelt(value.imag)})"
    if isinstance(value, float):
        return repr(float(value)).replace("inf", "1e999").replace("nan", f"{_NUMPY}.nan")
    if isinstance(value, int) and not isinstance(value, bool):
        return repr(int(value))
    return repr(value) if value is None or type(value) in (bool, str) else None


def _spelt_for_numpy(value: Any, numpy: ModuleType) -> str | None:
    if isinstance(value, numpy.dtype):
        return f"{_NUMPY}.dtype({value.name!r})"
    if value.dtype.kind not in "biufc" or value.dtype.char in "gG" or value.size > MAX_TABLE:
        return None
    if isinstance(value, numpy.generic):
        return f"{_NUMPY}.dtype({value.dtype.name!r}).type({_spelt(value.item())})"
    if type(value) is not numpy.ndarray:
        return None  # A subclass, such as a masked array, has rules of its own.
    if not value.size and value.ndim > 1:
        return f"{_NUMPY}.zeros({value.shape}, {value.dtype.name!r})"
    return f"{_NUMPY}.array({_spelt(value.tolist())}, {value.dtype.name!r})"


def _kind(value: Any) -> str:
    if type(value).__name__ != "ndarray":
        return f"of type {type(value).__name__}"
    if value.size > MAX_TABLE:
        return f"an array of more than {MAX_TABLE:,} elements"
    return f"an array of {value.dtype}"
