"""Explains why a library does not compile without libtorch."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from .scan import Scan

# What needs libtorch's own classes, and what to write instead.
_ADVICE = {
    r"autograd::(Function|AutogradContext)|public\s+Function\s*<": (
        "write the derivative in Python, with torch.library.register_autograd or a "
        "torch.autograd.Function, or as a 'backward' in native_functions.yaml"
    ),
    r"torch::class_|CustomClassHolder": "bind the class with pybind11's class_",
    r"\bTensorIterator\w*": "loop over contiguous tensors, or use an 'elementwise' entry",
    r"Dispatcher::singleton": "call the kernel's function itself",
    r"namespace (at|c10|torch)\s*\{\s*(template\s*<.*>\s*)?class \w+;": "include its header",
    r"torch::(nn|fft|special)::\w+": "call the at:: function of that name",
    r"torch::jit::(?!RegisterOperators)\w+|\bIValue\b": "take and return plain C++ types",
    r"\bc10::Dict\b": "pass lists of keys and values, or bind the function with pybind11",
    r"\bvec::Vectorized\b": "write the plain loop, which the compiler vectorises",
    r"\b(CPU|CUDA)GeneratorImpl\b|PhiloxCudaState": "draw a seed with at::randint, and use that",
    r"getCurrentCUDA(BlasLt|Sparse|SolverDn)Handle": "make a handle for the current stream",
    r"torch::stable::\w+": "it needs no port, since such a wheel serves later versions already",
}
_ERROR = re.compile(r"^(\S.*?)(?::(\d+):\d+|\((\d+)\)): (?:fatal )?error: (.*)", re.MULTILINE)


def obstacles(scan: Scan, compiler_output: str) -> Iterator[str]:
    """A line for each thing that is known to need libtorch, and the errors in other files."""
    errors = [
        (path, gcc or nvcc, text) for path, gcc, nvcc, text in _ERROR.findall(compiler_output)
    ]
    explained = set()
    for path, text in sorted(scan.texts.items()):
        for pattern, advice in _ADVICE.items():
            if found := re.search(rf"^(?!\s*(?://|\*)).*?({pattern})", text, re.MULTILINE):
                explained.add(str(path))
                line = text.count("\n", 0, found.start(1)) + 1
                what = " ".join(found[1].split())
                yield f"{os.path.relpath(path)}:{line}: error: '{what}' needs libtorch: {advice}"
    # Those in other headers mostly follow from the library's own.
    own = [each for each in errors if Path(each[0]).resolve() in scan.texts]
    others = {
        text: f"{os.path.relpath(path)}:{line}: error: {text}"
        for path, line, text in reversed(own or errors)
        if os.path.realpath(path) not in explained
    }
    yield from reversed(others.values()) if errors else [compiler_output.rstrip()]
