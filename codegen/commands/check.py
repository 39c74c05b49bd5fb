"""``opwright check``: validates schemas, and writes nothing."""

import argparse
import sys

from ..project import load_project
from ..schema import Diagnostics, load


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("schemas", nargs="*", metavar="SCHEMA", help="default: the project's")


def run(arguments: argparse.Namespace) -> int:
    project = load_project().with_schemas(arguments.schemas)
    diagnostics = Diagnostics()
    load(project.schemas, diagnostics, project.version)
    diagnostics.raise_if_failed()
    sys.stderr.write(diagnostics.render())
    return 0
