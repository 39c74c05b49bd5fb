"""What a small call costs in training, beside a C++ operator with a C++ autograd function."""

from typing import Any

import torch
from torch.utils import cpp_extension

from .calls import COLUMNS, SAMPLE_SECONDS, build_noop, compare, compile_peer
from .harness import Table, repeated

CASES = {
    "`unary(x)`": ("unary", "f(plain)"),
    "`unary(x)`, requiring grad": ("unary", "f(x)"),
    "the same, and its backward": ("unary", "f(x).backward(plain)"),
    "`product(x, weight)`": ("product", "f(plain, plain)"),
    "`product(x, weight)`, saving both for grad": ("product", "f(x, weight)"),
    "the same, and both gradients": ("product", "f(x, weight).backward(plain)"),
}


def run() -> list[Table]:
    ours, theirs = build_noop(), build_peer()
    tensors = {
        name: torch.ones(4, requires_grad=name != "plain") for name in ("plain", "x", "weight")
    }
    rows = []
    for case, (name, call) in CASES.items():
        mine, peer = (
            repeated(call, {"f": getattr(each, name), **tensors}, SAMPLE_SECONDS)
            for each in (ours, theirs)
        )
        rows += compare(case, mine, {"TORCH_LIBRARY": peer})
    return [Table("Training, with a result of four elements", COLUMNS, rows)]


def build_peer() -> Any:
    includes = [f"-I{each}" for each in cpp_extension.include_paths()]
    folders = [f"-L{each}" for each in cpp_extension.library_paths()]
    library = compile_peer("torch_autograd", *includes, *folders, "-ltorch_cpu", "-lc10")
    torch.ops.load_library(library)
    return torch.ops.noop_autograd
