"""One suite for a GPU and for the stand-in. With neither, tests/standin/test_suite.py runs it."""

import gc
from contextlib import ExitStack
from functools import cache

import pytest

import opwright as ow
from tests.cuda.frameworks import opened

AVAILABLE = ow.cuda.is_available()


def pytest_ignore_collect(collection_path):
    return None if AVAILABLE or collection_path.name == "test_module.py" else True


@pytest.fixture(autouse=True)
def _blame_faults_on_their_own_test():
    yield
    for index in range(min(ow.cuda.device_count(), 2)):
        ow.cuda.synchronize(index)
    assert not AVAILABLE or ow.cuda.current_device() == 0


@pytest.fixture
def settled():
    """No garbage and no cached block is left from earlier tests."""
    gc.collect()
    ow.cuda.empty_cache()


@pytest.fixture
def framework():
    """Opens a framework by its name, for the rest of the test."""
    with ExitStack() as stack:
        yield cache(lambda name: stack.enter_context(opened(name)))
