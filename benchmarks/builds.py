"""A new project's CPU builds, beside compiling a one-file torch/extension.h module."""

import itertools
import os
import subprocess
import sys
import sysconfig
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path
from unittest import mock

from .harness import Table, duration, race

TORCH_MODULE = """\
#include <torch/extension.h>

torch::Tensor blend(const torch::Tensor& a, const torch::Tensor& b, double weight) {
  return a + weight * (b - a);
}

PYBIND11_MODULE(peer, module) { module.def("blend", &blend); }
"""
PEER = "torch/extension.h"
NO_COMPILER_CACHE = {"CCACHE_DISABLE": "1", "CMAKE_CXX_COMPILER_LAUNCHER": ""}


def run() -> list[Table]:
    with tempfile.TemporaryDirectory() as name, mock.patch.dict(os.environ, OPWRIGHT_CACHE=name):
        folder = Path(name)
        for package in ("earlier", "mylib"):
            opwright(folder, "new", package)
        project = folder / "mylib"
        firsts = {
            PEER: torch_compiler(folder),
            "first build, with an empty cache": lambda: opwright(folder / "earlier", "build"),
            "first build, with the runtime cached": lambda: opwright(project, "build"),
        }
        times = race(firsts, rounds=1)
        rebuilds = {
            "after editing a schema": rebuild(project, "native_functions.yaml", "weight=0.5"),
            "after editing a body": rebuild(project, "mylib/kernels.py", "(b - a)", " * "),
            "with no change": lambda: opwright(project, "build"),
        }
        times |= race(rebuilds, rounds=3)
    rows = [(case, duration(time), f"{time / times[PEER]:.2f}") for case, time in times.items()]
    title = f"Build time on {len(os.sched_getaffinity(0))} cores, with no compiler cache"
    return [Table(title, ("Build", "Time", f"Ratio to {PEER}"), rows)]


def seconds(folder: Path, *command: str) -> float:
    environment = {**os.environ, **NO_COMPILER_CACHE, "OPWRIGHT_CUDA": "0"}
    return timeit.timeit(
        lambda: subprocess.run(
            command, cwd=folder, env=environment, check=True, capture_output=True
        ),
        number=1,
    )


def opwright(folder: Path, *arguments: str) -> float:
    return seconds(folder, sys.executable, "-m", "opwright", *arguments)


def rebuild(project: Path, name: str, anchor: str, joint: str = "") -> Callable[[], float]:
    """Each sample changes the file, by putting a new number after `anchor`, and builds."""
    path = project / name
    original = path.read_text()
    digits = itertools.count(2)

    def sample() -> float:
        path.write_text(original.replace(anchor, f"{anchor}{joint}{next(digits)}"))
        return opwright(project, "build")

    return sample


def torch_compiler(folder: Path) -> Callable[[], float]:
    """Compile without linking, at the optimisation level that setuptools gives an extension."""
    from torch.utils.cpp_extension import include_paths

    (folder / "peer.cpp").write_text(TORCH_MODULE)
    headers = [f"-isystem{path}" for path in (*include_paths(), sysconfig.get_path("include"))]
    command = [os.environ.get("CXX", "c++"), "-std=c++20", "-O3", "-fPIC", *headers]
    return lambda: seconds(folder, *command, "-c", "peer.cpp")
