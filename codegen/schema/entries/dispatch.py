"""Reads `dispatch`: which kernel serves which key."""

from __future__ import annotations

from ..model.operator import COMPOSITE_KEYS, DISPATCH_KEYS, Kernel
from ..model.tables import KEY_ENUMERATORS
from ..text.diagnostics import Diagnostics, ReadError, did_you_mean
from ..text.document import Node
from ..text.values import as_name, as_pairs, as_words

_LAYOUTS = ("", "Quantized", "Sparse", "SparseCsr", "NestedTensor", "Autograd", "Autocast")
_BACKENDS = (
    *("CPU", "CUDA", "HIP", "XLA", "MPS", "IPU", "XPU", "HPU", "VE", "Lazy", "MTIA", "MAIA"),
    *("Meta", "PrivateUse1", "PrivateUse2", "PrivateUse3"),
)
# PyTorch's keys are accepted even where we lack the backend, so that a misspelling stands out.
_KEYS = {layout + backend for layout in _LAYOUTS for backend in _BACKENDS} | {
    *DISPATCH_KEYS,
    *COMPOSITE_KEYS,
    *("CompositeImplicitAutogradNestedTensor", "ZeroTensor", "Vulkan", "Metal", "FPGA"),
    *("Autograd", "AutogradOther", "BackendSelect", "Conjugate", "Negative", "Functionalize"),
}
_SYNONYMS = {enumerator: key for key, enumerator in KEY_ENUMERATORS.items()}


def read_dispatch(node: Node, diagnostics: Diagnostics) -> tuple[Kernel, ...]:
    kernels: dict[str, Kernel] = {}
    for keys, value in as_pairs(node, "'dispatch'"):
        try:
            name = as_name(value, "a kernel", "::")
        except ReadError as error:
            diagnostics.record(error)
            name = ""
        where = value.location
        for word, location in as_words(keys, "'dispatch'"):
            key = _SYNONYMS.get(word, word)
            if key not in _KEYS:
                hint = did_you_mean(key, _KEYS) or "expected a key such as CPU or CUDA"
                diagnostics.error(location, f"unknown dispatch key '{key}'", hint)
            elif key in kernels:
                hint = f"it already has the kernel '{kernels[key].name}'"
                diagnostics.error(location, f"duplicate dispatch key '{key}'", hint)
            else:
                kernels[key] = Kernel(key, name, where)
    return tuple(kernels.values())
