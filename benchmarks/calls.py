"""What a small call costs, beside PyTorch and the other ways to bind a kernel."""

import importlib
import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nanobind
import numpy as np
import torch
import tvm_ffi
from torch.utils import cpp_extension
from tvm_ffi import libinfo

import opwright

from .harness import Sample, Table, duration, race, repeated

SOURCE = Path(__file__).parent / "noop"
BUILD = Path(__file__).parent.parent / "build" / "benchmarks" / "noop"
COLUMNS = ("Call", "Opwright", "Peer", "Peer's time", "Ratio")
# Many short samples, so that the contenders meet the machine in the same state.
ROUNDS = 300
SAMPLE_SECONDS = 0.0005
SHAPES = 200


def run() -> list[Table]:
    noop = build_noop()
    return [
        Table("Small conversions", COLUMNS, conversion_rows()),
        Table("An operator whose kernel does nothing", COLUMNS, binding_rows(noop)),
        Table("Through PyTorch's dispatcher", COLUMNS, registered_rows(noop)),
    ]


def compare(
    case: str, ours: Sample, peers: Mapping[str, Sample], rounds: int = ROUNDS
) -> list[tuple[str, ...]]:
    times = race({"": ours, **peers}, rounds)
    time = times.pop("")
    return [
        (case, duration(time), peer, duration(theirs), f"{time / theirs:.2f}")
        for peer, theirs in times.items()
    ]


def conversion_rows() -> list[tuple[str, ...]]:
    def names(library: Any) -> dict[str, Any]:
        return {"x": library.ones(4), "float32": library.float32, "float16": library.float16}

    ours, theirs = names(opwright), names(torch)
    rows = []
    for call in ("x.to(float32)", "x.cpu()", "x.to(float16)"):
        assert eval(call, ours).tolist() == eval(call, theirs).tolist()
        peers = {"PyTorch": repeated(call, theirs, SAMPLE_SECONDS)}
        rows += compare(f"`{call}`, 4 float32", repeated(call, ours, SAMPLE_SECONDS), peers)
    peers = {"NumPy": import_time("numpy", "ones")}
    return rows + compare("import, extension included", import_time("opwright", "ones"), peers, 9)


def import_time(module: str, name: str) -> Sample:
    """The time, in a new interpreter, to import a module and look up a name in it."""
    timed = f"t = now(); import {module}; {module}.{name}; print(now() - t)"
    command = [sys.executable, "-c", f"from time import perf_counter as now; {timed}"]
    return lambda: float(subprocess.check_output(command))


def binding_rows(ours: Any) -> list[tuple[str, ...]]:
    nano, tvm, registered = build_nanobind(), build_tvm_ffi(), build_torch_ops()

    def numbers(function: object) -> Sample:
        return repeated("f(1, 2, scale=0.5)", {"f": function}, SAMPLE_SECONDS)

    def arrays(function: object, library: Any) -> Sample:
        """No shape comes again for hundreds of calls, and the loop's own time is taken off."""
        sizes = iter(range(3 * SHAPES))
        calls = [
            [library.ones((2 + i // 24, 2 + i % 24), dtype=library.float32) for i in three]
            for three in zip(sizes, sizes, sizes, strict=True)
        ]
        loop, whole = (
            repeated(
                f"for a, b, c in calls: {body}", {"f": function, "calls": calls}, SAMPLE_SECONDS
            )
            for body in ("pass", "f(a, b, c)")
        )
        return lambda: (whole() - loop()) / SHAPES

    on_numbers = {"nanobind": numbers(nano.numbers)}
    on_numpy = {"nanobind": arrays(nano.arrays, np)}
    on_torch = {"tvm-ffi": arrays(tvm.arrays, torch), "torch.ops": arrays(registered, torch)}
    return [
        *compare("two ints and a keyword float", numbers(ours.numbers), on_numbers),
        *compare("three NumPy arrays", arrays(ours.arrays, np), on_numpy),
        *compare("three PyTorch tensors", arrays(ours.arrays, torch), on_torch),
    ]


def registered_rows(noop: Any) -> list[tuple[str, ...]]:
    importlib.import_module("noop.torch")

    @torch.library.custom_op("noop_custom::unary", mutates_args=())
    def peer(x: torch.Tensor) -> torch.Tensor:
        return noop.unary(x)

    peer.register_autograd(lambda _, grad: peer(grad))
    plain, leaf = torch.ones(4), torch.ones(4, requires_grad=True)
    rows = []
    for case, ours, call in (
        ("`torch.ops.noop.unary(x)`", torch.ops.noop.unary, "f(plain)"),
        ("`noop.unary(x)`, requiring grad", noop.unary, "f(leaf)"),
        ("the same, and its backward", noop.unary, "f(leaf).backward(plain)"),
    ):
        mine, theirs = (
            repeated(call, {"f": f, "plain": plain, "leaf": leaf}, SAMPLE_SECONDS)
            for f in (ours, peer)
        )
        rows += compare(case, mine, {"custom_op": theirs})
    return rows


def build_noop() -> Any:
    shutil.copytree(SOURCE, BUILD, dirs_exist_ok=True)
    command = [sys.executable, "-m", "opwright", "build"]
    environment = {**os.environ, "OPWRIGHT_CUDA": "0"}
    subprocess.run(command, cwd=BUILD, env=environment, check=True, capture_output=True)
    sys.path.insert(0, str(BUILD))
    return importlib.import_module("noop")


def compile_peer(name: str, *arguments: object) -> str:
    """Build a shared library from peers/<name>.cpp, unless it is up to date."""
    source, library = SOURCE / "peers" / f"{name}.cpp", BUILD / f"noop_{name}.so"
    if not library.exists() or library.stat().st_mtime < source.stat().st_mtime:
        flags = ["-std=c++20", "-O3", "-DNDEBUG", "-fPIC", "-shared", "-fvisibility=hidden"]
        command = [os.environ.get("CXX", "c++"), *flags, source, *arguments, "-o", library]
        subprocess.run(list(map(str, command)), check=True)
    return str(library)


def build_nanobind() -> Any:
    root = Path(nanobind.include_dir()).parent
    headers = (root / "include", root / "ext/robin_map/include", sysconfig.get_path("include"))
    includes = [f"-I{each}" for each in headers]
    compile_peer("nanobind", root / "src/nb_combined.cpp", "-fno-strict-aliasing", *includes)
    return importlib.import_module("noop_nanobind")


def build_tvm_ffi() -> Any:
    includes = [f"-I{each}" for each in libinfo.include_paths()]
    return tvm_ffi.load_module(compile_peer("tvm_ffi", *includes, libinfo.find_libtvm_ffi()))


def build_torch_ops() -> Any:
    includes = [f"-I{each}" for each in cpp_extension.include_paths()]
    folders = [f"-L{each}" for each in cpp_extension.library_paths()]
    torch.ops.load_library(compile_peer("torch_ops", *includes, *folders, "-ltorch_cpu", "-lc10"))
    return torch.ops.noop_peer.arrays
