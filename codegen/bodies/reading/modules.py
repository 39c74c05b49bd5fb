"""Finds what a global name means, by reading modules and never importing them."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.machinery import PathFinder
from importlib.util import decode_source, resolve_name
from pathlib import Path
from typing import Any

from ...schema.text.source import Location, Source, Span
from .changes import changes_in, is_script_only
from .decorators import is_vectorized
from .flow import Step, steps_of
from .library import exists
from .objects import Library
from .refusals import RefusalError

LIBRARIES = ("numpy", "math", "cmath", "numba", "scipy", "sys", "builtins")
# What a decorated function's module assigns in place of a global that no body can use.
UNUSABLE = "unusable_in_a_body"
_PRELUDE = {
    "numpy": "numpy_functions.py",
    "math": "math_functions.py",
    "scipy.special": "scipy_functions.py",
}


@dataclass(eq=False)
class Helper:
    module: Module
    node: ast.FunctionDef

    @cached_property
    def steps(self) -> list[Step]:
        return steps_of(self.node)

    @cached_property
    def own_names(self) -> set[str]:
        names = (each for each in ast.walk(self.node) if isinstance(each, ast.Name))
        return {each.id for each in names if isinstance(each.ctx, ast.Store)}

    @cached_property
    def is_elementwise(self) -> bool:
        return is_vectorized(self.node)


@dataclass(frozen=True)
class Constant:
    """A name that a module assigns once. `path` leads to it, where a tuple is unpacked."""

    module: Module
    node: ast.expr
    path: tuple[int, ...] = ()
    name: str = ""

    @property
    def text(self) -> str:
        return f"({ast.unparse(self.node)})" + "".join(f"[{each}]" for each in self.path)


@dataclass(eq=False)
class Module:
    name: str
    package: str
    source: Source
    modules: Modules
    is_prelude: bool = False
    # The constants and helpers that have been looked up. Only its own constants have a value.
    names_read: dict[str, Constant | None] = field(default_factory=dict)
    # Each statement that binds or changes a name, or None for one that is only sometimes run.
    _bindings: dict[str, list[tuple[ast.AST, Callable[[], Any] | None]]] = field(
        default_factory=dict
    )
    _starred: list[str] = field(default_factory=list)
    # Where the elements of each name may be changed, if it is an array or a list.
    _changes: dict[str, str] = field(default_factory=dict)
    # Where another module may change each name, whatever it is.
    _changed_from_outside: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        try:
            tree = ast.parse(self.source.text)
            compile(tree, self.source.name, "exec", dont_inherit=True)
        except SyntaxError as error:
            start = self._offset(error.lineno or 1, 0) + (error.offset or 1) - 1
            raise RefusalError(error.msg, "", Span(self.source, start, start).location) from None
        except (RecursionError, MemoryError):
            raise RefusalError(f"{self.source.name} is nested too deeply for Python") from None
        self._read(tree.body, is_certain=True)
        for node in (each for each in ast.walk(tree) if isinstance(each, ast.Global)):
            for name in node.names:
                self._bindings.setdefault(name, []).append((node, None))
        self._changes = {name: self._place(node) for name, node in changes_in(tree).items()}

    @property
    def names(self) -> list[str]:
        return list(self._bindings)

    def location(self, node: Any) -> Location:
        start = self._offset(node.lineno, node.col_offset)
        return Span(self.source, start, self._offset(node.end_lineno, node.end_col_offset)).location

    def lookup(self, name: str) -> Any:
        """A `Helper`, `Constant`, `Module` or `Library`, or None if the module lacks the name."""
        found = self._meaning(name)
        if isinstance(found, Helper | Constant):
            own = found if isinstance(found, Constant) and found.module is self else None
            self.names_read[name] = own
        if isinstance(found, Constant) and name in self._changes:
            found.module._changes.setdefault(found.name, self._changes[name])
        for dotted in self._changes if isinstance(found, Module) else ():
            if dotted.startswith(f"{name}."):
                found._changed_from_outside.setdefault(
                    dotted[len(name) + 1 :], self._changes[dotted]
                )
        return found

    def _meaning(self, name: str) -> Any:
        if name in self._changed_from_outside:
            raise _changed(name, self._changed_from_outside[name])
        if not (bindings := self._bindings.get(name)):
            found = (self.modules.member(each, name) for each in reversed(self._starred))
            return next(
                (e for e in found if e and (not isinstance(e, Library) or is_known(e))), None
            )
        imports = [each for each in bindings if isinstance(each[0], ast.Import | ast.ImportFrom)]
        if all(isinstance(node, ast.FunctionDef) and meaning for node, meaning in bindings):
            bindings = bindings[-1:]
        elif imports and imports[0][1] and isinstance(library := imports[0][1](), Library):
            return library  # Any other binding stands in for it where it is not installed.
        node, meaning = bindings[-1]
        if len(bindings) > 1 or meaning is None:
            raise _changed(name, self._place(node))
        return meaning()

    def require_unchanged(self, name: str) -> None:
        """For a name that turns out to be an array or a list."""
        if name in self._changes:
            raise _changed(name, self._changes[name])
        # That module is still running when the package sets out to protect its constants.
        if name and self.name == self.modules.package:
            message = f"'{name}' is in {self.source.name}, where nothing can keep it constant"
            raise RefusalError(message, "assign it in another module")

    def _place(self, node: Any) -> str:
        return f"line {node.lineno} of {self.source.name}"

    @cached_property
    def _lines(self) -> list[tuple[int, bytes]]:
        lines, start = [], 0
        for line in self.source.text.split("\n"):
            lines.append((start, line.encode()))
            start += len(line) + 1
        return lines

    def _offset(self, line: int, column: int) -> int:
        start, text = self._lines[min(line, len(self._lines)) - 1]
        return start + len(text[:column].decode())

    def _read(self, statements: list[Any], is_certain: bool) -> None:
        for node in statements:
            is_import = isinstance(node, ast.Import | ast.ImportFrom)
            for name, meaning in self._bound_by(node):
                binding = (node, meaning if is_certain or is_import else None)
                self._bindings.setdefault(name, []).append(binding)
            if is_script_only(node):
                continue
            always = isinstance(node, ast.If) and getattr(node.test, "value", None) is True
            if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                for part in ("body", "orelse", "handlers", "finalbody", "cases"):
                    self._read(getattr(node, part, []), is_certain and always)

    def _bound_by(self, node: ast.stmt) -> Iterator[tuple[str, Callable[[], Any] | None]]:
        match node:
            case ast.FunctionDef():
                helper = Helper(self, node)
                yield node.name, lambda: helper
            case ast.Import(names):
                for each in names:
                    name = each.name if each.asname else each.name.partition(".")[0]
                    yield each.asname or name, lambda name=name: self.modules.require(name)  # type: ignore[misc]
            case ast.ImportFrom(module, names, level):
                yield from self._imported("." * level + (module or ""), names)
            case ast.Assign(targets, value):
                for target in targets:
                    yield from self._assigned(target, value, ())
            case ast.AnnAssign(target, _, value) if value:
                yield from self._assigned(target, value, ())
            case ast.AugAssign(target) | ast.For(target):
                yield from ((name, None) for name in _assigned_names(target))
            case ast.With(items):
                targets = [each.optional_vars for each in items if each.optional_vars]
                yield from ((name, None) for each in targets for name in _assigned_names(each))

    def _imported(self, module: str, names: list[ast.alias]) -> Iterator[tuple[str, Any]]:
        def member(name: str) -> Any:
            owner = resolve_name(module, self.package) if self.package else module
            if (found := self.modules.member(owner, name)) is None:
                self.modules.require(owner)
                raise RefusalError(f"module '{owner}' has no '{name}' that a body can use")
            return found

        for each in names:
            if each.name == "*":
                self._starred.append(resolve_name(module, self.package or "."))
            else:
                yield each.asname or each.name, lambda name=each.name: member(name)

    def _assigned(self, target: ast.expr, value: ast.expr, path: tuple[int, ...]) -> Iterator[Any]:
        def refuse() -> None:
            message = f"'{ast.unparse(target)}' is {ast.literal_eval(value.args[0])}"  # type: ignore[attr-defined]
            raise RefusalError(
                message, "a body can use numbers, tuples, small arrays and functions"
            )

        if isinstance(target, ast.Name):
            is_unusable = getattr(getattr(value, "func", None), "id", "") == UNUSABLE
            yield (
                target.id,
                refuse if is_unusable else lambda: Constant(self, value, path, target.id),
            )
        elif isinstance(target, ast.Tuple | ast.List) and not any(
            isinstance(each, ast.Starred) for each in target.elts
        ):
            for position, each in enumerate(target.elts):
                yield from self._assigned(each, value, (*path, position))
        else:
            yield from ((name, None) for name in _assigned_names(target))


def _changed(name: str, place: str) -> RefusalError:
    return RefusalError(
        f"'{name}' is not a constant: {place} may change it",
        "assign it once, from a function if need be, or pass it as an argument",
    )


def _assigned_names(target: ast.expr) -> list[str]:
    names = (each for each in ast.walk(target) if isinstance(each, ast.Name))
    return [each.id for each in names if isinstance(each.ctx, ast.Store)]


def is_known(library: Library) -> bool:
    return exists(library.name) or bool(from_prelude(library))


def from_prelude(library: Library) -> Helper | None:
    """A library's function that is itself written as a body."""
    owner, _, name = library.name.rpartition(".")
    if exists(library.name) or owner not in _PRELUDE or name.startswith("_"):
        return None
    module = _prelude(_PRELUDE[owner])
    found = (library.bound and module.lookup(f"_{name}_method")) or module.lookup(name)
    return found if isinstance(found, Helper) else None


@cache
def _prelude(file: str) -> Module:
    text = (Path(__file__).parents[1] / "prelude" / file).read_bytes()
    return Module(file, "", Source(file, text), Modules(""), is_prelude=True)


class Modules:
    """A package's modules, under `folder`, and whatever they import.

    `texts` has any that are not files, each as its file's name and its text.
    """

    def __init__(
        self,
        package: str,
        folder: Path | None = None,
        texts: Mapping[str, tuple[str, str]] | None = None,
        files_read: list[Path] | None = None,
    ) -> None:
        self.package, self.folder, self.texts = package, folder, texts or {}
        self.files_read = [] if files_read is None else files_read
        self._modules: dict[str, Module | None] = {}
        self._asking: set[tuple[str, str]] = set()

    def require(self, name: str) -> Module | Library:
        if name.partition(".")[0] in LIBRARIES:
            return Library(name)
        if not (module := self._find(name)):
            raise RefusalError(f"no Python source was found for the module '{name}'")
        return module

    def member(self, owner: str, name: str) -> Any:
        if owner.partition(".")[0] in LIBRARIES:
            return Library(f"{owner}.{name}")
        found = None
        if (owner, name) not in self._asking and (module := self._find(owner)):
            self._asking.add((owner, name))
            try:
                found = module.lookup(name)
            finally:
                self._asking.remove((owner, name))
        return found or self._find(f"{owner}.{name}")

    def names_read(self, bodies: Iterable[str]) -> dict[str, dict[str, str]]:
        """The text of each constant that the `bodies` use, by module, and "" for any other name.

        The package's own modules are named relative to it, since it can be moved.
        """
        own = {f".{each}" for each in bodies}
        found: dict[str, dict[str, str]] = {}
        for module in filter(None, self._modules.values()):
            where = module.name
            if f"{where}.".startswith(f"{self.package}."):
                where = where.removeprefix(self.package) or "."
            read = sorted(module.names_read.items())
            names = {k: v.text if v else "" for k, v in read if f"{where}.{k}" not in own}
            found |= {where: names} if names else {}
        return found

    def _find(self, name: str) -> Module | None:
        if name in self._modules:
            return self._modules[name]
        module = None
        if name in self.texts:
            file, text = self.texts[name]
            module = Module(name, "", Source(file, text.encode()), self)
        elif path := self._path(name):
            self.files_read.append(path)
            try:
                text = decode_source(path.read_bytes())
            except (SyntaxError, UnicodeDecodeError) as error:
                raise RefusalError(f"{path} cannot be read: {error}", "save it as UTF-8") from None
            shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
            package = name if path.name == "__init__.py" else name.rpartition(".")[0]
            module = Module(name, package, Source(str(shown), text.encode()), self)
        self._modules[name] = module
        return module

    def _path(self, name: str) -> Path | None:
        if self.folder and f"{name}.".startswith(f"{self.package}."):
            folders, parts = [self.folder], name[len(self.package) :].split(".")[1:]
        else:
            top, *parts = name.split(".")
            # Whoever can import the package can import what lies beside it.
            beside = [str(self.folder.parents[self.package.count(".")])] if self.folder else []
            if not (spec := PathFinder.find_spec(top, [*beside, *sys.path])):
                return None
            locations = spec.submodule_search_locations or [str(spec.origin).removesuffix(".py")]
            folders = [Path(each) for each in locations]
        stems = (folder.joinpath(*parts) for folder in folders)
        paths = (path for stem in stems for path in (stem / "__init__.py", Path(f"{stem}.py")))
        return next((path for path in paths if path.is_file()), None)
