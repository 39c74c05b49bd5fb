"""The same build passes on the oldest JAX that is supported."""

import os
import sys
from pathlib import Path

import pytest

from tests.scratch import Scratch

OLDEST = "0.6.2"


@pytest.mark.slow
def test_the_oldest_jax_passes_the_same_tests(hosted_project, tmp_path):
    packages = tmp_path / "packages"
    install = ("-m", "pip", "install", "--target", packages, f"jax=={OLDEST}", f"jaxlib=={OLDEST}")
    Scratch(tmp_path).run(sys.executable, *install)
    variables = {
        "PYTHONPATH": os.pathsep.join([str(packages), os.environ["PYTHONPATH"]]),
        "OPWRIGHT_TEST_HOSTED": str(hosted_project.root),
    }
    assert hosted_project.python("import jax; print(jax.__version__)", **variables) == OLDEST
    tests = ("-m", "pytest", "-m", "not slow", Path(__file__).parent)
    Scratch(Path(__file__).parents[2]).run(sys.executable, *tests, **variables)
