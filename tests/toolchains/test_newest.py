"""The newest Python, with the newest frameworks that install, passes the tests of calls."""

import shutil

import pytest

from tests.scratch import REPOSITORY, Scratch
from tests.toolchains.tools import from_conda_forge

pytestmark = [pytest.mark.packaging, pytest.mark.slow]

PACKAGES = "PyYAML Jinja2 pybind11 pytest mypy numpy ml_dtypes flatbuffers jax torch"
TESTS = "tests/python", "tests/pytorch", "tests/hosts", "--ignore=tests/hosts/library"


def test_calls_work_with_the_newest_numpy_jax_and_pytorch(tmp_path):
    python = from_conda_forge("newest", "python=3.14", "pip") / "python"
    for name in Scratch(REPOSITORY).run("git", "ls-files").stdout.splitlines():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / name, tmp_path / name, follow_symlinks=False)
    copy, path = Scratch(tmp_path), str(tmp_path / "python")
    copy.run(python, "-m", "pip", "install", "--upgrade", "--no-compile", *PACKAGES.split())
    copy.run(python, "-m", "opwright", "build", PYTHONPATH=path)
    copy.run(python, "-m", "pytest", "-q", *TESTS, PYTHONPATH=path)
