"""The example library builds, with nvcc where there is one, and passes its own tests."""

import os
import shutil
import sys

import pytest

from tests.scratch import REPOSITORY
from tests.standin import build_package


@pytest.fixture(scope="module")
def layers(scratch):
    project = scratch("layers", source=REPOSITORY / "examples" / "layers")
    with_nvcc = shutil.which("nvcc") and os.environ.get("OPWRIGHT_CUDA") != "0"
    return project.build(OPWRIGHT_CUDA="1" if with_nvcc else "0", CUDAFLAGS="-Werror all-warnings")


def test_its_tests_pass(layers):
    assert " passed" in layers.run(sys.executable, "-m", "pytest", "-q").stdout


def test_those_tests_check_every_operator(layers):
    code = """
        import sys
        sys.path.insert(0, "tests")
        import layers, test_schemas
        from layers._adapters.operators import FUNCTIONS
        names = {each.name for each in FUNCTIONS if not each.name.startswith("_")}
        print(sorted(names ^ test_schemas.CALLS.keys()), len(names) > 5)
    """
    assert layers.python(code) == "[] True"


def test_its_cuda_kernels_agree_with_its_cpu_kernels(layers):
    code = f"""
        import sys
        sys.path[:0] = [{str(build_package(layers.root, "layers"))!r}, "tests"]
        sys.modules["torch"] = sys.modules["jax"] = None
        import layers, opwright.testing, test_schemas
        for name, arguments in test_schemas.CALLS.items():
            print(opwright.testing.check(getattr(layers, name), *arguments)[-1])

        import numpy as np
        host = test_schemas.CALLS["causal_conv"]
        there = [layers.from_dlpack(each, device="cuda") for each in host]
        results = [
            layers.causal_conv(*each, dropout=0.5, generator=np.random.default_rng(0))
            for each in (host, there)
        ]
        np.testing.assert_array_equal(results[0], results[1].numpy(force=True))
    """
    assert set(layers.python(code).split()) == {"devices"}


@pytest.mark.slow
def test_a_pretrained_model_keeps_its_logits_and_gradients(layers):
    lines = layers.run(sys.executable, "smollm2.py").stdout.splitlines()[1:]
    parts = (line.partition(": ") for line in lines)
    distances = {way: [float(each) for each in figures.split()] for way, _, figures in parts}
    assert max(*distances["plain"], *distances["compiled"]) < 1e-4
    rounding = distances["the original under autocast"]
    assert all(
        ours < 2 * theirs for ours, theirs in zip(distances["autocast"], rounding, strict=True)
    )
