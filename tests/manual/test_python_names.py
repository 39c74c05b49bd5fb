"""Every name that `opwright` offers is in the manual, so none becomes public by accident."""

import re
from operator import attrgetter

import pytest

import opwright
from tests.scratch import REPOSITORY

PARTS = ["Tensor", "cuda", "cuda.Event", "cuda.Stream", "device", "dtype", "onnx", "testing"]


@pytest.fixture(scope="module")
def named():
    text = "".join(page.read_text(encoding="utf-8") for page in REPOSITORY.glob("docs/**/*.md"))
    return set(re.findall(r"\w+", " ".join(re.findall(r"(?s)```.*?```|`[^`]*`", text))))


@pytest.mark.parametrize("part", ["", *PARTS])
def test_each_name_is_in_the_manual(part, named):
    owner = attrgetter(part)(opwright) if part else opwright
    offered = {name for name in getattr(owner, "__all__", dir(owner)) if not name.startswith("_")}
    # The manual gives the integer dtypes as ranges.
    assert offered - named <= {"int16", "uint16", "uint32"}
    assert offered
