"""``opwright diff``: lists what changed for callers, and fails if a call would break."""

import argparse
from pathlib import Path

from ..lowering.python.takeovers import takeovers
from ..schema import Diagnostics, load
from ..schema.diff.changes import differences


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", type=Path, help="the schema that callers know")
    parser.add_argument("new", metavar="NEW", type=Path, help="the schema that replaces it")


def run(arguments: argparse.Namespace) -> int:
    diagnostics = Diagnostics()
    old, new = load([arguments.old], diagnostics), load([arguments.new], diagnostics)
    diagnostics.raise_if_failed()
    found = [*differences(old, new), *dict.fromkeys(takeovers(old, new))]
    for operator, breaks, description in found:
        print(f"{'breaking' if breaks else 'compatible'}: {operator}: {description}")
    return int(any(difference.breaks for difference in found))
