"""`load_inline` and `operator` beside tvm-ffi, with Opwright's runtime already in the cache."""

import itertools
import os
import tempfile
import timeit
from collections.abc import Callable
from unittest import mock

import numpy as np
import tvm_ffi.cpp

import opwright

from .builds import NO_COMPILER_CACHE
from .harness import Sample, Table, duration, race

SCHEMA = """
- func: gain(Tensor x) -> Tensor
  tensors: {x: "float32[n] contiguous", result: "float32[n]"}
"""
OURS = """
#include "ops/gain.h"
void timed::kernels::gain(const Tensor& x, const Tensor& result) {
  for (int64_t i = 0; i < x.numel(); ++i) result.data<float>()[i] = %d * x.data<float>()[i];
}
"""
THEIRS = """
void gain(tvm::ffi::TensorView x, tvm::ffi::TensorView result) {
  const auto* from = static_cast<const float*>(x.data_ptr());
  for (int64_t i = 0; i < x.size(0); ++i) static_cast<float*>(result.data_ptr())[i] = %d * from[i];
}
"""
PEER = "tvm-ffi, an edited kernel"


def run() -> list[Table]:
    def ours(factor: int) -> object:
        return opwright.load_inline("timed", SCHEMA, OURS % factor)

    def theirs(factor: int) -> object:
        return tvm_ffi.cpp.load_inline("timed", cpp_sources=THEIRS % factor, functions="gain")

    def decorated(factor: int) -> object:
        @opwright.operator("T[..., n] -> T[..., n]")
        def gain(x):
            return factor * x

        return gain(np.ones(4, np.float32))

    with tempfile.TemporaryDirectory() as folder:
        caches = {"OPWRIGHT_CACHE": folder, "TVM_FFI_CACHE_DIR": folder}
        with mock.patch.dict(os.environ, caches | NO_COMPILER_CACHE):
            ours(0)
            theirs(0)
            decorated(0)
            contenders = {
                PEER: edited(theirs),
                "Opwright, an edited kernel": edited(ours),
                "Opwright, an edited function and its first call": edited(decorated),
                "tvm-ffi, unchanged": lambda: timeit.timeit(lambda: theirs(0), number=1),
                "Opwright, unchanged": lambda: timeit.timeit(lambda: ours(0), number=1),
            }
            times = race(contenders, rounds=5)
    rows = [(case, duration(time), f"{time / times[PEER]:.3f}") for case, time in times.items()]
    return [Table("load_inline", ("Load", "Time", "Ratio to tvm-ffi's edit"), rows)]


def edited(load: Callable[[int], object]) -> Sample:
    factors = itertools.count(1)
    return lambda: timeit.timeit(lambda: load(next(factors)), number=1)
