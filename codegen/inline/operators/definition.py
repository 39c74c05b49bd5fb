"""All that a decorated function is built from, and the package that it therefore has."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from ctypes import CDLL
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...schema.model.body import BUILT_ON_USE
from .. import modules
from ..recipe import Recipe
from .entry import as_yaml

if TYPE_CHECKING:
    from ...bodies.pipeline import Compiler
    from ...schema.model.operator import Operator
    from .capture import Texts

PACKAGE = "operator_of_opwright"
# Hands the extension the addresses of two functions that compile an instance. It takes the second
# if its C++ compiler has what lanes need.
_HOOK = {"func": "_build_with(int plain, int in_lanes) -> ()"}
_HOOK_SOURCE = f"""\
#include "ops/_build_with.h"
#include "opwright/bodies/on_use.h"

void {PACKAGE}::kernels::_build_with(int64_t plain, int64_t in_lanes) {{
  const int64_t address = __has_builtin(__builtin_shufflevector) ? in_lanes : plain;
  opwright::bodies::build_function = reinterpret_cast<opwright::bodies::BuildFunction>(address);
}}
"""


@dataclass(frozen=True)
class Definition:
    """`entry` lacks its `body`, which is the function's name among the modules of `texts`.

    Pickles hold these fields, as JSON.
    """

    entry: dict[str, Any]
    texts: Texts
    body: str

    @property
    def name(self) -> str:
        return str(self.entry["func"]).partition("(")[0]

    def package(self) -> Path:
        """The glue depends on the entry alone. Each body gets a copy under a name of its own."""
        return modules.copy_for(self.glue, (self.texts, self.body), self._own_files)

    def is_built(self) -> bool:
        return modules.has_copy(self.glue, (self.texts, self.body))

    @cached_property
    def glue(self) -> Recipe:
        schema = as_yaml({**self.entry, "doc": "", "body": BUILT_ON_USE}, _HOOK)
        cuda = {"cuda": ""} if _has_gpu() else {}
        return Recipe(PACKAGE, {"schema": schema, "cpp": _HOOK_SOURCE, **cuda}, self.name)

    def _own_files(self) -> dict[str, str]:
        from ...emit.bodies import emit_registry

        compiler, operators = self.compiler
        compiler.check(next(iter(operators.values())))
        compiler.diagnostics.raise_if_failed()
        return {"_bodies.py": emit_registry(operators.values(), compiler)}

    @cached_property
    def compiler(self) -> tuple[Compiler, dict[str, Operator]]:
        """Only a build pays for importing the generator."""
        from ...bodies.pipeline import Compiler
        from ...bodies.reading.modules import Modules
        from ...schema import Diagnostics
        from ...schema.loader import loads

        diagnostics = Diagnostics()
        schema = loads(as_yaml({**self.entry, "body": self.body}), diagnostics)
        diagnostics.raise_if_failed()
        texts = {name: (each["file"], each["text"]) for name, each in self.texts.items()}
        compiler = Compiler(Modules("", texts=texts), diagnostics)
        return compiler, {each.full_name: each for each in schema.operators}


def _has_gpu() -> bool:
    """CUDA's glue is slow to build, so unless it is asked for it takes a driver as well as nvcc."""
    if asked := os.environ.get("OPWRIGHT_CUDA"):
        return asked.upper() in ("1", "ON")
    with suppress(OSError):
        return bool(CDLL("libcuda.so.1") and nvcc())
    return False


def nvcc() -> str | None:
    home = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "bin")
    return shutil.which(os.environ.get("CUDACXX", "nvcc")) or shutil.which("nvcc", path=home)
