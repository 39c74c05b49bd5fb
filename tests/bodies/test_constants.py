"""A program cannot change what a body has compiled, and so make the two disagree."""

import copy
import importlib

import numpy as np
import pytest


@pytest.fixture(scope="module")
def kernels(lab):
    return importlib.import_module("lab.kernels")


def test_a_change_is_refused_where_it_is_made(lab, kernels):
    with pytest.raises(AttributeError, match="lab.kernels.WEIGHTS is compiled into lab"):
        kernels.WEIGHTS = np.zeros(3)
    for array in (kernels.WEIGHTS, kernels.LAST_WEIGHTS):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 9
    with pytest.raises(TypeError, match="this list is compiled into lab"):
        kernels.DIVIDENDS[0][0] = 9
    x, at = np.arange(4.0), np.array(2)
    assert lab.looked_up(x, at) == kernels.looked_up(x, 2) == 10


def test_the_module_is_otherwise_as_it_was(kernels, monkeypatch):
    monkeypatch.setattr(kernels, "LAST_WEIGHTS", None)
    copied = copy.deepcopy(kernels.DIVIDENDS)
    copied[0].append(1)
    assert copied == [[10, 1]]


def test_a_change_that_was_made_before_the_import_is_found(lab_project):
    found = lab_project.python("""
        import runpy, sys, types

        early = sys.modules["lab.kernels"] = types.ModuleType("lab.kernels")
        vars(early).update(runpy.run_path("lab/kernels.py"))
        early.WEIGHTS[1] = 0
        try:
            import lab
        except ImportError as error:
            print(error)
    """)
    assert "lab.kernels.WEIGHTS is not what was compiled into lab" in found


def test_importing_the_package_imports_no_body(lab_project):
    loaded = lab_project.python("import sys, lab; print(*sys.modules)").split()
    assert {"lab.kernels", "numpy", "lab._adapters.common"}.isdisjoint(loaded)
