"""From a project's schema files to generated text, reporting every diagnostic on the way."""

from collections.abc import Sequence

from .emit.adapters import emit_adapters
from .emit.cpp import emit_cpp, emit_stubs
from .emit.hosts import emit_table
from .emit.jax import emit_jax
from .emit.library import emit_library
from .emit.onnx import emit_onnx
from .emit.python import emit_python
from .emit.pytorch import emit_torch
from .emit.rules import emit_rules
from .emit.units import emit_units
from .lowering.adapters.operators import callable_entries
from .lowering.adapters.torch import lower_torch
from .lowering.cpp.model import Package
from .lowering.cpp.package import lower
from .lowering.cpp.rows import lower_rows
from .lowering.library.exports import lower_exports
from .lowering.library.support import note_omissions
from .lowering.python import lower_functions
from .project import Project
from .schema import Diagnostics, load
from .schema.loader import collector_paused


@collector_paused()
def generate_files(project: Project, only: Sequence[str] = ()) -> dict[str, str]:
    """Return the text of every generated file, by its path within the output folder."""
    diagnostics = Diagnostics()
    package = _lower(project, only, diagnostics)
    functions = lower_functions(package.operators, diagnostics)
    diagnostics.raise_if_failed()
    entries = callable_entries(package.operators, functions)
    operators = {name: each.operator for name, each in entries.items()}
    torch_module = lower_torch(functions, operators, project.torch, diagnostics)
    rows = lower_rows(package, project.library)
    exports = []
    if project.library:
        note_omissions(package.operators, project.torch, diagnostics)
        exports = lower_exports(package.name, rows, torch_module.schemas, diagnostics)
    files = _bodies(project, package, diagnostics)
    diagnostics.conclude()

    files |= emit_cpp(package) | emit_python(package, functions)
    files |= emit_table(package, rows, files)
    if project.library:
        files |= emit_library(package, project.torch_namespace, exports)
    files |= emit_torch(package.name, project.torch_namespace, package.operators, torch_module)
    files |= emit_adapters(entries, functions) | emit_rules(package)
    files |= emit_jax(project, operators, functions) | emit_onnx(package.name, operators)
    return files | emit_units(files)


def generate_stubs(project: Project, only: Sequence[str] = ()) -> str:
    """Return an empty definition of each kernel."""
    return emit_stubs(_lower(project, only, Diagnostics()))


def _bodies(project: Project, package: Package, diagnostics: Diagnostics) -> dict[str, str]:
    if not any(each.body for each in package.operators):
        return {}
    # Only a project that has bodies pays for importing their compiler.
    from .emit.bodies import check_bodies, emit_bodies

    compiler = check_bodies(package.operators, project.modules, diagnostics)
    diagnostics.raise_if_failed()
    return emit_bodies(package, compiler)


def _lower(project: Project, only: Sequence[str], diagnostics: Diagnostics) -> Package:
    schema = load(project.schemas, diagnostics, project.version)
    diagnostics.raise_if_failed()
    return lower(schema, project.package, only, project.missing_kernels, project.sources)
