"""The library that these tests register with PyTorch."""

from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def project(scratch):
    return scratch("traced", source=Path(__file__).parent / "traced").build()


@pytest.fixture(scope="session")
def traced(project):
    package = project.load()
    __import__("traced.torch")
    return package
