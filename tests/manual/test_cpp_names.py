"""The C++ reference names every function of the public headers, but for the runtime's own."""

import re

import pytest

from codegen.cxx.outline import outline
from tests.scratch import REPOSITORY

PAGES = ["reference/cpp.md", "reference/toolkit.md", "guides/backends.md"]
# Not a macro, a constructor's last initialiser or a keyword that brackets follow.
FUNCTION = re.compile(r"(?!(?:operator|static_assert|void)$)[a-z]\w*(?<!_)")

# Each header, with the functions in it that only the runtime may call. Those can change.
HEADERS = {
    "core/call/generator.h": "source",
    "core/call/kernel.h": "",
    "core/backend.h": "resolve_device",
    "core/device/device.h": "parse_device_type",
    "core/device_guard.h": "is_active",
    "core/host_copy.h": "contiguous_host_copy copy_elements spanned_elements",
    "core/stream.h": "",
    "core/parallel.h": "",
    "core/numeric/convert.h": "",
    "core/numeric/convert_row.h": "map_row",
    "core/numeric/scalar.h": "huge_integer kind load natural_type store",
    "core/numeric/scalar_type.h": "category element_alignment is_castable parse_scalar_type "
    "underlying_type",
    "core/numeric/small_floats.h": "decode encode",
    "core/platform/error.h": "set_warning_handler",
    "core/isa.h": "active_isa isa_name",
    "core/dlpack.h": "",
    "core/tensor/factory.h": "allocate_pinned allocate_strided allocate_tensor borrow_tensor "
    "broadcast_view is_placeholder make_view placeholder_storage",
    "core/tensor/storage.h": "adopt disown",
    "core/tensor/tensor_base.h": "has_strides_of impl is_non_overlapping_and_dense key memory "
    "quantizer sparse_parts take_impl",
    "toolkit/accessor.h": "",
    "toolkit/atomics.h": "",
    "toolkit/cuda.cuh": "",
    "toolkit/dtypes.h": "",
    "toolkit/math.h": "",
    "toolkit/random.h": "next",
    "toolkit/reductions.cuh": "",
    "toolkit/tensors.h": "",
    "toolkit/views.h": "",
}


def functions(source):
    """Those outside the helpers' namespaces, with the public members of its classes."""
    for each in outline(source):
        if {"detail", "steps"} & {*each.namespace}:
            continue
        found = re.match(r"(?s)(?:template <.*?>\s*)?(class|struct) \w+[^;{]*\{(.*)\};", each.text)
        if found:
            start = "private" if found[1] == "class" else "public"
            parts = re.split(r"(?m)^ (public|protected|private):", found[2])
            for access, members in zip([start, *parts[1::2]], parts[::2], strict=True):
                if access == "public":
                    yield from functions(members)
        elif each.name_at is not None:
            yield from filter(FUNCTION.fullmatch, each.names)


def read(path):
    return (REPOSITORY / path).read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def named():
    text = "".join(read(f"docs/{page}") for page in PAGES)
    code = re.findall(r"(?s)```.*?```|`[^`]*`", text)
    return set(re.findall(r"\w+", " ".join(code)))


@pytest.mark.parametrize("header", HEADERS)
def test_each_function_is_in_the_manual_or_is_the_runtimes_own(header, named):
    declared, own = set(functions(read(f"csrc/{header}"))), set(HEADERS[header].split())
    assert own <= declared
    assert not declared - own - named


def test_members_and_functions_that_macros_make_are_found():
    assert {"data", "is_same"} <= set(functions(read("csrc/core/tensor/tensor_base.h")))
    assert {"exp", "sigmoid"} <= set(functions(read("csrc/toolkit/math.h")))


def test_no_part_of_the_toolkit_that_every_kernel_gets_is_left_out():
    assert set(re.findall(r'"opwright/(.*)"', read("csrc/toolkit/everyday.h"))) <= set(HEADERS)


def test_each_function_in_the_pages_tables_exists():
    rows = "".join(re.findall(r"(?m)^\|.*", read("docs/reference/cpp.md")))
    shown = set(re.findall(r"[`:]([a-z_]+)(?:<\w+>)?\(", rows))
    assert len(shown) > 40
    assert shown <= {name for header in HEADERS for name in functions(read(f"csrc/{header}"))}
