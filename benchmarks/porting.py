"""Ported libraries, beside the same sources built against libtorch.

It downloads them and builds each twice, so it runs only when it is named. The builds are kept for
the topic `ported`, which times only their operators.
"""

import resource
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import torch

from tests.porting.libraries import LIBRARIES, fetch, install, port
from tests.scratch import Scratch

from .harness import Table, race, repeated
from .ported import BUILDS, COLUMNS, SIDES, cells, operators

LOOP = """
    #include <ATen/ATen.h>
    #include <torch/library.h>

    TORCH_LIBRARY(TORCH_EXTENSION_NAME, m) {
      m.def("sums", [](at::Tensor x, int64_t n) { while (n--) x + x; });
      m.def("views", [](at::Tensor x, int64_t n) { while (n--) x.select(0, 1); });
    }
"""
SETUP = """
    import setuptools
    from {} import BuildExtension, CppExtension

    setuptools.setup(
        script_args=["build_ext", "--inplace"],
        ext_modules=[CppExtension("{}", ["loop.cpp"])],
        cmdclass={{"build_ext": BuildExtension.with_options(no_python_abi_suffix=True)}},
    )
"""


def run() -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as folder:
        yield _one_call(Path(folder))
    for name in LIBRARIES:
        yield Table(name, ("", *COLUMNS), [_builds(name), *operators(name)])


def _one_call(folder: Path) -> Table:
    builds = {"ours": "opwright.cpp_extension", "theirs": "torch.utils.cpp_extension"}
    for name, module in builds.items():
        Scratch(folder / name).write({"loop.cpp": LOOP}).python(SETUP.format(module, name))
        torch.ops.load_library(folder / name / f"{name}.so")
    x, rows = torch.ones(4), []
    for title, function, count in [
        ("`x + x` through a stub", "sums", 100),
        ("`x.select(0, 1)`", "views", 100),
        ("an empty operator, from Python", "sums", 0),
    ]:
        calls = {name: getattr(getattr(torch.ops, name), function).default for name in builds}
        times = race(
            {n: repeated("f(x, n)", {"f": f, "x": x, "n": count}) for n, f in calls.items()}
        )
        rows.append((title, *cells(*(times[name] / max(count, 1) for name in builds))))
    return Table("One call on four elements", ("Call", *COLUMNS), rows)


def _builds(name: str) -> tuple[str, ...]:
    shutil.rmtree(BUILDS / name, ignore_errors=True)
    projects = [fetch(name, BUILDS / name / side) for side in SIDES]
    port(projects[0])
    seconds = []
    for project in projects:
        before = _cpu_time()
        install(project, CCACHE_DISABLE="1")  # PyTorch uses it unasked.
        seconds.append(_cpu_time() - before)
    return "`pip install .`, CPU time", *cells(*seconds)


def _cpu_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
