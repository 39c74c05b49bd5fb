"""``opwright build``: generates and compiles the extension in place, through CMake and Ninja."""

import argparse

from ..building.toolchain import build, configure, one_at_a_time
from ..errors import fault
from ..project import load_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Take no arguments: the project's files and the environment say everything."""


def run(arguments: argparse.Namespace) -> int:
    """Build the project that the current directory is inside."""
    project = load_project()
    if not (project.root / "CMakeLists.txt").exists():
        raise fault("there is no CMakeLists.txt here; `opwright new NAME` creates a project")
    root = project.root.resolve()
    with one_at_a_time(root / "build"):
        configure(root, root / "build", in_place=True)
        build(root / "build")
    print(f"Built {project.package}.")
    return 0
