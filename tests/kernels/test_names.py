"""Whatever a schema calls things, the C++ that it gives compiles."""

import re
import subprocess
import sysconfig

import pytest

from codegen.lowering.cpp.names import namespace_name
from codegen.lowering.cpp.reserved import TENSOR_MEMBERS, is_reserved
from tests.scratch import REPOSITORY, Scratch

NAMES = """
    new xor errno assert NULL EOF linux stdin INT_MAX _Pragma Tensor Scalar Device Half
    int64_t size_t cudaStream_t std opwright awkward kernels entry tables launch instances functors
    contract detail cuda python elementwise avx2 CPU Composite call_kernel call_result call_scope
    dtype_instance stream check result out T T_choices Elements Computed empty size data main fail
"""
# Each name is tried as an operator, an overload, an argument, a kernel and a dimension.
PLAIN = """
- func: {0}(Tensor self, int {0}=1) -> Tensor
  variants: function, method
  dispatch: {{CPU: {0}, CUDA: {0}::{0}}}
"""
CONTRACT = """
- func: checked.{0}(Tensor x, Tensor y) -> Tensor made
  dtypes: {{U: [float32]}}
  tensors: {{x: "U[{0}]", made: "U[{0} + 1]"}}
- func: counted.{0}(Tensor x, int {0}) -> Tensor made
  dtypes: {{U: [float32]}}
  tensors: {{x: "U[{0}]", made: "U[{0}]"}}
  dispatch: {{CUDA: counted}}
"""
# And as a dtype variable, of an operator and a scalar function that have the same name.
VARIABLE = """
- func: {0}.looped(Tensor x) -> Tensor
  dtypes: {{{0}: [float32]}}
  elementwise: looped::{0}
- func: typed.{0}(Tensor x) -> Tensor made
  dtypes: {{{0}: [float32]}}
  tensors: {{x: "{0}[n]", made: "{0}[n]"}}
"""
CLASHES = """
- {func: V(Tensor x) -> Tensor, dtypes: {V: [float32]}, elementwise: V}
- func: same.ints(int[] a) -> int
- func: same.symbolic(SymInt[] a) -> Tensor
- func: min.other(Tensor self, Tensor other) -> Tensor
- func: min.unary_out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
- func: min_unary.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
- func: min_out(Tensor self, Tensor other) -> int
- func: __asm__(Tensor __device__) -> ()
- func: and(Tensor self, int and) -> int
  variants: function, method
- func: and_(Tensor self, int and) -> int
  variants: function, method
- func: where.self(Tensor condition, Tensor self, int after=1, *, int required) -> Tensor
  variants: method
- func: first(Tensor x) -> int
  dispatch: {CPU: shared}
- func: second(Tensor x) -> str
  dispatch: {CPU: shared}
- func: other::nested(int[][] a, float[] b=[1.5], complex c=1j, str d="\\\\") -> str[]
- func: manual(Tensor self) -> Tensor
  manual_cpp_binding: True
- func: loop(Tensor T, Tensor stream, Scalar loop, int value, bool Elements) -> Tensor
  dtypes: {U: [float32]}
  elementwise: union
"""
UNUSUAL = """
- func: constant() -> Tensor
  dtypes: {U: [float32]}
  tensors: {result: "U[2 * 3, -(-1), 0]"}
  dispatch: {CUDA: on_stream, SparseCUDA: on_stream}
- func: conditions(int n, bool b, int[]? s=None, Device? device=None) -> ()
  requires: [b, not not n, 1 < 2, s is None, float32 != float16, "min(- - n, 1.5) > 0", "True"]
- func: mixed(Tensor x, *, Tensor(a!) out) -> (Tensor(a!), Tensor, Tensor[], float)
  tensors: {x: "qint8[...]", out: "float32[..., 1]", result1: "float4_e2m1fn_x2[] zeroed"}
- func: write_only(Tensor x, Scalar by, *, Tensor(a!) out) -> ()
  dtypes: {U: [complex64, bool, float8_e5m2, uint64]}
  elementwise: inner::write_only
- func: late.out(Tensor x, *, Tensor(a!) out, int k=1) -> ()
  structured: True
- func: late(Tensor x, *, int k=1) -> Tensor
  structured_delegate: late.out
- func: elsewhere(Tensor x) -> Tensor
  dispatch: {MPS: unused}
"""


@pytest.fixture(scope="module")
def awkward(scratch):
    entries = [PLAIN.format(name) + CONTRACT.format(name) for name in NAMES.split()]
    entries += map(VARIABLE.format, ("T", "std", "opwright", "kernels", "functors", "Computed"))
    schema = "".join(entries) + CLASHES + UNUSUAL
    project = scratch("awkward", files={"native_functions.yaml": schema})
    stubs = project.opwright("generate", "--stubs").stdout
    project.write({"csrc/stubs.h": f"#pragma once\n{stubs}"})
    project.opwright("generate")
    return project


def test_clashing_and_reserved_names_compile_along_with_their_stubs(awkward, include):
    generated = awkward.root / "generated"
    wrappers = [
        each for each in generated.glob("cuda/*") if "elementwise.cuh" not in each.read_text()
    ]
    lines = [f'#include "{part}"\n' for part in (*generated.glob("units/*.cpp"), *wrappers)]
    awkward.write({"all.cpp": '#include "stubs.h"\n' + "".join(lines)})
    # Only the wrappers' own names are under test here, so CUDA's header is not needed.
    awkward.write({"cuda_runtime_api.h": "enum cudaError_t { cudaSuccess };\n"})
    folders = (include, generated, ".", "csrc", sysconfig.get_path("include"))
    flags = ("-std=gnu++20", "-fsyntax-only", "-DOPWRIGHT_ISA=baseline", "-Wall", "-Werror")
    awkward.run("c++", *flags, *(f"-I{folder}" for folder in folders), "all.cpp", LD_PRELOAD="")


@pytest.mark.parametrize(
    ("header", "declaration"),
    [
        ("new", "Tensor new_(const Tensor& self, int64_t new_ = 1);"),
        ("std", "Tensor std(const Tensor& self, int64_t std = 1);"),
        ("min", "const Tensor& min_out(const Tensor& self, const Tensor& out);"),
        ("and_", "int64_t and__2(const Tensor& self, int64_t and_);\n}  // namespace kernels"),
        ("same", "Tensor same_symbolic(std::span<const int64_t> a);"),
    ],
)
def test_a_name_changes_only_as_far_as_cpp_demands(awkward, header, declaration):
    assert declaration in (awkward.root / f"generated/ops/{header}.h").read_text()


def test_a_manual_binding_gets_an_entry_point_but_no_function(awkward):
    header = (awkward.root / "generated/ops/manual.h").read_text()
    before, after = header.split("namespace entry {")
    assert "Tensor manual(" in after
    assert "Tensor manual(" not in before


@pytest.mark.parametrize("package", ["gamma", "strverscmp"])
def test_a_package_may_be_named_like_a_function_of_the_c_library(scratch, include, package):
    root = scratch(f"holds_{package}")
    root.opwright("new", package)
    project = Scratch(root.root / package)
    project.opwright("generate")
    flags = ("-std=gnu++20", "-fsyntax-only", f"-I{include}", "-Igenerated")
    project.run("c++", *flags, "generated/bodies/blend.cpp", LD_PRELOAD="")


def test_a_package_may_be_named_like_anything_in_the_headers_in_use(include):
    source = '#include "opwright/python/binding/call.h"\n#include "opwright/core/call/kernel.h"\n'
    command = ["c++", "-std=gnu++20", f"-I{include}", f"-I{sysconfig.get_path('include')}", "-xc++"]
    options = {"capture_output": True, "text": True}
    command.append("-DPy_LIMITED_API=0x030B0000")
    seen = subprocess.run([*command, "-E", "-P", "-"], input=source, check=True, **options).stdout
    words = set(re.findall(r"\b[a-zA-Z]\w*", seen))
    assert len(words) > 2000
    source += "".join(f"namespace {namespace_name(word)} {{}}\n" for word in words)
    compiled = subprocess.run(
        [*command, "-w", "-fsyntax-only", "-"], input=source, check=False, **options
    )
    assert compiled.stderr == ""


def test_every_macro_of_the_headers_in_use_is_reserved(include):
    source = '#include <Python.h>\n#include "opwright/core/call/kernel.h"\n#include <cmath>\n'
    flags = ("-std=gnu++20", f"-I{include}", f"-I{sysconfig.get_path('include')}")
    listing = subprocess.run(
        ["c++", *flags, "-dM", "-E", "-xc++", "-"],
        input=source,
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    macros = re.findall(r"^#define (\w+)", listing, re.MULTILINE)
    assert len(macros) > 1000
    assert [name for name in macros if not is_reserved(name)] == []


def test_no_method_can_hide_a_member_of_the_runtimes_tensor():
    header = (REPOSITORY / "csrc/core/tensor/tensor_base.h").read_text()
    public = header.partition("class TensorBase {")[2].partition("private:")[0]
    assert set(re.findall(r"(\w+)\([^()]*\) const", public)) == TENSOR_MEMBERS
