"""All that goes into an inline module, and the cache entries that it therefore has."""

import keyword
import os
import shlex
import shutil
import sys
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from ..building import compilers
from ..building.cache import digest_of_files, entry_for
from ..errors import fault
from ..paths import ADAPTERS, CMAKE, ROOT, TEMPLATES, runtime_folders

# Where each argument goes in the project.
FILES = {"schema": "native_functions.yaml", "cpp": "csrc/inline.cpp", "cuda": "csrc/inline.cu"}

_VARIABLES = ("CXX", "CXXFLAGS", "LDFLAGS", "CMAKE_ARGS")
_CUDA_VARIABLES = ("OPWRIGHT_CUDA", "CUDA_HOME", "CUDACXX", "CUDAHOSTCXX", "CUDAFLAGS", "CUDAARCHS")


@dataclass(frozen=True)
class Recipe:
    name: str
    # By argument. With no "cuda", CUDA is off.
    texts: dict[str, str]
    # What the user calls it, if not `name`.
    title: str = ""

    @cached_property
    def project(self) -> Path:
        """The build folder. It outlasts edits to the texts, so that they compile little."""
        tools = [_compiler("CXX", "c++", _VARIABLES)]
        if "cuda" in self.texts:
            # The build is for this machine's GPU.
            tools.append([_compiler("CUDACXX", "nvcc", _CUDA_VARIABLES), os.uname().nodename])
        return entry_for("project", self.name, tools, sys.executable, str(ROOT), _own_digest())

    @property
    def module(self) -> Path:
        return entry_for("module", self.project.name, self.texts)


def name_fault(name: str) -> str | None:
    if name.isascii() and name.isidentifier() and not keyword.iskeyword(name):
        return None
    return f"{name!r} is not a module name: use letters, digits and '_', and no Python keyword"


def host_compiler() -> list[str]:
    """The command of the C++ compiler that CMake would choose."""
    given = shlex.split(os.environ.get("CXX", ""))
    for command in [given] if given else [["c++"], ["g++"], ["clang++"]]:
        if shutil.which(command[0]):
            return command
    wanted = f"the C++ compiler '{given[0]}'" if given else "a C++ compiler"
    raise fault(
        f"{wanted} was not found on {os.uname().nodename}; install g++ or clang++, or set CXX"
    )


def _compiler(variable: str, default: str, variables: tuple[str, ...]) -> list[object]:
    values = [os.environ.get(name, "") for name in variables]
    program = [*os.environ.get(variable, "").split(), default][0]
    return [values, compilers.identity(program, values)]


@cache
def _own_digest() -> str:
    return digest_of_files(ROOT / "codegen", TEMPLATES, CMAKE, ADAPTERS, *runtime_folders())
