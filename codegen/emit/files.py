"""Everything that is generated for a package."""

from __future__ import annotations

from ..lowering.model import Package
from ..lowering.python import lower_functions
from ..lowering.pytorch import lower_torch
from ..schema import Diagnostics
from .cpp import emit_cpp
from .python import emit_python
from .pytorch import emit_torch
from .units import emit_units


def emit_files(package: Package, diagnostics: Diagnostics, torch: bool = True) -> dict[str, str]:
    """The text of each file, by its path under generated/. Only those in units/ are compiled."""
    functions = lower_functions(package.operators, diagnostics)
    diagnostics.raise_if_failed()
    files = emit_cpp(package) | emit_python(package, functions)
    torch_module = lower_torch(package.operators, functions, torch, diagnostics)
    return files | emit_units(files) | emit_torch(package.name, package.operators, torch_module)
