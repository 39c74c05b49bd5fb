"""One build of the test library passes this folder's tests on each supported PyTorch."""

import os
import subprocess
import sys

import pytest

from tests.scratch import REPOSITORY

# The test environment's own version is 2.13.
VERSIONS = ["2.9.1", "2.11.0", "2.14.1"]
# These run the generator or a compiler, which has nothing to do with PyTorch's version.
NOT_ABOUT_PYTORCH = "not faulty_cuda and not reported_with_the_reason and not check_notes"


@pytest.mark.slow
@pytest.mark.packaging
@pytest.mark.parametrize("version", VERSIONS)
def test_the_same_build_passes(project, version):
    environment = REPOSITORY / "build" / "pytorch-versions" / version
    python = environment / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    # Only what the tests import is compiled, and it is kept for their many new interpreters.
    install = [python, "-m", "pip", "install", "--quiet", "--no-compile"]
    subprocess.run([*install, f"torch=={version}", "numpy", "pytest"], check=True)
    variables = {
        **os.environ,
        "OPWRIGHT_TRACED_PROJECT": str(project.root),
        "PYTHONDONTWRITEBYTECODE": "",
    }
    command = [python, "-m", "pytest", "-q", "tests/pytorch", "-k", NOT_ABOUT_PYTORCH]
    result = subprocess.run(
        command, cwd=REPOSITORY, env=variables, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stdout[-5000:]
