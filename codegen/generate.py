"""From a project's schema files to generated text, reporting every diagnostic on the way."""

import sys
from collections.abc import Sequence

from .emit.cpp import emit_stubs
from .emit.files import emit_files
from .lowering.model import Package
from .lowering.package import lower
from .project import Project
from .schema import Diagnostics, load
from .schema.loader import collector_paused


def generate_files(project: Project, only: Sequence[str] = ()) -> dict[str, str]:
    """Return the text of every generated file, by its path within the output folder."""
    diagnostics = Diagnostics()
    with collector_paused():
        files = emit_files(_lower(project, only, diagnostics), diagnostics, project.torch)
    diagnostics.raise_if_failed()
    sys.stderr.write(diagnostics.render())
    return files


def generate_stubs(project: Project, only: Sequence[str] = ()) -> str:
    """Return an empty definition of each kernel."""
    return emit_stubs(_lower(project, only, Diagnostics()))


def _lower(project: Project, only: Sequence[str], diagnostics: Diagnostics) -> Package:
    schema = load(project.schemas, diagnostics, project.version)
    diagnostics.raise_if_failed()
    return lower(schema, project.package, only, project.missing_kernels, project.root / "csrc")
