"""From a project's schema files to generated text, reporting every diagnostic on the way."""

import sys
from collections.abc import Sequence

from . import emit
from .project import Project
from .schema import Diagnostics, load


def generate_files(project: Project, only: Sequence[str] = ()) -> dict[str, str]:
    """Return the text of every generated file, by its path within the output folder."""
    diagnostics = Diagnostics()
    schema = load(project.schemas, diagnostics, project.version)
    files = emit.generate_files(schema, diagnostics, project.package, only, project.missing_kernels)
    diagnostics.raise_if_failed()
    sys.stderr.write(diagnostics.render())
    return files


def generate_stubs(project: Project, only: Sequence[str] = ()) -> str:
    """Return an empty definition of each kernel."""
    diagnostics = Diagnostics()
    schema = load(project.schemas, diagnostics, project.version)
    diagnostics.raise_if_failed()
    return emit.kernel_stubs(schema, project.package, only)
