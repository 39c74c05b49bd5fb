"""Pickles an inline package, or a function in one, as the texts that it was built from.

A pickle is a call of `restore`, and is a stored format: keep its name, and what format 1 means.
"""

import copyreg
import json
import pkgutil
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from opwright.codegen.errors import InputError
from opwright.codegen.inline import importing, modules
from opwright.codegen.inline.operators.definition import Definition
from opwright.codegen.inline.recipe import Recipe

from . import _decorated
from ._errors import BuildError

FORMAT = 1

# A source is the JSON of a `Recipe` or a `Definition`, with the name of the `build` that was
# pickled. A recipe's also has the author's `inputs` to that build, which are not in its texts.
_packages: dict[str, ModuleType] = {}
_sources: dict[str, str] = {}
_building = threading.Lock()


def register(package: ModuleType, fields: dict[str, Any]) -> None:
    """Make a package and its functions picklable. It was built from these fields."""
    source = json.dumps({**fields, "build": package.__name__})
    _packages[source], _sources[package.__name__] = package, source
    package.__class__ = _Package
    for name, kind in vars(package._C).items():
        if isinstance(kind, type) and issubclass(kind, tuple):
            copyreg.pickle(kind, partial(_reduce_result, _LaterFunction(source, f"._C:{name}")))


def restore(version: int, source: str, path: str) -> Any:
    """What has that path in the package. It is compiled on its first use, and never here.

    A cluster unpickles on its scheduler, and in the event loops of its workers. There a build would
    stop their heartbeats, and its error would reach nobody.
    """
    if version != FORMAT:
        raise ValueError(
            f"this operator's pickle has format {version}: upgrade Opwright to read it"
        )
    with suppress(OSError, InputError):
        if source in _packages or _is_cached(source):
            found = _find(_loaded(source), path)
            # A scheduler pickles it again, and would give only the name of a Python function.
            if not isinstance(found, FunctionType):
                return found
    return _LaterFunction(source, path) if path else _LaterPackage(source)


class _Package(ModuleType):
    def __reduce__(self) -> Any:
        return restore, (FORMAT, _sources[self.__name__], "")

    def __portable__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Stands for one of the package's Python functions in a pickle."""
        return _LaterFunction(_sources[self.__name__], _path_of(function))


class _LaterPackage:
    def __init__(self, source: str) -> None:
        self._source = source

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(_built(self._source), name)

    def __reduce__(self) -> Any:
        return restore, (FORMAT, self._source, "")


class _LaterFunction:
    def __init__(self, source: str, path: str) -> None:
        self._source, self._path = source, path

    @cached_property
    def built(self) -> Any:
        return _find(_built(self._source), self._path)

    def __getattr__(self, name: str) -> Any:
        """Only an operator's own attributes are worth a build. Dask probes for many others."""
        if name not in ("entry", "package"):
            raise AttributeError(name)
        return getattr(self.built, name)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.built(*args, **kwargs)

    def __reduce__(self) -> Any:
        return restore, (FORMAT, self._source, self._path)


def plain(function: Callable[..., Any]) -> Callable[..., Any]:
    """What was pickled, if this is what stands for it until it is built."""
    return function.built if isinstance(function, _LaterFunction) else function


def _path_of(function: Callable[..., Any]) -> str:
    """As in "._C:gain". The package itself may have another name in another process."""
    _, dot, module = function.__module__.partition(".")
    return f"{dot}{module}:{function.__name__}"


def _find(package: ModuleType, path: str) -> Any:
    return pkgutil.resolve_name(package.__name__ + path) if path else package


def _fields(source: str) -> dict[str, Any]:
    return {
        key: value for key, value in json.loads(source).items() if key not in ("build", "inputs")
    }


def _is_cached(source: str) -> bool:
    fields = _fields(source)
    if "entry" in fields:
        return bool(Definition(**fields).is_built())
    return bool(modules.is_built(Recipe(**fields)))


def _loaded(source: str) -> ModuleType:
    if source not in _packages:
        fields = _fields(source)
        if "entry" in fields:
            package = _decorated.load(Definition(**fields)).package
        else:
            folder = modules.package_for(Recipe(**fields))
            fields["inputs"] = modules.own_inputs(folder)
            _require_same(json.loads(source).get("inputs", fields["inputs"]), fields["inputs"])
            package = importing.package_in(folder)
        register(package, fields)
        _packages[source] = package
    return _packages[source]


def _require_same(there: list[str], here: list[str]) -> None:
    if set(there) != set(here):
        had, has = (", ".join(sorted({*a} - {*b})) for a, b in ((there, here), (here, there)))
        raise InputError(
            f"it was built with {had or 'nothing more'}, but this process has {has or 'none'}: "
            "give it the same headers and flags, or put their text in the source"
        )


def _built(source: str) -> ModuleType:
    try:
        with _building:
            return _loaded(source)
    except InputError as error:
        fields = _fields(source)
        name = Definition(**fields).name if "entry" in fields else fields["name"]
        raise BuildError(f"{name} could not be built where it was unpickled:\n{error}") from None


def _reduce_operator(operator: _decorated.Operator) -> Any:
    return restore, (FORMAT, _sources[operator.package.__name__], ":__operator__")


def _reduce_result(kind: _LaterFunction, result: tuple[Any, ...]) -> Any:
    return kind, tuple(result)


def _reduce_builtin(otherwise: Callable[[Any], Any], function: BuiltinFunctionType) -> Any:
    """An extension's functions have Python's own type, which is what makes their calls quick."""
    package = str(function.__module__).partition(".")[0]
    if package not in _sources:
        return otherwise(function)
    return restore, (FORMAT, _sources[package], _path_of(function))


_before = copyreg.dispatch_table.get(BuiltinFunctionType, BuiltinFunctionType.__reduce__)
copyreg.pickle(BuiltinFunctionType, partial(_reduce_builtin, _before))
copyreg.pickle(_decorated.Operator, _reduce_operator)
