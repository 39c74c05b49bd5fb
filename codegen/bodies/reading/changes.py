"""Finds the statements of a module that may change the elements of its global arrays and lists."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from ..tree.nodes import reachable

# The function that owns it, or "" for a global, and its name. Another module's is dotted.
_Variable = tuple[str, str]
_Functions = dict[str, ast.FunctionDef]

_CHANGING_METHODS = (
    *("fill", "partition", "put", "resize", "sort"),
    *("append", "clear", "extend", "insert", "pop", "remove", "reverse"),
)
_VIEWS = ("asarray", "ravel", "reshape", "transpose", "view")


def changes_in(module: ast.Module) -> dict[str, ast.stmt]:
    """What runs on import is followed through variables and calls.

    Any later change that this misses is an error when it is made: see adapters/common/constants.py.
    """
    functions = {each.name: each for each in module.body if isinstance(each, ast.FunctionDef)}
    on_import = reachable([""], _names_used(module, functions))
    changes: dict[_Variable, ast.stmt] = {}
    sources: dict[_Variable, list[_Variable]] = {}
    for statement, scope in _statements(module.body, _Scope()):
        changed = list(_changed_by(statement))
        if scope.name in on_import:
            changed += _given_for_effect(statement, functions)
            for alias, source in _aliases(statement, scope, functions):
                sources.setdefault(alias, []).append(source)
                if not (alias[0] or source[0]):
                    sources.setdefault(source, []).append(alias)
        changes |= {variable: statement for each in changed for variable in scope.variables(each)}
    return {
        name: statement
        for variable, statement in changes.items()
        for owner, name in reachable([variable], sources)
        if not owner
    }


def is_script_only(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"


class _Scope(NamedTuple):
    """A function of the module with all that is nested in it, or with no name the module itself."""

    name: str = ""
    own: frozenset[str] = frozenset()

    def variables(self, node: ast.expr) -> list[_Variable]:
        """Those whose memory an expression may share."""
        match node:
            case ast.Name(name):
                return [(self.name if name in self.own else "", name)]
            case ast.Attribute(owner, name):
                owners = self.variables(owner)
                return owners + [("", f"{each}.{name}") for scope, each in owners if not scope]
            case ast.Subscript(owner):
                return self.variables(owner)
            case (
                ast.Tuple(items) | ast.List(items) | ast.Call(ast.Name("enumerate" | "zip"), items)
            ):
                return [variable for each in items for variable in self.variables(each)]
            case ast.Call(ast.Attribute(owner, function), items) if function in _VIEWS:
                return self.variables(items[0] if _is_numpy(owner) and items else owner)
        return []


def _names_used(module: ast.Module, functions: _Functions) -> dict[str, list[str]]:
    used: dict[str, list[str]] = {}
    for node in (each for each in module.body if not is_script_only(each)):
        names = (each.id for each in ast.walk(node) if isinstance(each, ast.Name))
        user = node.name if isinstance(node, ast.FunctionDef) else ""
        used.setdefault(user, []).extend(filter(functions.__contains__, names))
    return used


def _statements(nodes: list[ast.stmt], scope: _Scope) -> Iterator[tuple[ast.stmt, _Scope]]:
    for node in (each for each in nodes if not is_script_only(each)):
        inside = scope
        if isinstance(node, ast.FunctionDef) and not scope.name:
            parts = list(ast.walk(node))
            own = {each.arg for each in parts if isinstance(each, ast.arg)}
            own |= {e.id for e in parts if isinstance(e, ast.Name) and isinstance(e.ctx, ast.Store)}
            inside = _Scope(node.name, frozenset(own))
        yield node, scope
        for part in ("body", "orelse", "handlers", "finalbody", "cases"):
            yield from _statements(getattr(node, part, []), inside)


def _parts(statement: ast.stmt) -> Iterator[ast.AST]:
    """Its own expressions, and all that is in them."""
    own = (each for each in ast.iter_child_nodes(statement) if isinstance(each, ast.expr))
    return (part for each in own for part in ast.walk(each))


def _aliases(
    statement: ast.stmt, scope: _Scope, functions: _Functions
) -> Iterator[tuple[_Variable, _Variable]]:
    """Each variable that it may give the memory of another, and that other."""
    match statement:
        case ast.Assign(targets, value):
            named = (each for each in targets if not isinstance(each, ast.Subscript))
            for each in named:
                yield from product(scope.variables(each), scope.variables(value))
        case ast.For(target, value) | ast.AnnAssign(target, _, ast.expr() as value):
            yield from product(scope.variables(target), scope.variables(value))
    for call in (each for each in _parts(statement) if isinstance(each, ast.Call)):
        if callee := functions.get(getattr(call.func, "id", "")):
            names = (each.arg for each in (*callee.args.posonlyargs, *callee.args.args))
            given = [*zip(names, call.args, strict=False)]
            for name, value in given + [(each.arg or "", each.value) for each in call.keywords]:
                yield from product([(callee.name, name)], scope.variables(value))


def _changed_by(statement: ast.stmt) -> Iterator[ast.expr]:
    if isinstance(statement, ast.AugAssign):
        yield statement.target
    for part in _parts(statement):
        match part:
            case ast.Subscript(_, _, ast.Store() | ast.Del()) | ast.Attribute(_, _, ast.Store()):
                yield part
            case ast.Call(function, _, keywords):
                yield from (each.value for each in keywords if each.arg == "out")
                if isinstance(function, ast.Attribute) and function.attr in _CHANGING_METHODS:
                    yield from () if _is_numpy(function.value) else [function.value]


def _given_for_effect(statement: ast.stmt, functions: _Functions) -> list[ast.expr]:
    """The arguments of a call whose result is not used, unless it is known what that does."""
    match statement:
        case ast.Expr(ast.Call(function, arguments, keywords)):
            name = getattr(function, "id", None) or getattr(function, "attr", "")
            is_known = name in (*functions, "print", "append", "extend")
            if not is_known and all(each.arg != "out" for each in keywords):
                return [*arguments, *(each.value for each in keywords)]
    return []


def _is_numpy(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id in ("np", "numpy")
