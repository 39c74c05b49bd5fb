"""Writes `<package>.torch`, and the table of argument roles that `opwright.testing` reads."""

from __future__ import annotations

from collections.abc import Sequence

from ..lowering.adapters.torch import TorchModule, lone_value_count, traced_paths
from ..lowering.python.results import named_result
from ..paths import ADAPTERS
from ..schema.model.contract import Wildcard
from ..schema.model.expression import names_in
from ..schema.model.operator import Operator
from ..schema.model.signature import plain_spelling
from .python_expression import python_default, python_expression
from .render import BANNER, render

# How much of PyTorch has annotations varies by version, which must not fail an author's mypy.
_HEADER = f"# {BANNER}\n# mypy: ignore-errors\n"


def emit_torch(
    package: str, namespace: str | None, operators: Sequence[Operator], module: TorchModule
) -> dict[str, str]:
    files = {"package/_operators.py": render("pytorch/operators.py.jinja", operators=operators)}
    if not module.functions:
        return files
    files["package/torch/__init__.py"] = render(
        "pytorch/module.py.jinja",
        package=package,
        namespace=namespace,
        module=module,
        Wildcard=Wildcard,
        spell=lambda expression, owner: python_expression(expression, owner, module.registered),
        lone_value_count=lone_value_count,
        named_result=named_result,
        names_in=names_in,
        plain_spelling=plain_spelling,
        python_default=python_default,
        traced_paths=traced_paths,
    )
    for path in sorted(ADAPTERS.rglob("*.py")):
        name = path.relative_to(ADAPTERS).as_posix()
        files[f"package/_adapters/{name}"] = _HEADER + path.read_text(encoding="utf-8")
    return files
