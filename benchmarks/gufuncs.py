"""A decorated function, beside the same loop under `numba.guvectorize` and as a C++ kernel."""

import numba
import numpy as np

import opwright

from .harness import Table, duration, race, repeated

SCHEMA = """
- func: total(Tensor a, Tensor b) -> Tensor
  tensors: {"a, b": "float64[..., n]", result: "float64[...]"}
"""
KERNEL = """
#include "ops/total.h"

// For one or two axes, with any strides.
void gufuncs::kernels::total(const Tensor& a, const Tensor& b, const Tensor& result) {
  const int64_t n = a.size(-1), a_step = a.stride(-1), b_step = b.stride(-1);
  for (int64_t row = 0; row < result.numel(); ++row) {
    const double* x = a.data<double>() + row * a.stride(0);
    const double* y = b.data<double>() + row * b.stride(0);
    double sum = 0;
    for (int64_t i = 0; i < n; ++i) sum += x[i * a_step] * y[i * b_step];
    result.data<double>()[row] = sum;
  }
}
"""
CALLS = {
    "4 float64": "f(tiny, tiny)",
    "(4, 4) with (4,), broadcast": "f(small, tiny)",
    "(4, 4), `axis=0`": "f(small, small, axis=0)",
    "(4096, 512) with (512,), broadcast": "f(large, large[0])",
    "(4096, 512), `axis=0`": "f(large, large, axis=0)",
}


def run() -> list[Table]:
    @numba.guvectorize(["void(f8[:], f8[:], f8[:])"], "(n),(n)->()")
    def peer(a, b, result):
        total = 0.0
        for i in range(a.shape[0]):
            total += a[i] * b[i]
        result[0] = total

    @opwright.operator("T[..., n], T[..., n] -> T[...]")
    def decorated(a, b):
        total = 0.0
        for i in range(a.shape[0]):
            total += a[i] * b[i]
        return total

    package = opwright.load_inline("gufuncs", SCHEMA, KERNEL)
    normal = np.random.default_rng(0).normal
    arrays = {
        "tiny": normal(size=4),
        "small": normal(size=(4, 4)),
        "large": normal(size=(4096, 512)),
    }
    cases = [(case, call, "`numba.guvectorize`", peer) for case, call in CALLS.items()]
    cases.append(("4 float64", CALLS["4 float64"], "a C++ kernel", package.total))
    rows = []
    for case, call, name, function in cases:
        ours, theirs = (arrays | {"f": each} for each in (decorated, function))
        np.testing.assert_allclose(eval(call, ours), eval(call, theirs))
        samples = {"ours": repeated(call, ours, 0.001), "theirs": repeated(call, theirs, 0.001)}
        mine, other = race(samples, rounds=41).values()
        rows.append((case, duration(mine), name, duration(other), f"{mine / other:.2f}"))
    return [Table("As a gufunc", ("Call", "Opwright", "Peer", "Peer's time", "Ratio"), rows)]
