"""One project with `library = true`, which every host's tests share."""

import os
from pathlib import Path

import pytest

from tests.scratch import Scratch


@pytest.fixture(scope="session")
def deployed_project(scratch):
    if built := os.environ.get("OPWRIGHT_TEST_DEPLOYED"):  # By the run that has only the library.
        return Scratch(built)
    return scratch("deployed", source=Path(__file__).parent / "deployed", library=True).build()


@pytest.fixture(scope="session")
def library(deployed_project):
    return deployed_project.root / "deployed" / "libdeployed.so"


@pytest.fixture(scope="session")
def deployed(deployed_project):
    return deployed_project.load()
