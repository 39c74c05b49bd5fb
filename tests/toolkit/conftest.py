"""One project for all these tests. test_standin.py runs them again, on the stand-in's device."""

import os
from pathlib import Path

import numpy as np
import pytest

from tests.scratch import Scratch

STANDIN_FOLDER = os.environ.get("OPWRIGHT_KIT_ON_STANDIN")
collect_ignore = [] if STANDIN_FOLDER else ["test_cuda.py"]


@pytest.fixture(scope="session")
def kit_project(scratch):
    if STANDIN_FOLDER:
        return Scratch(STANDIN_FOLDER)
    return scratch("kit", source=Path(__file__).parent / "kit").build()


@pytest.fixture(scope="session")
def kit(kit_project):
    kit_project.package = "kit"
    module = kit_project.load()
    module.set_num_threads(4)
    return module


class Device:
    """Moves NumPy arrays, with their strides, to the device under test and back."""

    def __init__(self, kit, name):
        self.kit, self.name = kit, name

    def put(self, array):
        if self.name == "cpu":
            return array
        return self.kit.moved(self.kit.from_dlpack(np.zeros(1), device=self.name), array)

    def get(self, tensor):
        if self.name == "cpu":
            return tensor
        assert str(tensor.device) == self.name
        return tensor.numpy(force=True)


@pytest.fixture(scope="session")
def device(kit):
    return Device(kit, os.environ.get("OPWRIGHT_KIT_DEVICE", "cuda:1") if STANDIN_FOLDER else "cpu")
