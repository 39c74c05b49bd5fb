"""One compiled project, which the C table's tests and JAX's share."""

import os
from pathlib import Path

import pytest

from tests.scratch import Scratch


@pytest.fixture(scope="session")
def hosted_project(scratch):
    if built := os.environ.get("OPWRIGHT_TEST_HOSTED"):  # By the run that tries an older JAX.
        return Scratch(built)
    return scratch("hosted", source=Path(__file__).parent / "hosted", torch=False).build()


@pytest.fixture(scope="session")
def hosted(hosted_project):
    return hosted_project.load()
