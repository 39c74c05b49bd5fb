"""``opwright new``: creates a project with one operator that builds and passes its tests."""

import argparse
import json
import re
import shlex
import sys
from pathlib import Path

from ..building.requirement import own_requirement, requirement_from
from ..emit.render import render
from ..errors import fault
from ..project import package_name_fault

_FILES = {
    ".gitignore": "gitignore",
    "CMakeLists.txt": "CMakeLists.txt",
    "README.md": "README.md",
    "native_functions.yaml": "native_functions.yaml",
    "pyproject.toml": "pyproject.toml",
    "tests/test_blend.py": "test_blend.py",
    "{package}/__init__.py": "init.py",
    "{package}/kernels.py": "kernels.py",
    "{package}/py.typed": "py.typed",
}

_TAKEN = {
    "a module of Python's standard library": sys.stdlib_module_names,
    "a package that the project uses": {"opwright", "numpy", "torch", "pytest"},
    "one of the project's folders": {"build", "csrc", "generated", "tests"},
    "a target of CMake's own": {"all", "clean", "help", "install", "package", "test"},
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the project's folder and package")
    parser.add_argument(
        "--requirement",
        metavar="SPEC",
        help="the path or URL from which the project's build installs Opwright "
        "(default: where this copy came from)",
    )


def run(arguments: argparse.Namespace) -> int:
    folder = Path(arguments.name)
    name = folder.resolve().name
    package = _package_for(name)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise fault("this already exists and is not an empty folder", folder)
    spec = arguments.requirement
    requirement = own_requirement() if spec is None else requirement_from(spec)

    context = {
        "name": name,
        "package": package,
        "requirement": json.dumps(requirement, ensure_ascii=False),  # Also a TOML string.
    }
    for pattern, template in _FILES.items():
        path = folder / pattern.format(package=package)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(render(f"project/{template}.jinja", **context), encoding="utf-8")
    print(f"Created {folder}. Next: cd {shlex.quote(str(folder))} && opwright build && pytest")
    return 0


def _package_for(name: str) -> str:
    package = name.replace("-", "_")
    if problem := package_name_fault(package):
        raise fault(problem)
    if "." in name:
        raise fault(f"{name!r} is not a project name: set a dotted `package` in pyproject.toml")
    if not re.fullmatch(r"[A-Za-z](.*[A-Za-z0-9])?", name):
        raise fault(f"{name!r} is not a project name: it cannot start or end with '_' or '-'")
    for owner, names in _TAKEN.items():
        if package in names:
            raise fault(f"{name!r} is the name of {owner}; choose another")
    return package
