"""``opwright generate``: writes the generated files that changed, or checks that none would."""

import argparse
from dataclasses import replace
from pathlib import Path

from ..errors import InputError, fault
from ..generate import generate_files, generate_stubs
from ..output import Update, plan_update
from ..project import load_project, package_name_fault


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("schemas", nargs="*", metavar="SCHEMA", help="default: the project's")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: the project's generated/")
    parser.add_argument("--package", type=_package, metavar="NAME", help="default: the project's")
    parser.add_argument(
        "--only",
        type=_names,
        action="extend",
        default=[],
        metavar="OP,...",
        help="generate these operators",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="write nothing; fail if anything would")
    mode.add_argument("--stubs", action="store_true", help="print empty kernels instead")


def run(arguments: argparse.Namespace) -> int:
    project = load_project().with_schemas(arguments.schemas)
    project = replace(project, package=arguments.package or project.package)
    if arguments.stubs:
        print(generate_stubs(project, arguments.only), end="")
        return 0
    folder = arguments.out or project.root / "generated"
    update = plan_update(folder, generate_files(project, arguments.only))
    if not update:
        print(f"{folder} is up to date.")
    elif arguments.check:
        raise InputError("\n".join(_differences(update)))
    else:
        update.apply()
        print(f"{folder}: {len(update.writes)} written, {len(update.removals)} removed.")
    return 0


def _differences(update: Update) -> list[str]:
    problems = {
        **dict.fromkeys(update.writes, "this is missing or out of date"),
        **dict.fromkeys(update.removals, "this is no longer generated"),
    }
    lines = [str(fault(problem, update.folder / name)) for name, problem in problems.items()]
    return [*lines, f"Run `opwright generate` to bring {update.folder} up to date."]


def _package(text: str) -> str:
    if problem := package_name_fault(text):
        raise argparse.ArgumentTypeError(problem)
    return text


def _names(text: str) -> list[str]:
    if names := text.replace(",", " ").split():
        return names
    raise argparse.ArgumentTypeError("expected at least one operator's name")
