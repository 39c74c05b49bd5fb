"""Connects a package with each framework. This folder is copied into it, as `_adapters`.

The extension imports this module and no other, so it imports nothing that Python has not loaded.
"""

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any


def _generated_at() -> int | None:
    """A build in place rewrites this list whenever it changes the package's Python."""
    manifest = f"{__path__[0]}/../.opwright-files"
    return os.stat(manifest).st_mtime_ns if os.access(manifest, os.F_OK) else None  # noqa: PTH116


_GENERATED_AT = _generated_at()
IMPORTED_AT = time.time_ns()


def refuse_if_rebuilt() -> None:
    """For generated modules, which are imported late and must describe the kernels that run."""
    if _generated_at() != _GENERATED_AT:
        package = __name__.rpartition(".")[0]
        raise ImportError(f"{package} has been rebuilt: restart Python to use the new build")


def connect() -> None:
    """Register the operators with PyTorch as soon as the program has imported both."""
    after_import("torch", _register_with_torch)


def load_torch(is_required: bool) -> bool:
    """Get ready for a call that PyTorch has to see, and say whether that worked."""
    try:
        from .torch.registration.library import library

        library().finish()
    except Exception as error:
        if is_required:
            raise
        import warnings

        package = __name__.rpartition(".")[0]
        message = f"PyTorch will not see {package}'s calls on plain tensors: {error}"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
        return False
    return True


def protect_constants(name: str, constants: "dict[str, str]") -> None:
    """Of a module that is named in full or from the package, if the program ever imports it."""
    module = (__name__.rpartition(".")[0] + name).rstrip(".") if name[0] == "." else name

    def protect() -> None:
        from .common.constants import protect

        protect(module, constants)

    after_import(module, protect)


def after_import(name: str, action: "Callable[[], object]") -> None:
    """Run `action` when the program has imported a module, which may be now or never."""
    if sys.modules.get(name) is not None:
        action()
    else:
        sys.meta_path.insert(0, _Waiter(name, action))


def _register_with_torch() -> None:
    try:
        from .torch.registration.library import library

        library()
    except Exception:  # noqa: BLE001
        return  # Plain calls need none of it, and the first call that does raises this again.


class _Waiter:
    """An import finder that leaves the finding to the others, and only notes when it is loaded."""

    def __init__(self, name: str, action: "Callable[[], object]") -> None:
        self.name, self.action, self.is_searching = name, action, False

    def find_spec(self, name: str, path: object, target: object = None) -> "ModuleSpec | None":
        if name != self.name or self.is_searching:
            return None
        from importlib.util import find_spec

        self.is_searching = True
        try:
            spec = find_spec(name)
        finally:
            self.is_searching = False
        if spec and spec.loader:
            self.follow(spec.loader)
        return spec

    def follow(self, loader: "Any") -> None:
        execute = loader.exec_module

        def exec_module(module: "ModuleType") -> None:
            execute(module)
            # One loader may serve a whole archive.
            if module.__name__ == self.name:
                self.name = ""
                self.action()

        loader.exec_module = exec_module
