"""One project for these tests. test_machines.py runs some again, on other machines."""

import os
from pathlib import Path

import numpy as np
import pytest

from tests.bodies import random_bodies
from tests.scratch import Scratch

BUILT = os.environ.get("OPWRIGHT_BODIES_BUILT")
DEVICE = os.environ.get("OPWRIGHT_BODIES_DEVICE")
LAB = Path(__file__).parent / "lab"


@pytest.fixture(scope="session")
def lab_project(scratch):
    if BUILT:
        return Scratch(BUILT)
    orders = random_bodies.COMPILED
    entries = (random_bodies.entry(seed, order, "random") for seed, order in orders.items())
    files = {
        "native_functions.yaml": (LAB / "native_functions.yaml").read_text() + "".join(entries),
        "lab/random.py": random_bodies.module(orders),
    }
    return scratch("lab", source=LAB, files=files).build()


@pytest.fixture(scope="session")
def lab(lab_project):
    lab_project.package = "lab"
    module = lab_project.load()
    module.set_num_threads(3)
    return module


@pytest.fixture(scope="session")
def run(lab):
    """Calls an operator on NumPy's arrays, on the device under test."""

    def there(each):
        return lab.from_dlpack(each.copy(), device=DEVICE) if isinstance(each, np.ndarray) else each

    def back(each):
        return tuple(map(back, each)) if isinstance(each, tuple) else each.numpy(force=True)

    def call(name, *arguments):
        operator = getattr(lab._C, name)
        return back(operator(*map(there, arguments))) if DEVICE else operator(*arguments)

    return call
