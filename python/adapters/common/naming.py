"""Lets `<package>.torch` be imported into a package whose own code says `import torch`."""

import sys
from types import ModuleType
from typing import Any


def keep_global(module_name: str) -> None:
    """Python is about to bind the submodule over the global of its name. Keep it out of them."""
    package_name, _, name = module_name.rpartition(".")
    package, framework = sys.modules[package_name], sys.modules[name]
    if vars(package).get(name) is not framework:
        return

    def bind(self: ModuleType, value: Any) -> None:
        if value is not sys.modules.get(module_name):
            vars(self)[name] = value

    submodule = property(lambda _: sys.modules.get(module_name, framework), bind)
    package.__class__ = type("module", (type(package),), {name: submodule})
