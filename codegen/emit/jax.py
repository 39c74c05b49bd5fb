"""Writes `<package>.jax`, and what its adapter needs beyond the operators' description."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..lowering.adapters.jax import can_be_captured, obstacle
from ..lowering.python.model import METHOD, PACKAGE, Function
from ..lowering.python.namespace import submodules
from ..project import Project
from ..schema.model.constants import CODES
from ..schema.model.operator import Operator
from ..schema.model.signature import Kind
from .render import BANNER, render


def emit_jax(
    project: Project, operators: Mapping[str, Operator], functions: Sequence[Function]
) -> dict[str, str]:
    refused = {name: reason for name, each in operators.items() if (reason := obstacle(each))}
    support = render(
        "jax/support.py.jinja",
        refused=refused,
        captured=[name for name, each in operators.items() if can_be_captured(each)],
        constants=CODES[Kind.LAYOUT] | CODES[Kind.MEMORY_FORMAT],
    )
    files = {"package/_adapters/jax/support.py": support}
    names = (*submodules(functions), *(each.name for each in functions))
    if "jax" not in names and not _has_own_module(project):
        places: dict[str, list[Function]] = {PACKAGE: []}
        for function in functions:
            for place in (each for each in function.places if each != METHOD):
                places.setdefault(place, []).append(function)
        files["package/jax.py"] = render(
            "jax/module.py.jinja",
            package=project.package,
            functions=places.pop(PACKAGE),
            submodules=places,
        )
    return files


def _has_own_module(project: Project) -> bool:
    """An author who has used the name keeps it. Tracers reach the operators all the same."""
    module = project.package_dir / "jax.py"
    if module.is_file():
        return BANNER.encode() not in module.read_bytes().partition(b"\n")[0]
    return module.with_suffix("").is_dir()
