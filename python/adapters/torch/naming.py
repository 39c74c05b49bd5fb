"""Lets `<package>.torch` be imported into a package whose own code says `import torch`."""

import sys
from types import ModuleType
from typing import Any

import torch


def keep_global_torch(module_name: str) -> None:
    """Python is about to bind the submodule over that global. Keep it out of the globals."""
    package = sys.modules[module_name.rpartition(".")[0]]
    if vars(package).get("torch") is not torch:
        return

    def bind(self: ModuleType, value: Any) -> None:
        if value is not sys.modules.get(module_name):
            vars(self)["torch"] = value

    submodule = property(lambda _: sys.modules.get(module_name, torch), bind)
    package.__class__ = type("module", (type(package),), {"torch": submodule})
