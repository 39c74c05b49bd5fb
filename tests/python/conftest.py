"""A second package, to see the runtime as a kernel library's users do."""

from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def guest(scratch):
    return scratch("guest", source=Path(__file__).parent / "guest").build().load()
