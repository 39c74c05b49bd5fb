"""Casts between every pair of dtypes beside the faster of PyTorch and NumPy, on one thread."""

import time
import timeit
import warnings
from collections.abc import Callable, Collection, Mapping
from functools import partial
from statistics import geometric_mean

import numpy as np
import torch

import opwright as ow
from benchmarks.conversions import Array, as_torch
from benchmarks.harness import Sample, Table, duration, race

DTYPES = (
    *("bool", "uint8", "uint16", "uint32", "uint64", "int8", "int16", "int32", "int64"),
    *("float8_e4m3fn", "float8_e5m2", "float16", "bfloat16", "float32", "float64"),
    *("complex64", "complex128"),
)
PEERS = ("PyTorch", "NumPy")
# The bytes that one cast reads and writes: half of a second-level cache, and twice a third-level.
IN_CACHE, OUT_OF_CACHE = 256 << 10, 64 << 20
SHOWN = 8

Pair = tuple[str, str]
Times = dict[str, float]


def run() -> list[Table]:
    warnings.filterwarnings("ignore", message=".*imaginary part")
    settings = ow.get_num_threads(), torch.get_num_threads()
    ow.set_num_threads(1)
    torch.set_num_threads(1)
    small, large = {}, {}
    for source in DTYPES:
        values = _values(source)
        for target in (each for each in DTYPES if each != source):
            times = small[source, target] = _measure(values, target, IN_CACHE, PEERS, rounds=15)
            # Those that are far behind in cache would only make this run long.
            faster = _faster_peer(times)
            close = [peer for peer in PEERS if times[peer] < 1.5 * faster]
            rounds = 3 if faster < 2 * times["Opwright"] else 1
            large[source, target] = _measure(values, target, OUT_OF_CACHE, close, rounds)
    ow.set_num_threads(settings[0])
    torch.set_num_threads(settings[1])
    return [_table("256 KiB", small), _table("64 MiB", large)]


def _values(dtype: str) -> Array:
    """Small whole numbers, which every dtype holds and every contender casts alike."""
    period = np.random.default_rng(0).integers(0, 9, 100_003).astype(dtype)
    return np.resize(period, OUT_OF_CACHE // (period.itemsize + 1))


def _measure(values: Array, target: str, moved: int, peers: Collection[str], rounds: int) -> Times:
    array = values[: moved // (values.itemsize + np.dtype(target).itemsize)]
    tensor = as_torch(array)
    calls = {
        "Opwright": partial(ow.from_dlpack(tensor).to, getattr(ow, target)),
        "PyTorch": partial(tensor.to, getattr(torch, target)),
        "NumPy": partial(array.astype, target),
    }
    in_cache = moved == IN_CACHE
    ours = torch.from_dlpack(calls["Opwright"]()).view(torch.uint8)
    if in_cache and not torch.equal(ours, calls["PyTorch"]().view(torch.uint8)):
        raise AssertionError(f"{array.dtype} to {target}: Opwright and PyTorch disagree")
    del ours
    samples = {name: _cpu_time(calls[name], 8 if in_cache else 1) for name in ("Opwright", *peers)}
    return race(samples, rounds)


def _cpu_time(call: Callable[[], object], count: int) -> Sample:
    timer = timeit.Timer(call, timer=time.thread_time)
    return lambda: timer.timeit(count) / count


def _faster_peer(times: Times) -> float:
    return min(times[peer] for peer in PEERS if peer in times)


def _table(size: str, results: Mapping[Pair, Times]) -> Table:
    ratios = {pair: times["Opwright"] / _faster_peer(times) for pair, times in results.items()}
    rows = []
    for pair in sorted(ratios, key=ratios.__getitem__, reverse=True)[:SHOWN]:
        times = results[pair]["Opwright"], _faster_peer(results[pair])
        rows.append([" to ".join(pair), *map(duration, times), f"{ratios[pair]:.2f}"])
    rows.append(["geometric mean of all", "", "", f"{geometric_mean(ratios.values()):.2f}"])
    slower = sum(ratio > 1 for ratio in ratios.values())
    title = (
        f"{len(ratios)} casts that move {size}, {ow.cpu_capability()}: {slower} slower than a peer"
    )
    return Table(title, ["worst pairs", "Opwright", "the faster peer", "ratio"], rows)
