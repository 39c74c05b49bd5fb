"""Clones give the baseline's bits, in a program that is built as an author's sources are."""

import platform

import pytest

from tests.scratch import REPOSITORY

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 has clones")

ROTATION = """
    #include <cstdio>
    #include <vector>

    #include "opwright/core/loops/clones.h"

    void rotate(float* __restrict to, const float* x, const float* by, long count) {
      for (long i = 0; i < count; i += 2) {
        to[i] = x[i] * by[i] - x[i + 1] * by[i + 1];
        to[i + 1] = x[i] * by[i + 1] + x[i + 1] * by[i];
      }
    }

    int main() {
      std::vector<float> x(2000), by(2000), plain(2000), cloned(2000);
      for (int i = 0; i < 2000; ++i) x[i] = 1.0F / (i + 3), by[i] = 0.7F * i;
      rotate(plain.data(), x.data(), by.data(), 2000);
      opwright::detail::on_active_isa<decltype(rotate), rotate>(&cloned[0], &x[0], &by[0], 2000);
      std::puts(plain == cloned ? "same" : "different");
    }
"""


def test_products_that_are_added_and_subtracted_in_turn_are_not_fused(scratch):
    place = scratch("rotation", files={"main.cpp": ROTATION})
    (place.root / "opwright").symlink_to(REPOSITORY / "csrc")
    runtime = [f"opwright/core/{name}.cpp" for name in ("isa", "platform/error")]
    flags = ("-std=c++20", "-O3", "-ffp-contract=off", "-DOPWRIGHT_CLONES", "-I.")
    flags += ("-ffunction-sections", "-Wl,--gc-sections")
    place.run("c++", *flags, "main.cpp", *runtime, LD_PRELOAD="")
    for isa in ("avx2", "avx512"):
        assert place.run("./a.out", OPWRIGHT_CPU=isa, LD_PRELOAD="").stdout == "same\n"
