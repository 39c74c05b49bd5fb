"""One wheel, built against glibc 2.28, for every Python from 3.11 and both NumPys."""

import re
import sys
import zipfile

import pytest

from tests.scratch import Scratch
from tests.toolchains.tools import PROBE, from_conda_forge, new_probe

pytestmark = [pytest.mark.packaging, pytest.mark.slow]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return new_probe(tmp_path_factory.mktemp("wheel"))


@pytest.fixture(scope="module")
def wheel(project):
    programs = from_conda_forge("glibc-2.28", "gxx_impl_linux-64=14", "sysroot_linux-64=2.28")
    project.run(
        *(sys.executable, "-m", "pip", "wheel", "--no-build-isolation", "--no-deps", "."),
        CXX=str(programs / "x86_64-conda-linux-gnu-c++"),
        LDFLAGS="-static-libstdc++",
    )
    (built,) = project.root.glob("*.whl")
    return built


def test_auditwheel_gives_it_the_tag(project, wheel):
    report = " ".join(project.run(sys.executable, "-m", "auditwheel", "show", wheel).stdout.split())
    oldest = re.search(r'consistent with the following platform tag: "manylinux_2_(\d+)_', report)
    assert "-cp311-abi3-" in wheel.name
    assert int(oldest[1]) <= 28


def test_cibuildwheel_reads_the_projects_settings(project):
    options = ("--platform", "linux", "--print-build-identifiers")
    chosen = project.run(sys.executable, "-m", "cibuildwheel", *options).stdout.split()
    assert chosen == ["cp311-manylinux_x86_64"]


@pytest.mark.parametrize(
    ("python", "numpy"), [("3.11", "1.26"), ("3.12", "1.26"), ("3.13", "2"), ("3.14", "2")]
)
def test_it_runs_on(wheel, tmp_path, python, numpy):
    programs = from_conda_forge(python, f"python={python}", f"numpy={numpy}")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    result = Scratch(tmp_path).run(
        programs / "python", PROBE / "exercise.py", PYTHONPATH=str(tmp_path)
    )
    assert result.stdout == f"Python {python}, NumPy {numpy[0]}, GIL True\n"
