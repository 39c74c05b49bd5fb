"""torch-scatter's CPU kernels over Opwright's ATen headers, beside the same files over libtorch.

It downloads them, so it runs only when it is named.
"""

import os
import resource
import shutil
import subprocess
import zipfile
from functools import partial
from pathlib import Path
from statistics import median
from types import ModuleType

import torch
from torch.utils.cpp_extension import include_paths, library_paths

from tests.toolkit.aten.libraries import port

from .harness import Table, duration, race, repeated

FOLDER = Path(__file__).parent.parent / "build" / "benchmarks" / "aten"
FILES = ("scatter_cpu", "segment_csr_cpu")
COLUMNS = ("Opwright", "libtorch", "Ratio")
BINDING = """\
#include "csrc/cpu/scatter_cpu.h"
#include "csrc/cpu/segment_csr_cpu.h"

TORCH_LIBRARY(peer, m) { m.def("scatter", scatter_cpu).def("segment_csr", segment_csr_cpu); }
"""


def run() -> list[Table]:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    project, _ = port("scatter", FOLDER)
    ours = project.build().load()
    compiling = _compiling(project.root)
    _load_peer(project.root)
    return [compiling, _running(ours)]


def _compiling(root: Path) -> Table:
    """Leaves the objects that were compiled against libtorch."""
    headers, rows = (["build/include", "build/include/aten"], include_paths()), []
    for file in FILES:
        rounds = [
            [_compile(root, f"csrc/cpu/{file}.cpp", each) for each in headers] for _ in range(3)
        ]
        rows.append((f"`{file}.cpp`", *_cells(*map(median, zip(*rounds, strict=True)))))
    title = f"CPU time to compile; the package zips to {_zipped_size(root / 'scatter') >> 10} KiB"
    return Table(title, ("File", *COLUMNS), rows)


def _running(ours: ModuleType) -> Table:
    ours.set_num_threads(torch.get_num_threads())
    src, index = torch.randn(20_000, 32), torch.randint(2000, (20_000, 1)).expand(-1, 32)
    indptr = torch.arange(0, 20_001, 10)
    peer, rows = torch.ops.peer, []
    for how in ("sum", "max"):
        calls = {
            "scatter": (
                partial(ours.scatter_any, src, index, 0, None, how),
                partial(peer.scatter, src, index, 0, None, None, how),
            ),
            "segment_csr": (
                partial(ours.segment_csr, src, indptr, how),
                partial(peer.segment_csr, src, indptr, None, how),
            ),
        }
        for operator, (call, peer_call) in calls.items():
            torch.testing.assert_close(call(), peer_call())
            times = race({"ours": repeated(call), "theirs": repeated(peer_call)})
            rows.append((f"`{operator}`, {how}", *_cells(times["ours"], times["theirs"])))
    return Table("20,000 x 32 float32", ("Call", *COLUMNS), rows)


def _compiler(root: Path, *arguments: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([os.environ.get("CXX", "c++"), *arguments], cwd=root, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _compile(root: Path, source: str, headers: list[str]) -> float:
    flags = ["-std=c++20", "-O3", "-DNDEBUG", "-fPIC", *(f"-isystem{path}" for path in headers)]
    return _compiler(root, *flags, "-c", source)


def _load_peer(root: Path) -> None:
    (root / "peer.cpp").write_text(BINDING)
    _compile(root, "peer.cpp", include_paths())
    objects = [f"{file}.o" for file in ("peer", *FILES)]
    libraries = [*(f"-L{path}" for path in library_paths()), "-ltorch_cpu", "-lc10"]
    _compiler(root, "-shared", *objects, *libraries, "-o", "peer.so")
    torch.ops.load_library(root / "peer.so")


def _zipped_size(package: Path) -> int:
    archive = package.with_suffix(".zip")
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as wheel:
        for path in package.rglob("*"):
            if "__pycache__" not in path.parts:
                wheel.write(path)
    return archive.stat().st_size


def _cells(ours: float, theirs: float) -> tuple[str, str, str]:
    return duration(ours), duration(theirs), f"{ours / theirs:.2f}"
