"""What the sources in port/ are called with, and how two builds' reports are compared."""

import random
from contextlib import contextmanager
from pathlib import Path

import torch
from torch.utils import cpp_extension

from tests.scratch import Scratch

PROBE = Path(__file__).parent / "port"
DTYPES = [
    *(torch.bool, torch.uint8, torch.int8, torch.int32, torch.int64),
    *(torch.bfloat16, torch.float16, torch.float32, torch.float64),
]
VALUES = [0, 0.5, 1, 2, 3, 7.25]
EXTREMES = [*VALUES, -0.1, -5, 300, 65536, 1e-7, float("inf"), float("nan")]


def build_against_libtorch(folder):
    """Once in a process, since its operators can be defined only once."""
    if hasattr(torch.ops.theirs, "probe"):
        return torch.ops.theirs
    flags = ["-std=c++20", "-shared", "-fPIC", "-DTORCH_EXTENSION_NAME=theirs"]
    flags += [f"-isystem{path}" for path in cpp_extension.include_paths()]
    flags += [*(f"-L{path}" for path in cpp_extension.library_paths()), "-ltorch_cpu", "-lc10"]
    Scratch(folder).run("c++", PROBE / "bindings.cpp", *flags, "-o", "theirs.so", LD_PRELOAD="")
    torch.ops.load_library(folder / "theirs.so")
    return torch.ops.theirs


def differences(ours, theirs):
    pairs = zip(ours.strip().splitlines(), theirs.strip().splitlines(), strict=True)
    return [pair for pair in pairs if pair[0] != pair[1]]


@contextmanager
def default_dtype(dtype):
    torch.set_default_dtype(dtype)
    try:
        yield
    finally:
        torch.set_default_dtype(torch.float32)


def operands(seed):
    """Two of PyTorch's tensors: views, and at times empty, repeated, 0-dimensional or the same."""
    chance = random.Random(seed)
    shape = [
        chance.choice([0, *[1, 2, 3] * 6]) for _ in range(chance.choice([0, 1, 2, 3, 4, 4, 5]))
    ]
    x = _view(chance, shape)
    trailing = [chance.choice([size, 1]) for size in shape[chance.randint(0, len(shape)) :]]
    return x, chance.choice([x, *(_view(chance, each) for each in ([], [], trailing, shape))])


def _view(chance, shape):
    """A tensor of that shape, somewhere in a larger storage and in any order."""
    dtype = chance.choice(DTYPES)
    strides, span = [0] * len(shape), 1
    order = list(reversed(range(len(shape))))
    if chance.random() < 0.3 and len(shape) > 3:
        order = [1, *order[:-2], 0]
    elif chance.random() < 0.4:
        chance.shuffle(order)
    for dim in order:
        gap = chance.choice([0, 2, *[1] * 10])
        strides[dim] = span * gap
        span *= max(gap * shape[dim], 1)
    values = chance.choice([VALUES, EXTREMES]) if dtype.is_floating_point else VALUES
    storage = torch.tensor(chance.choices(values, k=span + 6), dtype=torch.float64).to(dtype)
    return storage.as_strided(shape, strides, chance.randint(0, 4))
