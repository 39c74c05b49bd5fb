"""What a small call of lib<package>.so costs in libtorch, in ONNX Runtime and from C.

No call has the shapes of the one before it.
"""

import ctypes
import itertools
import os
import shutil
import subprocess
import sys
from collections.abc import Callable

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper
from torch.utils import cpp_extension
from tvm_ffi import libinfo

from .calls import BUILD, COLUMNS, SAMPLE_SECONDS, SOURCE, compare, compile_peer
from .harness import Sample, Table, repeated

PROJECT = BUILD.with_name("noop_library")
LIBRARY = PROJECT / "noop" / "libnoop.so"
NODES = 500
CALLS = 5000
SHAPES = [(2 + at // 4, 2 + at % 4) for at in range(16)]


def run() -> list[Table]:
    build_library()
    rows = [*libtorch_rows(), *onnxruntime_rows(), *c_rows()]
    return [Table("The library's hosts, with a kernel that does nothing", COLUMNS, rows)]


def build_library() -> None:
    """Its namespace is its own, since another benchmark may have imported the package."""
    shutil.copytree(SOURCE, PROJECT, dirs_exist_ok=True)
    BUILD.mkdir(exist_ok=True)
    with (PROJECT / "pyproject.toml").open("a") as settings:
        settings.write('library = true\ntorch_namespace = "noop_library"\n')
    command = [sys.executable, "-m", "opwright", "build"]
    environment = {**os.environ, "OPWRIGHT_CUDA": "0"}
    subprocess.run(command, cwd=PROJECT, env=environment, check=True, capture_output=True)


def each_of(count: int, work: Callable[[], object]) -> Sample:
    whole = repeated(work, seconds=SAMPLE_SECONDS)
    return lambda: whole() / count


def libtorch_rows() -> list[tuple[str, ...]]:
    options = [f"-I{each}" for each in cpp_extension.include_paths()]
    options += [f"-L{each}" for each in cpp_extension.library_paths()]
    for peer in ("torch_checked", "torch_shim"):
        torch.ops.load_library(compile_peer(peer, *options, "-ltorch_cpu", "-lc10"))
    torch.ops.load_library(LIBRARY)
    calls = [[torch.ones(shape) for _ in "abc"] for shape in SHAPES]

    def each_call(function: object, arguments: str) -> Sample:
        loop = f"for a, b, c in calls: f({arguments})"
        whole = repeated(loop, {"f": function, "calls": calls}, SAMPLE_SECONDS)
        return lambda: whole() / len(calls)

    rows = []
    for name, arguments in (("product", "a, b"), ("arrays", "a, b, c")):
        ours, typed, bare = (
            each_call(getattr(space, name).default, arguments)
            for space in (torch.ops.noop_library, torch.ops.noop_checked, torch.ops.noop_shim)
        )
        peers = {"`TORCH_LIBRARY`": typed, "an empty kernel behind the shim": bare}
        rows += compare(f"`torch.ops`, `{name}({arguments})`", ours, peers)
    return rows


def onnxruntime_rows() -> list[tuple[str, ...]]:
    rows = []
    for name, builtin, count in (("unary", "Neg", 1), ("product", "Mul", 2)):
        peers = {f"`{builtin}`": chain(builtin, "", count)}
        rows += compare(f"an ONNX Runtime node, `{name}`", chain(name, "noop", count), peers)
    return rows


def chain(op_type: str, domain: str, input_count: int) -> Sample:
    """A node's share of a run of many, each of which reads the one before."""
    values = [
        helper.make_tensor_value_info(f"v{at}", TensorProto.FLOAT, ["rows", "columns"])
        for at in range(NODES + 1)
    ]
    nodes = [
        helper.make_node(op_type, [f"v{at}", "v0"][:input_count], [f"v{at + 1}"], domain=domain)
        for at in range(NODES)
    ]
    graph = helper.make_graph(nodes, "chain", values[:1], values[-1:], value_info=values[1:-1])
    opsets = [helper.make_opsetid("", 19), helper.make_opsetid("noop", 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.register_custom_ops_library(str(LIBRARY))
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    feeds = itertools.cycle([{"v0": np.ones(shape, np.float32)} for shape in SHAPES])
    return each_of(NODES, lambda: session.run(None, next(feeds)))


def c_rows() -> list[tuple[str, ...]]:
    includes = [f"-I{each}" for each in libinfo.include_paths()]
    runtime, built = libinfo.find_libtvm_ffi(), PROJECT / "c_loops.so"
    libraries = LIBRARY, compile_peer("tvm_checked", *includes, runtime), runtime
    flags = "-O3", "-fPIC", "-shared", f"-I{LIBRARY.parent}", f"-Wl,-rpath,{LIBRARY.parent}"
    command = ["cc", *flags, *includes, SOURCE / "peers/c_loops.c", *libraries, "-o", built]
    subprocess.run(list(map(str, command)), check=True)
    loops = ctypes.CDLL(str(built))
    assert loops.call_library(1) == loops.call_peer(1) == 0
    peers = {"tvm-ffi, checked by hand": each_of(CALLS, lambda: loops.call_peer(CALLS))}
    return compare("from C, `product`", each_of(CALLS, lambda: loops.call_library(CALLS)), peers)
