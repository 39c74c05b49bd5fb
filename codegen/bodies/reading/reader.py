"""One reading of a body: the calls that are under way, and the faults found so far."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, repeat
from pathlib import PurePath
from typing import Any

from ..tree.builder import Builder
from ..tree.dtypes import constant
from ..tree.nodes import Array, Role
from .arrays import Arrays
from .decorators import casts, is_cached
from .expressions import REFUSED, Expressions
from .flow import RESULT
from .library import require_parameters
from .memory import Findings, Memory, with_parts
from .modules import Constant, Helper, Module
from .number_functions import construct
from .numbers import Numbers
from .objects import DType, List, Maybe, Number, View, as_number
from .promotion import held_as
from .refusals import (
    MAX_NESTING,
    MAX_OPERATIONS,
    TOO_DEEP,
    AlreadyRefusedError,
    LimitError,
    RefusalError,
)
from .statements import Statements
from .tables import table_of
from .variables import ABSENT, views_in

_Kind = inspect.Parameter


class Reader:
    def __init__(self, findings: Findings) -> None:
        self.b = Builder()
        self.arrays = Arrays(Numbers(self.b), Memory(self.b, findings, self._place, self._in_use))
        self.refusals: list[RefusalError] = []
        self._nodes: list[Any] = []
        self._calls: list[tuple[Helper | Constant, Expressions, int]] = []
        self._steps = 0
        self._constants: dict[Constant, Any] = {}

    @contextmanager
    def at(self, module: Module, node: Any) -> Iterator[None]:
        """Read a statement or an expression, which is then where its faults are said to be.

        Those of the prelude are the faults of the author's call.
        """
        numbers = self.arrays.n
        outer = numbers.where
        if not module.is_prelude:
            numbers.where = f"{PurePath(module.source.name).name}:{node.lineno}"
        self._nodes.append(node)
        try:
            self._check_limits()
            yield
        except RefusalError as error:
            if not (error.location or module.is_prelude):
                error.location = module.location(node)
            raise
        finally:
            self._nodes.pop()
            numbers.where = outer

    def refuse(self, error: RefusalError | AlreadyRefusedError) -> None:
        if isinstance(error, LimitError) or (
            isinstance(error, RefusalError) and not error.location
        ):
            raise error
        if isinstance(error, RefusalError):
            self.refusals.append(error)

    def call(
        self,
        helper: Helper,
        arguments: list[Any],
        keywords: dict[str, Any],
        on_return: Callable[[Any], None] | None = None,
    ) -> Any:
        """Inline a function. Its result is returned, unless `on_return` takes it."""
        frame = Statements(self, helper.module, helper.own_names)
        frame.on_return = on_return or partial(frame.bind, RESULT)
        _refuse_wrappers(helper)
        given = _bound(helper, arguments, keywords)
        dtypes, result_dtype = ([], None) if on_return else casts(helper.node)
        with self._calling(helper, frame, f"'{helper.node.name}' calls itself"):
            for (name, thing), dtype in zip(given.items(), chain(dtypes, repeat(None))):  # noqa: B905
                value = self._default(helper, thing) if isinstance(thing, ast.expr) else thing
                frame.bind(name, self._cast(value, dtype))
            frame.block(helper.steps)
        result = frame.variables.get(RESULT)
        if result is REFUSED or (result is ABSENT and self.refusals):
            raise AlreadyRefusedError
        if isinstance(result, Maybe) and not result.can_be_none:
            result = result.value
        result = _read_only(result) if is_cached(helper.node) else result
        return None if result is ABSENT else self._cast(result, result_dtype)

    def call_elementwise(
        self, helper: Helper, arguments: list[Any], keywords: dict[str, Any]
    ) -> Any:
        return self.arrays.map(
            lambda *numbers: as_number(self.call(helper, list(numbers), keywords)), *arguments
        )

    def compute_constants(self) -> None:
        for each in list(self.arrays.memory.findings.constants):
            self.constant(each)

    def constant(self, found: Constant) -> Any:
        """A module's constant. One that takes work is computed once, outside every loop."""
        if found in self._constants:
            return self._constants[found]
        size, findings = self.b.size, self.arrays.memory.findings
        thing = self._computed(found)
        if not self.b.depth:
            self._constants[found] = thing
        elif self.b.size > size and found not in findings.constants:
            findings.constants.append(found)
            findings.have_changed = True
        return thing

    def _computed(self, found: Constant) -> Any:
        frame = Expressions(self, found.module, set())
        with self._calling(found, frame, "a constant is defined in terms of itself"):
            thing = self._table(frame, found.node) or self.arrays.settled(
                frame.evaluate(found.node)
            )
        for position in found.path:
            if not isinstance(thing, tuple) or position >= len(thing):
                raise RefusalError(
                    "this constant is unpacked from what is not a tuple of that size"
                )
            thing = thing[position]
        if isinstance(thing, List) or any(views_in(thing)):
            found.module.require_unchanged(found.name)
        return _read_only(thing)

    def _table(self, frame: Expressions, node: ast.expr) -> View | None:
        if not (table := table_of(frame, node)):
            return None
        shape, type_, elements = table
        sizes = with_parts(tuple(map(constant, shape)), type_)
        array = Array("table", held_as(type_), sizes, Role.TABLE, elements=elements)
        return self.adopt(self.arrays.memory.declare(array, type_, self.arrays.memory.key("table")))

    def adopt(self, view: View) -> View:
        """An array that the body did not make, or its copy if it has to be in a pool."""
        if self.arrays.memory.findings.pool_of(view.site) is None:
            return view
        return replace(self.arrays.copy(view, site=view.site), owner=view.owner)

    @contextmanager
    def _calling(
        self, callee: Helper | Constant, frame: Expressions, circle: str
    ) -> Iterator[None]:
        if any(callee == each for each, _, _ in self._calls):
            raise RefusalError(circle, "write it as a loop")
        self._calls.append((callee, frame, id(self._nodes[-1]) if self._nodes else 0))
        try:
            yield
        finally:
            self._calls.pop()

    def _cast(self, thing: Any, dtype: str | None) -> Any:
        if dtype and isinstance(thing, Number):
            return construct(self.arrays, DType(dtype), thing)
        return thing

    def _default(self, helper: Helper, node: ast.expr) -> Any:
        return self.constant(Constant(helper.module, node))

    def _check_limits(self) -> None:
        self._steps += 1
        if max(self.b.size, self._steps // 4) > MAX_OPERATIONS:
            message = f"the body has more than the limit of {MAX_OPERATIONS:,} operations"
            raise LimitError(
                message, "each call of a helper counts; use loops, or several operators"
            )
        if max(self.b.depth, len(self._calls), len(self._nodes) // 3) > MAX_NESTING:
            raise LimitError(*TOO_DEEP)

    def _place(self) -> tuple[int, ...]:
        return (
            *(caller for _, _, caller in self._calls),
            id(self._nodes[-1]) if self._nodes else 0,
        )

    def _in_use(self) -> Iterator[View]:
        yield from views_in(tuple(self._constants.values()))
        for _, frame, _ in self._calls:
            for thing in frame.variables.values():
                yield from views_in(thing)


def _read_only(thing: Any) -> Any:
    if isinstance(thing, tuple):
        return type(thing)(map(_read_only, thing))
    return replace(thing, owner="a constant of the module") if isinstance(thing, View) else thing


def _bound(helper: Helper, arguments: list[Any], keywords: dict[str, Any]) -> dict[str, Any]:
    """What each parameter is given, or else the expression of its default."""
    name, node = helper.node.name, helper.node.args
    if node.kwarg:
        raise RefusalError(f"'{name}' takes **{node.kwarg.arg}", "name each parameter")
    names = [*node.posonlyargs, *node.args]
    defaults = [*[None] * (len(names) - len(node.defaults)), *node.defaults]
    listed = [
        *(
            (each, _Kind.POSITIONAL_OR_KEYWORD, default)
            for each, default in zip(names, defaults, strict=True)
        ),
        *([(node.vararg, _Kind.VAR_POSITIONAL, None)] if node.vararg else ()),
        *(
            (each, _Kind.KEYWORD_ONLY, default)
            for each, default in zip(node.kwonlyargs, node.kw_defaults, strict=True)
        ),
    ]
    signature = inspect.Signature(
        [_Kind(each.arg, kind, default=default or _Kind.empty) for each, kind, default in listed]
    )
    if helper.module.is_prelude:
        require_parameters(name.removesuffix("_method").strip("_"), signature, arguments, keywords)
    try:
        bound = signature.bind(*arguments, **keywords)
    except TypeError as error:
        raise RefusalError(f"{name}(): {error}") from None
    bound.apply_defaults()
    return dict(bound.arguments)


def _refuse_wrappers(helper: Helper) -> None:
    """A decorator is seen through, unless it can be seen to wrap the function in other code."""
    for node in helper.node.decorator_list:
        decorator: Any = helper.module
        try:
            for name in ast.unparse(getattr(node, "func", node)).split("."):
                decorator = decorator.lookup(name) if isinstance(decorator, Module) else None
        except RefusalError:
            continue
        functions = ast.walk(decorator.node) if isinstance(decorator, Helper) else ()
        for function in (each for each in functions if isinstance(each, ast.FunctionDef)):
            given = {each.arg for each in function.args.args}
            calls = (each.func for each in ast.walk(function) if isinstance(each, ast.Call))
            if any(isinstance(each, ast.Name) and each.id in given for each in calls):
                message = (
                    f"this decorator wraps '{helper.node.name}' in code that a body would skip"
                )
                raise RefusalError(message, "remove it", helper.module.location(node))
