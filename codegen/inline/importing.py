"""Imports an inline package under a name of its own, and makes its short name lead to it.

An extension cannot be unloaded, and frameworks remember operators by name. So each build is a
separate package, and one that is still in use keeps its own kernels on every route.
"""

import importlib
import sys
import threading
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

_ADAPTERS = ("torch", "jax")
_lock = threading.RLock()


def load(name: str, folder: Path) -> ModuleType:
    with _lock:
        package = package_in(folder)
        previous = _aliases.latest.get(name)
        if package is not previous:
            _aliases.redirect(name, package)
            # Whoever had connected the last build to a framework is still using it there.
            for adapter in _ADAPTERS:
                if previous and f"{previous.__name__}.{adapter}" in sys.modules:
                    getattr(package, adapter, None)
            if fakes := sys.modules.get(f"{package.__name__}.fakes"):
                fakes.take_short_name()
        return package


def package_in(folder: Path) -> ModuleType:
    with _lock:
        return sys.modules.get(folder.name) or _import(folder)


def _import(folder: Path) -> ModuleType:
    spec = spec_from_file_location(folder.name, folder / "__init__.py")
    assert spec is not None
    assert spec.loader is not None
    package = sys.modules[folder.name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(package)
    except BaseException:
        del sys.modules[folder.name]
        raise
    return package


class _Aliases:
    """A finder and loader by which ``import mylib.torch`` means that of the latest ``mylib``."""

    def __init__(self) -> None:
        self.latest: dict[str, ModuleType] = {}
        self._taken: set[str] = set()

    def redirect(self, name: str, package: ModuleType) -> None:
        self.latest[name] = package
        if name not in self._taken and (name in sys.modules or find_spec(name)):
            return  # Somebody else's module keeps its name.
        if not self._taken:
            sys.meta_path.insert(0, self)
        self._taken.add(name)
        for alias in [each for each in sys.modules if each.startswith(f"{name}.")]:
            del sys.modules[alias]
        sys.modules[name] = package

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        top, dot, rest = name.partition(".")
        if top not in self._taken:
            return None
        real = f"{self.latest[top].__name__}{dot}{rest}"
        exists = real in sys.modules or find_spec(real)
        return ModuleSpec(name, self, loader_state=real) if exists else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        assert placeholder.__spec__ is not None
        real = importlib.import_module(placeholder.__spec__.loader_state)
        sys.modules[placeholder.__name__] = real


_aliases = _Aliases()
