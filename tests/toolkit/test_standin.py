"""The toolkit means the same on CUDA: its tests pass on the stand-in, and nvcc compiles them."""

import os
import shutil
import sys

import pytest

from tests.scratch import REPOSITORY, Scratch
from tests.standin import build_package

FILES = ["accessors", "atomics", "cuda", "philox", "tensors"]


def test_the_toolkits_tests_pass_on_the_standin(kit_project):
    folder = build_package(kit_project.root, "kit")
    files = [f"tests/toolkit/test_{name}.py" for name in FILES]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *files]
    assert (
        " passed" in Scratch(REPOSITORY).run(*command, OPWRIGHT_KIT_ON_STANDIN=str(folder)).stdout
    )


# From 8.0 a GPU adds bfloat16 itself.
@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
@pytest.mark.parametrize("architecture", ["sm_75", "sm_90"])
def test_nvcc_compiles_it_without_a_warning(kit_project, architecture):
    flags = ["-std=c++20", "--expt-relaxed-constexpr", "--extended-lambda", "-Werror=all-warnings"]
    flags += [f"-arch={architecture}", "-Ibuild/include", "-Igenerated", "-Icsrc"]
    for source in ["csrc/kernels.cu", *kit_project.root.glob("generated/units/**/*.cu")]:
        assert not kit_project.run(
            "nvcc", *flags, "-c", source, "-o", os.devnull, LD_PRELOAD=""
        ).stderr
