"""docs/guides/porting.md works when it is followed."""

import re

from tests.scratch import REPOSITORY

GUIDE = (REPOSITORY / "docs/guides/porting.md").read_text(encoding="utf-8")
BLOCK = re.compile(
    r"^```\w+\n(?://|#) ([\w./]+)(, with a contract)?\n(.*?)^```", re.MULTILINE | re.DOTALL
)
CALLS = """
    import numpy as np, ragged
    print(ragged.prefix_sums(np.ones((2, 3)), np.array([1, 3])))
    try:
        ragged.prefix_sums(np.ones(3), np.array([1]))
    except Exception as error:
        print(type(error).__name__, error)
"""
COMPILED = """
    import torch, ragged.torch
    compiled = torch.compile(ragged.prefix_sums, fullgraph=True, backend="aot_eager")
    print(compiled(torch.ones(2, 3), torch.tensor([2, 0])).tolist())
"""


def files(with_contract):
    return {
        name: text for name, later, text in BLOCK.findall(GUIDE) if bool(later) == with_contract
    }


def test_the_extension_is_ported_and_then_given_a_contract(scratch):
    project = scratch("ragged", files=files(False), aten_headers=True)
    assert (
        project.opwright("import", "bindings.cpp").stdout in files(False)["native_functions.yaml"]
    )
    assert project.build().python(CALLS) == "[1. 3.]\nRuntimeError x must be a matrix, not [3]"

    project.write(files(True)).build()
    assert project.python(CALLS).startswith("[1. 3.]\nValueError prefix_sums(): x has shape (3,)")
    assert project.python(COMPILED) == "[2.0, 0.0]"
