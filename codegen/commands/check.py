"""``opwright check``: validates schemas, and writes nothing."""

import argparse

from ..lowering.adapters.jax import note_obstacles
from ..lowering.adapters.torch import check_torch
from ..lowering.library.support import note_omissions
from ..lowering.python import check_functions
from ..porting.scan import calls_into_pytorch
from ..project import load_project
from ..schema import Diagnostics, load
from ..schema.text.source import NOWHERE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("schemas", nargs="*", metavar="SCHEMA", help="default: the project's")


def run(arguments: argparse.Namespace) -> int:
    project = load_project().with_schemas(arguments.schemas)
    diagnostics = Diagnostics()
    schema = load(project.schemas, diagnostics, project.version)
    check_functions(schema.operators, diagnostics)
    if project.torch and not diagnostics.error_count:
        check_torch(schema.operators, diagnostics)
    note_obstacles(schema.operators, diagnostics)
    if project.library:
        note_omissions(schema.operators, project.torch, diagnostics)
    if project.aten_headers and (calls := calls_into_pytorch(project.package_dir.glob("_C.*so"))):
        diagnostics.note(NOWHERE, f"as last built, the kernels need PyTorch for {', '.join(calls)}")
    if any(each.body for each in schema.operators):
        from ..emit.bodies import check_bodies

        check_bodies(schema.operators, project.modules, diagnostics)
    diagnostics.conclude()
    if any(each.elementwise for each in schema.operators):
        # Importing the C++ lowering takes longer than checking a small schema.
        from ..lowering.cpp.elementwise import check_scalar_functions

        check_scalar_functions(schema.operators, project.package, project.sources)
    return 0
