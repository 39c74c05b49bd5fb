"""Runs tests beside other releases of PyTorch, each in an environment that is kept in build/."""

import subprocess
import sys

from tests.scratch import REPOSITORY, Scratch

# The test environment's own version is 2.13.
VERSIONS = ["2.9.1", "2.11.0", "newest"]


def run_tests_beside(version, *arguments, **variables):
    environment = REPOSITORY / "build" / "pytorch-versions" / version
    python = environment / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    # Only what the tests import is compiled, and it is kept for their many new interpreters.
    install = [python, "-m", "pip", "install", "--quiet", "--no-compile"]
    torch = ["--upgrade", "torch"] if version == "newest" else [f"torch=={version}"]
    subprocess.run([*install, *torch, "numpy", "pytest"], check=True)
    command = [python, "-m", "pytest", "-q", *arguments]
    Scratch(REPOSITORY).run(*command, PYTHONDONTWRITEBYTECODE="", **variables)
