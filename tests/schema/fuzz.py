"""Fuzz targets for the signature parser and the whole reader, with a seeded mutator.

`python -m tests.schema.fuzz [RUNS] [SEED]` runs longer than the test suite does.
"""

import random
import re
import sys

from codegen.schema import Diagnostics, loads
from tests.schema.reading import parse

SIGNATURES = [
    "ns::f.out(Tensor(a -> *) self, int[2] k=1, *, Tensor(b!)[] out) -> (Tensor(a) x, Tensor y)",
    "f( Tensor! out,Tensor!? bias , int n = 0x1F, float eps=-1e-5, Scalar s=2j )->()",
    """f(str sep=', \\n\\'', Device? d="cuda:0", ScalarType t=long, int[] v=[1, -2]) -> None""",
    "__and__(Tensor?[] i, int[][] n, Tensor[](a|b!) l, bool[3]? m=True, SymInt r=Mean) -> int[]",
]
SCHEMA = """\
- &first
  func: norm(Tensor self, Tensor? w, int[] sizes, *, float eps=1e-6) -> (Tensor, Tensor b)
  variants: function, method
  doc: "Some\\ttext"
  dtypes: {'T, C': [[half, uint8], [float32, int8]]}
  tensors:
    self: T[..., 2 * d + 1] | T[..., n, 2 * d + 1] strides(1) aligned(16)
    w: C[*sizes, k] cpu
    result0: T[..., ceil_div(d, 2)] zeroed
    b: int64[?]
  requires: [0 < d <= 8 and not eps or w is None]
  dispatch: {'CPU, CUDA': a::b}
  deprecated_kwargs: {e: {use: eps, since: 0.1, remove_in: 2}}
  deprecated_signatures: ['norm(Tensor? w, Tensor self, int[] sizes)']
  accepts: {w: data(self)}
  backward:
    self, w: norm(-grad0 * eps, None, [d, 1], eps=max(d, 2))
- func: >-
    add.out(Tensor a, *,
    Tensor(a!) out) -> Tensor(a!)
  structured: True
- {func: add(Tensor a) -> Tensor, structured_delegate: add.out, tags: [x]}
- func: neg_(Tensor(a!) x) -> Tensor(a!)
  dtypes: {T: [float32]}
  elementwise: neg
  autogen: neg.out
- <<: *first
  func: norm.b(Tensor self, Tensor? w, int[] sizes, *, float eps=1e-6) -> (Tensor, Tensor b)
"""
_PIECE = re.compile(r"\w+|\s+|.", re.DOTALL)
_ODD = ["\\", "é", "\0", "\r\n", "\u2028", "#", '"""', "9" * 30, "1e999", "Dict(", "...", "!!"]


def signature_target(text):
    """Any text gives a report or a signature, and a signature survives printing."""
    signature, diagnostics = parse(text)
    assert bool(diagnostics.render()) == (signature is None)
    if signature:
        assert parse(str(signature))[0] == signature
    return signature


def schema_target(text):
    """Any text gives a model and a report."""
    diagnostics = Diagnostics()
    schema = loads(text, diagnostics, "1.0")
    assert (": error: " in diagnostics.render()) == diagnostics.failed
    return schema


def mutants(samples, runs, seed):
    """Samples with a few of their pieces dropped, repeated or replaced."""
    rng = random.Random(seed)
    vocabulary = _ODD + [piece for sample in samples for piece in _PIECE.findall(sample)]
    for _ in range(runs):
        pieces = _PIECE.findall(rng.choice(samples))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(pieces))
            new = rng.choice([[], [rng.choice(vocabulary)], pieces[at : at + rng.randint(1, 6)]])
            pieces[at : at + rng.randint(0, 2)] = new
        yield "".join(pieces)


def main(runs=100_000, seed=0):
    for target, samples in ((signature_target, SIGNATURES), (schema_target, [SCHEMA])):
        for text in mutants(samples, runs, seed):
            try:
                target(text)
            except Exception as error:
                error.add_note(f"input: {text!r}")
                raise


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
