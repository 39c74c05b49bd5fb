"""Decorated functions. Each signature costs a build of its glue, so the tests share these."""

import numpy as np

import opwright

LINES = "T[..., n], T[..., n] -> T[..., n]"
# A script or a cell that defines `blend` with the signature of the one below.
SCRIPT = f"""
import numpy as np, opwright

SHIFT = 1.0

def shifted(x):
    return x + SHIFT

@opwright.operator({LINES!r})
def blend(x, y, share: float = 0.25):
    return shifted(x) * share + y
"""


def blend_times(factor):
    @opwright.operator(LINES)
    def blend(x, y, share: float = 0.25):
        """Mixes in a share of y."""
        return factor * ((1 - share) * x + share * y) / np.sqrt(1 + np.sum(x * x))

    return blend


def expected_blend(x, y, share=0.25, factor=1):
    return factor * (x + share * (y - x)) / (1 + (x * x).sum(-1, keepdims=True)) ** 0.5
