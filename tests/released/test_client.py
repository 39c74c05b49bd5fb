"""A library that was written against release 0.1.0, and uses all of docs/public.md, still works.

It stands for programs that we cannot edit. If a change breaks it, mend the change.
"""

import hashlib
import shutil
import sys
from pathlib import Path

import pytest

CLIENT = Path(__file__).parent / "client"
CHECKSUM = "eddc04875d6ddc33f2683dcd5246e9dabe44edd2fda13d557c72ff7b54d74de1"

pytestmark = pytest.mark.packaging


def test_nobody_has_edited_it():
    files = sorted(path for path in CLIENT.rglob("*") if path.is_file() and path.suffix != ".pyc")
    contents = [(path.relative_to(CLIENT).as_posix(), path.read_bytes()) for path in files]
    assert hashlib.sha256(repr(contents).encode()).hexdigest() == CHECKSUM


@pytest.mark.parametrize("cuda", ["0", pytest.param("1", marks=pytest.mark.slow)])
def test_it_builds_and_its_tests_pass(scratch, cuda):
    if cuda == "1" and not shutil.which("nvcc"):
        pytest.skip("needs nvcc")
    project = scratch("client", source=CLIENT).build(OPWRIGHT_CUDA=cuda)
    assert "34 passed" in project.run(sys.executable, "-m", "pytest", "-q", "uses").stdout
