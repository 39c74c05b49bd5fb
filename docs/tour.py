"""A short tour of the `opwright` module, which `make` prints after building it."""

import numpy as np

import opwright

STEPS = (
    "x = opwright.tensor([[1.0, 2.5, 1000.1], [-4.0, 0.1, 70000.0]])",
    "x.to(opwright.float16)",
    "x.to(opwright.uint8)",
    "x.to(opwright.float32) is x",
    "x.transpose(0, 1).contiguous().stride()",
    "opwright.to(np.array([2049 + 2**-30]), 'float16')",
    "opwright.cuda.is_available()",
)

names = {"np": np, "opwright": opwright}
for step in STEPS:
    print(">>>", step)
    exec(compile(step, "tour", "single"), names)
print("\nNext: docs/tutorial.md makes a library of your own, and `make test` runs the tests.")
