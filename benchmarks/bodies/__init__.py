"""Bodies, and their gradients, beside the fastest of Numba, `jax.jit` and `torch.compile`.

Each thread count has a process of its own, held to that many CPUs, since XLA has no other setting.
"""

import json
import os
import subprocess
import sys
from statistics import geometric_mean

from ..harness import Table

OURS = "Opwright"


def run() -> list[Table]:
    cpus = sorted(os.sched_getaffinity(0))
    return [
        table(f"{title}, on {len(each)} of {len(cpus)} CPUs", measured(mode, each))
        for mode, title in (("values", "Bodies"), ("gradients", "Bodies with their gradients"))
        for each in (cpus[:1], cpus)
    ]


def measured(mode: str, cpus: list[int]) -> list[dict]:
    held = ["taskset", "--cpu-list", ",".join(map(str, cpus))]
    command = [*held, sys.executable, "-m", f"{__name__}.measure", mode]
    return list(map(json.loads, subprocess.check_output(command, text=True).splitlines()))


def table(title: str, cases: list[dict]) -> Table:
    found: dict[str, list[tuple[float, str]]] = {}
    for case in cases:
        peers = {name: time for name, time in case["times"].items() if name != OURS}
        fastest = min(peers, key=peers.get)
        ratio = case["times"][OURS] / peers[fastest]
        found.setdefault(case["kernel"], []).append((ratio, f"{ratio:.2f} of {fastest}"))
    means = {name: geometric_mean(ratio for ratio, _ in each) for name, each in found.items()}
    rows = [(name, *(text for _, text in found[name]), f"{means[name]:.2f}") for name in found]
    rows.append(("all", "", "", "", f"{geometric_mean(means.values()):.2f}"))
    return Table(title, ("Kernel", "First size", "Second", "Third", "Geometric mean"), rows)
