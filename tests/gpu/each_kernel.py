"""Launches each kind of kernel on small, odd sizes, for compute-sanitizer to watch.

The argument is the folder of the example library's tests.
"""

import importlib
import sys

import numpy as np

import opwright as ow
import opwright.testing

# Under a sanitizer, PyTorch would take minutes to start.
sys.modules["torch"] = sys.modules["jax"] = None
sys.path.append(sys.argv[1])

CASTS = ["float32 float16", "float16 float32", "uint8 float32", "int16 float64", "uint8 uint8"]
VIEWS = [
    lambda x: x,
    lambda x: x[1:, 1:, ::2],
    lambda x: x.permute(0, 2, 1),
    lambda x: x.permute(2, 0, 1),
    lambda x: x.permute(1, 2, 0),
]


def convert():
    for source, target in map(str.split, CASTS):
        host = ow.from_numpy(np.random.default_rng(0).integers(0, 99, (3, 67, 131)).astype(source))
        there = host.cuda()
        for view in VIEWS:
            results = [
                view(each).to(target, copy=True, memory_format=ow.contiguous_format).cpu().numpy()
                for each in (host, there)
            ]
            np.testing.assert_array_equal(*results)
        assert there[:, 1:].fill_(7)[ow.tensor([2, 0, 2]).cuda(), 1, 0].tolist() == [7] * 3


def run_examples():
    layers = importlib.import_module("layers")
    for name, arguments in importlib.import_module("test_schemas").CALLS.items():
        assert "devices" in opwright.testing.check(getattr(layers, name), *arguments), name


convert()
run_examples()
