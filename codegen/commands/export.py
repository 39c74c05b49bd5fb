"""``opwright export``: prints the model as JSON."""

import argparse
import json

from ..project import load_project
from ..schema import Diagnostics, Operator, load
from ..schema.model.signature import Argument

_FORMAT = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("schemas", nargs="*", metavar="SCHEMA", help="default: the project's")


def run(arguments: argparse.Namespace) -> int:
    project = load_project().with_schemas(arguments.schemas)
    diagnostics = Diagnostics()
    schema = load(project.schemas, diagnostics, project.version)
    diagnostics.raise_if_failed()
    operators = [_operator(operator) for operator in schema.operators]
    print(json.dumps({"format": _FORMAT, "operators": operators}, indent=2))
    return 0


def _operator(operator: Operator) -> dict[str, object]:
    signature = operator.declared_as or operator.signature
    return {
        "name": signature.name,
        "overload": signature.overload,
        "schema": str(signature),
        "arguments": [_argument(each) for each in signature.arguments],
        "returns": [{"name": each.name, "type": str(each.type)} for each in signature.returns],
        "variants": operator.variants,
        "dispatch": {kernel.key: kernel.name for kernel in operator.dispatch},
    }


def _argument(argument: Argument) -> dict[str, object]:
    return {
        "name": argument.name,
        "type": str(argument.type),
        "default": argument.default.text if argument.default else None,
        "keyword_only": argument.keyword_only,
    }
