"""One compiled project that has an operator for each thing a kernel's author can declare."""

from pathlib import Path

import pytest

from tests.scratch import REPOSITORY


@pytest.fixture(scope="session")
def include(tmp_path_factory):
    """The include folder of the runtime's headers, for tests that run the compiler."""
    folder = tmp_path_factory.mktemp("include")
    (folder / "opwright").symlink_to(REPOSITORY / "csrc")
    return folder


@pytest.fixture(scope="session")
def lab_project(scratch):
    source = Path(__file__).parent / "kernel_lab"
    return scratch("kernel_lab", source=source, missing_kernels="raise", torch=False).build()


@pytest.fixture(scope="session")
def lab(lab_project):
    return lab_project.load()


@pytest.fixture(scope="session")
def meta(lab):
    """Makes a Meta tensor of the given shape and dtype."""

    def make(*shape, dtype="float32"):
        return lab.blank(shape, dtype=dtype, device="meta")

    return make
