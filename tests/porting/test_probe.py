"""The probe of ATen's names reports the same in a ported library as it does on libtorch."""

import pytest
import torch

from tests.scratch import Scratch
from tests.toolkit.aten.probes import PROBE, build_against_libtorch, differences, operands

pytestmark = [pytest.mark.slow, pytest.mark.packaging]
BUILD = f"""
    import setuptools
    from opwright.cpp_extension import BuildExtension, CppExtension

    probe = CppExtension("ported", [{str(PROBE / "bindings.cpp")!r}], extra_compile_args=["-O0"])
    setuptools.setup(
        script_args=["build_ext", "--inplace"],
        ext_modules=[probe],
        cmdclass={{"build_ext": BuildExtension.with_options(no_python_abi_suffix=True)}},
    )
"""


def test_expressions_and_random_calls_give_what_libtorch_does(tmp_path):
    Scratch(tmp_path).python(BUILD, LD_PRELOAD="")
    torch.ops.load_library(tmp_path / "ported.so")
    builds = torch.ops.ported, build_against_libtorch(tmp_path)
    assert differences(*(each.probe("cpu") for each in builds)) == []
    for seed in range(3000):
        reports = (each.random_chain(*operands(seed), seed, 8) for each in builds)
        assert differences(*reports) == [], seed
