"""The library that these tests register with PyTorch."""

import os
from pathlib import Path

import pytest

from tests.scratch import Scratch


@pytest.fixture(scope="session")
def project(scratch):
    # The tests of other versions of PyTorch pass in the one build that they all share.
    if built := os.environ.get("OPWRIGHT_TRACED_PROJECT"):
        return Scratch(built)
    return scratch("traced", source=Path(__file__).parent / "traced").build()


@pytest.fixture(scope="session")
def traced(project):
    package = project.load()
    __import__("traced.torch")
    return package
