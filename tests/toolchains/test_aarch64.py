"""Cross-compiled for aarch64, every cast agrees under QEMU with the exact reference."""

import io
import shutil
import struct
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest

from tests.ops.cpu import oracle
from tests.scratch import REPOSITORY, Scratch
from tests.toolchains.tools import from_debian

pytestmark = [pytest.mark.packaging, pytest.mark.slow]

ROWS = 37


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    compiler = from_debian("aarch64-linux-gnu-g++", "g++-aarch64-linux-gnu")
    emulator = from_debian("qemu-aarch64", "qemu-user")
    folder = tmp_path_factory.mktemp("aarch64") / "casts"
    project = Scratch(shutil.copytree(Path(__file__).parent / "casts", folder))
    project.run(
        *("cmake", "-B", "build", "-G", "Ninja", f"-DOpwright_DIR={REPOSITORY / 'cmake'}"),
        *("-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64"),
        *(f"-DCMAKE_CXX_COMPILER={compiler}", f"-DPython_EXECUTABLE={sys.executable}"),
        f"-DPython_INCLUDE_DIR={sysconfig.get_path('include')}",
        *("-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_COMPILE_WARNING_AS_ERROR=ON"),
    )
    project.run("cmake", "--build", "build")
    assert "AArch64" in project.run("readelf", "-h", "build/python/casts/_C.abi3.so").stdout
    return [emulator, folder / "build/program"]


@pytest.mark.parametrize("source", oracle.DTYPES, ids=str)
def test_casts_to_every_dtype(program, source):
    values = oracle.hard_values(source)
    values = np.resize(values, (ROWS, -(-len(values) // ROWS)))
    requests = b"".join(
        struct.pack("24s24sqq", source.name.encode(), target.name.encode(), *values.shape)
        + values.tobytes()
        for target in oracle.DTYPES
    )
    answers = io.BytesIO(subprocess.check_output(program, input=requests))
    for target in oracle.DTYPES:
        cast = oracle.cast(values, target)
        for expected in (cast, cast.T):
            actual = np.frombuffer(answers.read(cast.nbytes), target).reshape(expected.shape)
            if source.kind == target.kind == "b":  # A copy keeps the bytes.
                actual = actual.view(np.uint8) != 0
            assert not oracle.mismatches(actual, expected.copy()).any(), target
