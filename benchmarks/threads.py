"""A model that alternates PyTorch's operators with one of ours, under each `parallel_for`."""

import ctypes
from collections.abc import Callable
from functools import partial

import torch

import opwright

from .harness import Table, duration, race, repeated

SCHEMA = """
- func: soften(Tensor x, int aten_parallel_for=0) -> Tensor
  tensors:
    x: float32[...] contiguous
    result: float32[...]
"""
# One loop body and one binding for both, so that only the threads differ.
SOURCE = """
#include "ops/soften.h"
#include "opwright/core/parallel.h"

namespace layer::kernels {
void soften(const Tensor& x, int64_t aten_parallel_for, const Tensor& result) {
  using Body = void (*)(int64_t, int64_t, void*);
  using ParallelFor = int (*)(int64_t, int64_t, int64_t, Body, void*);
  constexpr int64_t kGrain = 1 << 13;
  float* data[] = {x.data<float>(), result.data<float>()};
  const volatile Body body = [](int64_t first, int64_t last, void* context) {
    const float* from = static_cast<float**>(context)[0];
    float* to = static_cast<float**>(context)[1];
    for (int64_t i = first; i < last; ++i) to[i] = from[i] / (1 + std::fabs(from[i]));
  };
  if (aten_parallel_for != 0) {
    reinterpret_cast<ParallelFor>(aten_parallel_for)(0, x.numel(), kGrain, body, data);
  } else {
    parallel_for(0, x.numel(), kGrain, [&](auto first, auto last) { body(first, last, data); });
  }
}
}
"""
WIDTH, LAYERS = 64, 8


def run() -> list[Table]:
    soften = opwright.load_inline("layer", SCHEMA, SOURCE).soften
    # PyTorch's C interface exports at::parallel_for under this name.
    function = ctypes.CDLL("libtorch_cpu.so").torch_parallel_for
    with_aten = partial(soften, aten_parallel_for=ctypes.cast(function, ctypes.c_void_p).value)
    weight = torch.randn(WIDTH, WIDTH) / WIDTH**0.5

    def model(activation: Callable[[torch.Tensor], torch.Tensor], x: torch.Tensor) -> torch.Tensor:
        for _ in range(LAYERS):
            x = activation(x @ weight) + x
        return x

    rows, most = [], torch.get_num_threads()
    for threads in sorted({1, most}):
        torch.set_num_threads(threads)
        for batch in (256, 1024, 4096):
            x = torch.randn(batch, WIDTH)
            calls = {"ours": partial(model, soften, x), "ATen": partial(model, with_aten, x)}
            torch.testing.assert_close(calls["ours"](), calls["ATen"]())
            # Single calls take turns, as one descheduled thread would spoil a longer sample.
            samples = {name: repeated(call, seconds=0) for name, call in calls.items()}
            times = race(samples, rounds=(1 << 18) // batch + 1)
            ratio = f"{times['ours'] / times['ATen']:.2f}"
            rows.append((str(threads), f"{batch} x {WIDTH}", *map(duration, times.values()), ratio))
    columns = ("`torch.set_num_threads`", "Input", "Our `parallel_for`", "ATen's", "Ratio")
    return [Table(f"{LAYERS} layers of a product, our operator and a sum", columns, rows)]
