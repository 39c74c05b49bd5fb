"""``opwright export``: prints the model as JSON."""

import argparse
import json

from ..project import load_project
from ..schema import Diagnostics, Operator, load
from ..schema.model.contract import Contract, DtypeGroup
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
    exported: dict[str, object] = {
        "name": signature.name,
        "overload": signature.overload,
        "schema": str(signature),
        "arguments": [_argument(each) for each in signature.arguments],
        "returns": [{"name": each.name, "type": str(each.type)} for each in signature.returns],
        "variants": operator.variants,
        "dispatch": {kernel.key: kernel.name for kernel in operator.dispatch},
    }
    if operator.contract:
        exported["contract"] = _contract(operator, operator.contract)
    return exported


def _contract(operator: Operator, contract: Contract) -> dict[str, object]:
    """Each key as the schema spells it."""
    return {
        "dtypes": {", ".join(group.variables): _dtypes(group) for group in contract.dtypes},
        "tensors": {each.name: each.text for each in (*contract.arguments, *contract.results)},
        "accepts": dict.fromkeys(operator.copied, "copy"),
        "requires": [each.text for each in contract.requires],
        "dimensions": {each.name: each.size.text for each in contract.dimensions},
        "specialize": {each.name: each.values for each in contract.specializations},
    }


def _dtypes(group: DtypeGroup) -> object:
    def listed(combinations: tuple[tuple[str, ...], ...]) -> list[object]:
        return [each if len(each) > 1 else each[0] for each in combinations]

    return {key: listed(each) for key, each in group.by_key} or listed(group.combinations)


def _argument(argument: Argument) -> dict[str, object]:
    return {
        "name": argument.name,
        "type": str(argument.type),
        "default": argument.default.text if argument.default else None,
        "keyword_only": argument.keyword_only,
    }
