"""Writes `<package>.torch`, what it registers, and the table that `opwright.testing` reads."""

from __future__ import annotations

from collections.abc import Sequence

from ..lowering.adapters.torch import TorchModule
from ..schema.model.operator import Operator
from .render import render


def emit_torch(
    package: str, namespace: str | None, operators: Sequence[Operator], module: TorchModule
) -> dict[str, str]:
    files = {"package/_operators.py": render("pytorch/operators.py.jinja", operators=operators)}
    if not module:
        return files
    files["package/torch/__init__.py"] = render("pytorch/module.py.jinja", package=package)
    files["package/_adapters/torch/schemas.py"] = render(
        "pytorch/schemas.py.jinja", namespace=namespace, module=module
    )
    return files
