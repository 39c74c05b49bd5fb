"""Casts and permutations beside PyTorch, NumPy and a plain copy loop, allocation included."""

import ctypes
import math
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import ml_dtypes
import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils.dlpack import from_dlpack

import opwright as ow
from benchmarks.harness import Sample, Table, duration, race, repeated

Array = NDArray[Any]
NUMPY_TYPES = {"bfloat16": ml_dtypes.bfloat16, "float8_e4m3fn": ml_dtypes.float8_e4m3fn}
# PyTorch's threads spin for about 10 ms after a call.
PAUSE = 0.02
ON_TORCH = "on PyTorch's tensors"  # whose results come from PyTorch's allocator
ON_NUMPY = "on NumPy's arrays"


@dataclass(frozen=True)
class Case:
    """Makes a contiguous `target` array from `view` of a contiguous `source` array of `shape`."""

    name: str
    source: str
    target: str
    shape: tuple[int, ...]
    view: Callable[[Array], Array] = lambda array: array


def cases(count: int) -> Iterator[Case]:
    """Cases of about `count` elements."""
    for small in ("float16", "bfloat16", "float8_e4m3fn"):
        yield Case(f"float32 to {small}", "float32", small, (count,))
        yield Case(f"{small} to float32", small, "float32", (count,))
    for source, target in (
        ("float64", "float32"),
        ("float64", "float16"),
        ("uint8", "float32"),
        ("int64", "int32"),
        ("float32", "int32"),
    ):
        yield Case(f"{source} to {target}", source, target, (count,))
    for source, target in (("float32", "float16"), ("uint8", "float32")):
        name = f"{source} to {target}, odd and misaligned"
        yield Case(name, source, target, (count + 38,), lambda array: array[1:])

    side = math.isqrt(count)
    for dtype in ("uint8", "float16", "float32"):
        yield Case(f"transpose {dtype}", dtype, dtype, (side, side), np.transpose)
        yield Case(f"transpose {dtype}, odd", dtype, dtype, (side - 5, side + 3), np.transpose)
    to_last = partial(np.moveaxis, source=-3, destination=-1)
    to_first = partial(np.moveaxis, source=-1, destination=-3)
    for channels, largest in ((3, 224), (64, 56)):
        edge = min(largest, math.isqrt(count // channels))
        batch = round(count / (channels * edge * edge))
        planes, pixels = (batch, channels, edge, edge), (batch, edge, edge, channels)
        yield Case(f"NCHW to NHWC, {channels} channels", "float32", "float32", planes, to_last)
        yield Case(f"NHWC to NCHW, {channels} channels", "float32", "float32", pixels, to_first)
    edge = math.isqrt(count // 3)
    yield Case("uint8 HWC to float32 CHW", "uint8", "float32", (edge, edge, 3), to_first)
    yield Case("every second element", "float32", "float32", (2 * count,), lambda array: array[::2])


def as_torch(array: Array) -> torch.Tensor:
    """A tensor over the same memory. PyTorch does not know ml_dtypes, so it goes as integers."""
    dtype: torch.dtype = getattr(torch, array.dtype.name)
    return torch.from_numpy(array.view(f"i{min(array.itemsize, 8)}")).view(dtype)


def contenders(case: Case, values: Array) -> dict[str, Callable[[], Any]]:
    tensor = as_torch(values)
    ours = ow.from_dlpack(tensor)
    our_type, torch_type = getattr(ow, case.target), getattr(torch, case.target)
    numpy_type = np.dtype(NUMPY_TYPES.get(case.target, case.target))
    return {
        "Opwright": lambda: ours.to(our_type, copy=True, memory_format=ow.contiguous_format),
        ON_TORCH: lambda: ow.to(tensor, torch_type, copy=True, memory_format=ow.contiguous_format),
        ON_NUMPY: lambda: ow.to(values, our_type, copy=True, memory_format=ow.contiguous_format),
        "PyTorch": lambda: tensor.to(torch_type, copy=True, memory_format=torch.contiguous_format),
        "NumPy": lambda: values.astype(numpy_type, order="C"),
    }


def checked_size(case: Case, calls: dict[str, Callable[[], Any]]) -> int:
    """Check that all contenders give the same contiguous result, and return its size in bytes."""
    expected: Array = calls["NumPy"]()
    for name in ("Opwright", ON_TORCH, "PyTorch"):
        result = from_dlpack(calls[name]())
        if not result.is_contiguous() or not torch.equal(
            result.view(torch.uint8), as_torch(expected).view(torch.uint8)
        ):
            raise AssertionError(f"{case.name}: {name} and NumPy disagree")
    if calls[ON_NUMPY]().tobytes() != expected.tobytes():
        raise AssertionError(f"{case.name}: Opwright {ON_NUMPY} and NumPy disagree")
    return expected.nbytes


class Yardstick:
    """A warm copy loop with ordinary stores: the time that moving the bytes alone takes."""

    def __init__(self, largest: int) -> None:
        with tempfile.TemporaryDirectory() as folder:
            library = Path(folder) / "yardstick.so"
            flags = ["-O2", "-march=native", "-fopenmp", "-shared", "-fPIC"]
            source = Path(__file__).with_name("yardstick.cpp")
            subprocess.run(["c++", *flags, source, "-o", library], check=True)
            self._copy = ctypes.CDLL(str(library)).copy_lines
        self._copy.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64, ctypes.c_int]
        self._buffers = [ow.ones(largest, dtype=ow.uint8) for _ in range(2)]

    def sample(self, moved: int, threads: int) -> Sample:
        """Read half of `moved` bytes and write the other half."""
        addresses = [buffer.data_ptr() for buffer in self._buffers]
        return repeated(partial(self._copy, *addresses, moved // 2, threads))


def measure(case: Case, yardstick: Yardstick) -> dict[int, dict[str, float]]:
    """Each contender's time, by number of threads."""
    # Sixteenths below 128 are exact in float32, so PyTorch's two roundings from float64 agree.
    period = np.random.default_rng(0).integers(0, 2048, 100_003) / 16
    whole = np.resize(period.astype(NUMPY_TYPES.get(case.source, case.source)), case.shape)
    calls = contenders(case, case.view(whole))
    moved = whole.nbytes + checked_size(case, calls)
    # NumPy has one thread whatever the setting, so its quickest time serves for both.
    numpy = repeated(calls.pop("NumPy"))
    times = {}
    for threads in (1, 2):
        ow.set_num_threads(threads)
        torch.set_num_threads(threads)
        samples = {name: repeated(call) for name, call in calls.items()}
        samples["yardstick"] = yardstick.sample(moved, threads)
        times[threads] = race({**samples, "NumPy": numpy}, rounds=5, pause=PAUSE * (threads > 1))
    quickest = min(by_name["NumPy"] for by_name in times.values())
    return {threads: {**by_name, "NumPy": quickest} for threads, by_name in times.items()}


def table(title: str, results: dict[str, dict[str, float]]) -> Table:
    names = ("Opwright", "PyTorch", "NumPy")
    ours = ("Opwright", ON_TORCH, ON_NUMPY)
    rows, speedups = [], []
    for case, times in results.items():
        faster = min(times["PyTorch"], times["NumPy"])
        speedups.append([faster / times[name] for name in ours])
        ratios = (*speedups[-1], times["Opwright"] / times["yardstick"])
        rows.append(
            [case, *(duration(times[name]) for name in names), *map("{:.2f}".format, ratios)]
        )
    means = (f"{geometric_mean(each):.2f}" for each in zip(*speedups, strict=True))
    rows.append(["geometric mean", "", "", "", *means, ""])
    columns = ["case", *names, "speed-up over the faster", *ours[1:], "time / yardstick"]
    return Table(title, columns, rows)


def run() -> list[Table]:
    settings = ow.get_num_threads(), torch.get_num_threads()
    yardstick = Yardstick(largest=2**27)
    tables = []
    for power in (16, 24):
        results = {case.name: measure(case, yardstick) for case in cases(2**power)}
        for threads, label in ((1, "one thread"), (2, "two threads")):
            title = f"Conversions of 2^{power} elements, {label}, {ow.cpu_capability()}"
            tables.append(table(title, {name: times[threads] for name, times in results.items()}))
    ow.set_num_threads(settings[0])
    torch.set_num_threads(settings[1])
    return tables
