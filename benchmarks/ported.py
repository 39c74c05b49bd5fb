"""The operators of the libraries that the topic `porting` has built, beside libtorch's builds."""

import os
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from unittest import mock

import torch

from tests.porting.libraries import LIBRARIES
from tests.porting.workloads import first_calls
from tests.scratch import REPOSITORY

from .harness import Sample, Table, duration, race, repeated

BUILDS = REPOSITORY / "build" / "ported"
SIDES = ("ours", "theirs")
COLUMNS = ("Ported", "libtorch", "Ratio")
_SETTINGS = {
    # A core for each thread. Two on one core each spin until the scheduler's next tick.
    "OMP_PROC_BIND": "true",
    # Whether glibc gives a freed tensor's pages back, to fault them in again at the next call,
    # turns on what else lies in the heap. These keep the pages in both processes.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**30),
}
_samples: dict[str, Sample] = {}  # in a worker


def run() -> Iterator[Table]:
    for name in LIBRARIES:
        yield Table(name, ("", *COLUMNS), list(operators(name)))


def operators(name: str) -> Iterator[tuple[str, ...]]:
    """Two builds of one library cannot share a process, so each has a worker."""
    sites = [BUILDS / name / side / "site" for side in SIDES]
    if not all(map(Path.exists, sites)):
        sys.exit(f"{name} is not built: run the topic `porting` first")
    new_worker = partial(ProcessPoolExecutor, 1, get_context("spawn"))
    with mock.patch.dict(os.environ, _SETTINGS), new_worker() as ours, new_worker() as theirs:
        workers = dict(zip(SIDES, (ours, theirs), strict=True))
        values = [
            worker.submit(_load, name, site).result()
            for worker, site in zip(workers.values(), sites, strict=True)
        ]
        torch.testing.assert_close(*values)
        for call in values[0]:
            samples = {side: partial(_ask, worker, call) for side, worker in workers.items()}
            yield call, *cells(*race(samples, rounds=15, pause=0.02).values())


def cells(ours: float, theirs: float) -> tuple[str, str, str]:
    return duration(ours), duration(theirs), f"{ours / theirs:.2f}"


def _load(name: str, site: Path) -> dict[str, object]:
    sys.path.insert(0, str(site))
    calls = list(first_calls(name))
    _samples.update({title: repeated(call, seconds=0.02) for title, call, _ in calls})
    return {title: value for title, _, value in calls}


def _ask(worker: ProcessPoolExecutor, call: str) -> float:
    return worker.submit(_sample, call).result()


def _sample(call: str) -> float:
    return _samples[call]()
