"""Writes what stands in for PyTorch's headers: stubs, and a forwarding file for each name."""

import importlib.util
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

import yaml

from ..cxx.sources import Sources
from ..emit.render import render
from .entries import signature_of
from .scan import Scan
from .signatures import Stub, stubs_of

_LEFT_OUT = (
    *("complex", "data", "item"),  # C++ has a class or a template of that name.
    # The views that the toolkit has made must not follow these. The first two are written by hand.
    *("detach_", "requires_grad_", "set_", "set_data"),
)
# PyTorch's headers bring these too, but few kernels need them, so each comes with its own names.
_OCCASIONAL_HEADERS = {
    "bitset": ("bitset",),
    "condition_variable": ("condition_variable", "condition_variable_any"),
    "cublas_v2.h": ("cublasHandle_t", "getCurrentCUDABlasHandle"),
    "forward_list": ("forward_list",),
    "immintrin.h": (
        *(f"__m{bits}{kind}" for bits in (128, 256, 512) for kind in ("", "d", "i")),
        *("_mm_prefetch", "_mm_pause", "_mm_malloc", "_mm_popcnt_u32", "_mm_popcnt_u64"),
    ),
    "iterator": ("istream_iterator", "ostream_iterator"),
    "queue": ("queue", "priority_queue"),
    "ranges": ("ranges",),
    "shared_mutex": ("shared_mutex", "shared_timed_mutex", "shared_lock"),
    "stack": ("stack",),
    "typeindex": ("type_index",),
    "valarray": ("valarray",),
}
_COMMON = (
    "toolkit/aten/aten.h",
    *(f"porting/extension/{name}.h" for name in ("library", "logging", "parallel", "state")),
)
_PYBIND = (*_COMMON, "porting/extension/pybind.h")
_CUDA = (*_COMMON, "porting/extension/cuda.h", "toolkit/aten/cuda.h")
# The first that matches a name says where it leads.
_FORWARDS = {
    r"Atomic": (*_CUDA, "toolkit/aten/atomics.cuh"),
    r"cuda/|THC": _CUDA,
    r"torch/(extension|python|csrc/utils/pybind)\.h": _PYBIND,
    r"": _COMMON,
}


def main() -> int:
    """The step that CMake runs for `aten_headers`: FOLDER CSRC [SOURCE...]."""
    folder, csrc, *listed = map(Path, sys.argv[1:])
    write_changed(folder, stub_headers(Scan(Sources(csrc, listed).texts).words))
    return 0


def stub_headers(words: Collection[str]) -> dict[str, str]:
    """Where PyTorch is not installed, they hold only what needs none of its schemas."""
    stubs = list(stubs_for(words))
    headers = [
        header for header, names in _OCCASIONAL_HEADERS.items() if any(x in words for x in names)
    ]
    return {
        "opwright_stub_types.h": '#include "opwright/porting/stubs/types.h"\n',
        "opwright_stubs.h": render("porting/stubs.h.jinja", stubs=stubs, headers=headers),
        "opwright_stub_members.inc": render("porting/stub_members.inc.jinja", stubs=stubs),
    }


def forwarding_headers(scan: Scan) -> dict[str, str]:
    # In an extension, torch/torch.h brings pybind11 too. That is slow, and few count on it.
    forwards = _FORWARDS
    if not scan.words.isdisjoint(("PYBIND11_MODULE", "pybind11")):
        forwards = {r"torch/torch\.h": _PYBIND, **forwards}

    def text(name: str) -> str:
        targets = next(to for pattern, to in forwards.items() if re.search(pattern, name))
        return "".join(f'#include "opwright/{each}"\n' for each in targets)

    return {name: text(name) for name in scan.torch_headers}


def write_changed(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        path = folder / name
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")


def stubs_for(words: Collection[str]) -> Iterator[Stub]:
    torchgen = importlib.util.find_spec("torchgen")
    if torchgen is None or torchgen.origin is None:
        return
    path = Path(torchgen.origin).parent / "packaged/ATen/native/native_functions.yaml"
    named = defaultdict(list)
    for entry in yaml.load(path.read_bytes(), yaml.CSafeLoader):
        name = re.split(r"[.(]", entry["func"], maxsplit=1)[0]
        if name in _LEFT_OUT or not (name in words or f"{name}_out" in words):
            continue
        # What our parser refuses, such as a Dimname, could not be carried either.
        if signature := signature_of(entry["func"]):
            named[name].append((signature, entry))
    for overloads in named.values():
        is_overloaded = sum(not each.out_arguments for each, _ in overloads) > 1
        for signature, entry in overloads:
            stubs = stubs_of(signature, entry, is_overloaded)
            yield from (each for each in stubs if each.name in words)
