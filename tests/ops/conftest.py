"""Tests that take `device` run here on the CPU, and again from tests/cuda."""

import pytest


@pytest.fixture
def device():
    return "cpu"
