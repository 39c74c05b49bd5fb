"""A decorated function on one dask worker and on two, over more than one worker's memory."""

import timeit

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster

import opwright

from .harness import Table, duration

MEMORY_LIMIT = 500_000_000
SHAPE, CHUNK = (32_768, 4096), (512, 4096)


def moving_std(x, window: int = 30):
    result = np.zeros_like(x)
    for end in range(window, len(x) + 1):
        result[end - 1] = np.std(x[end - window : end])
    return result


def run() -> list[Table]:
    operator = opwright.operator("T[..., n] -> T[..., n]")(moving_std)
    data = da.random.default_rng(0).random(SHAPE, chunks=CHUNK)
    one, two = (seconds_on(workers, operator(data)) for workers in (1, 2))
    case = f"{data.nbytes / 1e6:.0f} MB, with {MEMORY_LIMIT / 1e6:.0f} MB a worker"
    row = (case, duration(one), duration(two), f"{two / one:.2f}")
    return [Table("On a cluster", ("A moving deviation of", "One worker", "Two", "Ratio"), [row])]


def seconds_on(workers: int, result: da.Array) -> float:
    """The least of three runs, the first of which also loads the operator."""
    settings = {"threads_per_worker": 1, "memory_limit": MEMORY_LIMIT, "dashboard_address": None}
    with LocalCluster(n_workers=workers, host="127.0.0.1", **settings) as cluster, Client(cluster):
        return min(timeit.repeat(result.mean().compute, number=1, repeat=3))
