"""``opwright check``: validates schemas, and writes nothing."""

import argparse
import sys

from ..lowering.python import check_functions
from ..project import load_project
from ..schema import Diagnostics, load
from ..schema.loader import collector_paused


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("schemas", nargs="*", metavar="SCHEMA", help="default: the project's")


def run(arguments: argparse.Namespace) -> int:
    project = load_project().with_schemas(arguments.schemas)
    diagnostics = Diagnostics()
    with collector_paused():
        check_functions(load(project.schemas, diagnostics, project.version).operators, diagnostics)
    diagnostics.raise_if_failed()
    sys.stderr.write(diagnostics.render())
    return 0
