"""One compiled project with an operator for each part of the contract language."""

import importlib
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def contract_lab(scratch):
    package = scratch("contract_lab", source=Path(__file__).parent / "contract_lab").build().load()
    importlib.import_module("contract_lab.torch")
    return package
