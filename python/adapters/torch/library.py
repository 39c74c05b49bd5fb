"""Connects a package's extension with PyTorch."""

import importlib
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

import torch

from .calls import Form, front
from .operator import Operator


class Library:
    """PyTorch forgets the operators when this is collected."""

    def __init__(self, package: str, namespace: str | None = None) -> None:
        self.package = package
        self.namespace = namespace or package.replace(".", "_")
        self.extension: Any = importlib.import_module(f"{package}._C")
        self.handle = torch.library.Library(self.namespace, "FRAGMENT")
        self.operators: dict[str, Operator] = {}
        self.fronts: dict[str, Callable[..., Any]] = {}

    def define(self, schema: str, **parts: Any) -> None:
        self.operators[schema.partition("(")[0]] = Operator(self, schema, **parts)

    def take_over(
        self, name: str, forms: Sequence[Form], traced: Sequence[str] = (), eager: bool = True
    ) -> None:
        """Route the calls of `name` that need PyTorch, and all that it traces at `traced`."""
        self.fronts[name] = front(name, forms)
        if eager:
            self.extension._set_redirect(name, self.fronts[name])
        for function in {self.find(path) for path in traced}:
            substitute = torch.compiler.substitute_in_graph(function, skip_signature_check=True)
            substitute(front(name, forms))

    def find(self, path: str) -> Any:
        """The extension's object at a path such as "norm" or "linalg.norm"."""
        module, _, name = path.rpartition(".")
        return getattr(getattr(self.extension, module) if module else self.extension, name)

    def import_fakes(self) -> None:
        """The author's own fake kernels come last, and so replace the generated ones."""
        if find_spec(f"{self.package}.fakes"):
            importlib.import_module(f"{self.package}.fakes")
