"""Ordinary loops in a `.cpp` kernel, beside the same source built with `-march=native`."""

import subprocess
import tempfile
import time
from ctypes import CDLL, c_int64, c_void_p
from functools import partial
from pathlib import Path

import numpy as np

import opwright

from .harness import Table, duration, race, repeated

# The dtype of each loop's input `x` and output `y`, its C++ type, and its text.
LOOPS = {
    "count": ("uint8", "uint8_t", "int k = 0; EACH k += x[i] == 10; y[0] = k;"),
    "largest": ("int64", "int64_t", "int64_t m = 0; EACH m = x[i] > m ? x[i] : m; y[0] = m;"),
    "hash": ("uint32", "uint32_t", "EACH y[i] = (x[i] ^ x[i] >> 16) * 0x45d9f3b;"),
    "bits": ("uint64", "uint64_t", "int k = 0; EACH k += __builtin_popcountll(x[i]); y[0] = k;"),
    "select": ("float32", "float", "EACH y[i] = x[i] < 9 ? x[i] : x[i] * 0.5F;"),
    "cubic": ("float32", "float", "EACH y[i] = ((3 * x[i] + 2) * x[i] + 5) * x[i] + 1;"),
}
COUNT, REPEATS = 2048, 200
HEAD = "#include <cstdint>\n#define EACH for (int64_t i = 0; i < n; ++i)\n"
LOOP = """
static void loop_{name}(const {type}* x, {type}* y, int64_t n) {{
  for (int repeat = 0; repeat < {repeats}; ++repeat) {{ {text} asm volatile("" ::: "memory"); }}
}}
"""
ENTRY = """
- func: {name}(Tensor x, Tensor(a!) y) -> ()
  tensors: {{x: "{dtype}[n] contiguous", y: "{dtype}[n] contiguous"}}
"""
KERNEL = """
#include "ops/{name}.h"
void plain::kernels::{name}(const Tensor& x, const Tensor& y) {{
  loop_{name}(x.data<{type}>(), y.data<{type}>(), x.numel());
}}
"""
PEER = """
extern "C" void native_{name}({type}* x, {type}* y, int64_t n) {{ loop_{name}(x, y, n); }}
"""


def for_each_loop(template: str) -> str:
    return "".join(
        template.format(name=name, dtype=dtype, type=element, text=text, repeats=REPEATS)
        for name, (dtype, element, text) in LOOPS.items()
    )


def run() -> list[Table]:
    ours = opwright.load_inline("plain", for_each_loop(ENTRY), HEAD + for_each_loop(LOOP + KERNEL))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "peer.cpp").write_text(HEAD + for_each_loop(LOOP + PEER))
        command = ["c++", "-O3", "-march=native", "-fPIC", "-shared", "peer.cpp", "-o", "peer.so"]
        subprocess.run(command, cwd=folder, check=True)
        theirs = CDLL(f"{folder}/peer.so")

    rows = []
    sample = partial(repeated, seconds=0.003, clock=time.thread_time)
    for name, (dtype, _, _) in LOOPS.items():
        x = np.random.default_rng(0).integers(0, 20, COUNT).astype(dtype)
        y = np.zeros_like(x)
        native = theirs[f"native_{name}"]
        native.argtypes = [c_void_p, c_void_p, c_int64]
        calls = {
            "native": partial(native, x.ctypes.data, y.ctypes.data, COUNT),
            "ours": partial(getattr(ours, name), x, y),
        }
        calls["native"]()
        expected, y[:] = y.copy(), 0
        calls["ours"]()
        np.testing.assert_array_equal(y, expected)
        times = race({who: sample(call) for who, call in calls.items()}, rounds=15)
        ratio = times["ours"] / times["native"]
        rows.append((f"`{name}`", dtype, duration(times["ours"] / REPEATS), f"{ratio:.2f}"))
    title = f"Plain loops over {COUNT:,} elements, {ours.cpu_capability()}"
    return [Table(title, ("Loop", "dtype", "Time", "Ratio to -march=native"), rows)]
