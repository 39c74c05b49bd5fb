"""Our declarations of each host's interface agree with its real header."""

import shutil
from pathlib import Path

import pytest
import torch

from tests.scratch import REPOSITORY, Scratch

TORCH_HEADERS = Path(torch.__file__).parent / "include"

LIBTORCH = """
#define USE_CUDA
#include <torch/csrc/stable/c/shim.h>
#include <torch/headeronly/core/DeviceType.h>
#include "opwright/hosts/libtorch_shim.h"
using namespace opwright::libtorch;
#define SAME(name, ...) static_assert(std::is_same_v<Pointer<__VA_ARGS__>, decltype(&::name)>);
OPWRIGHT_SHIM_FUNCTIONS(SAME)
OPWRIGHT_NEWER_SHIM_FUNCTIONS(SAME)
OPWRIGHT_CUDA_SHIM_FUNCTIONS(SAME)
static_assert(kShimVersion == TORCH_VERSION_2_10_0);
static_assert(kCpuType == int(c10::DeviceType::CPU) && kCudaType == int(c10::DeviceType::CUDA));
"""

DLPACK = """
#include <cstddef>
#include <cstdint>
namespace ours {
#include "opwright/hosts/library/c/types.h"
}
#include <ATen/dlpack.h>
#define SAME(type, member) static_assert(offsetof(type, member) == offsetof(ours::type, member) \\
    && sizeof(type::member) == sizeof(ours::type::member) && sizeof(type) == sizeof(ours::type));
#define EQUAL(name) static_assert(int(name) == int(ours::name));
SAME(DLDevice, device_type) SAME(DLDevice, device_id)
SAME(DLDataType, code) SAME(DLDataType, bits) SAME(DLDataType, lanes)
SAME(DLTensor, data) SAME(DLTensor, device) SAME(DLTensor, ndim) SAME(DLTensor, dtype)
SAME(DLTensor, shape) SAME(DLTensor, strides) SAME(DLTensor, byte_offset)
EQUAL(kDLCPU) EQUAL(kDLCUDA) EQUAL(kDLInt) EQUAL(kDLUInt) EQUAL(kDLFloat) EQUAL(kDLBfloat)
EQUAL(kDLComplex) EQUAL(kDLBool)
"""

# `Ours<T>` spells one of their types as we do.
ONNX_RUNTIME = """
#include <type_traits>
#include <onnxruntime_c_api.h>
#include "opwright/hosts/library/onnxruntime/abi.h"
using namespace opwright::library::onnxruntime;
template <class T> struct Map { using type = T; };
template <class T> using Ours = typename Map<T>::type;
template <class T> requires std::is_enum_v<T> struct Map<T> : std::underlying_type<T> {};
template <class T> struct Map<T*> { using type = Ours<T>*; };
template <> struct Map<const OrtCustomOp> { using type = const CustomOp; };
template <> struct Map<const OrtApi> { using type = const Api; };
template <class R, class... A> struct Map<R(A...)> { using type = Ours<R>(Ours<A>...); };
template <class R, class... A> struct Map<R(A...) noexcept> : Map<R(A...)> {};
#define FUNCTION(name, place, ...) static_assert(offsetof(OrtApi, name) == place * sizeof(void*) \\
    && std::is_same_v<Ours<decltype(OrtApi::name)>, std::add_pointer_t<__VA_ARGS__>>);
OPWRIGHT_ORT_FUNCTIONS(FUNCTION)
#define MEMBER(type, ours, theirs) \\
    static_assert(offsetof(type, ours) == offsetof(Ort##type, theirs) \\
    && (std::is_same_v<decltype(type::ours), Ours<decltype(Ort##type::theirs)>> \\
        || std::is_same_v<decltype(type::ours), void*>));
MEMBER(ApiBase, get_api, GetApi) MEMBER(ApiBase, get_version, GetVersionString)
static_assert(kFail == ORT_FAIL && kInvalidArgument == ORT_INVALID_ARGUMENT);
static_assert(kNotImplemented == ORT_NOT_IMPLEMENTED && kVariadic == INPUT_OUTPUT_VARIADIC);
static_assert(kAnyElement == ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED);
static_assert(kDefaultMemory == OrtMemTypeDefault && kNewerApiVersion == ORT_API_VERSION);
"""
CUSTOM_OP = """
version=version create_without_status=CreateKernel name=GetName provider=GetExecutionProviderType
input_type=GetInputType input_count=GetInputTypeCount output_type=GetOutputType
output_count=GetOutputTypeCount compute_without_status=KernelCompute destroy=KernelDestroy
input_role=GetInputCharacteristic output_role=GetOutputCharacteristic
input_memory=GetInputMemoryType fewest_inputs=GetVariadicInputMinArity
inputs_are_alike=GetVariadicInputHomogeneity fewest_outputs=GetVariadicOutputMinArity
outputs_are_alike=GetVariadicOutputHomogeneity create=CreateKernelV2 compute=KernelComputeV2
infer_shapes=InferOutputShapeFn first_version=GetStartVersion last_version=GetEndVersion
"""
ELEMENT_TYPES = """
FLOAT=Float32 UINT8=UInt8 INT8=Int8 UINT16=UInt16 INT16=Int16 INT32=Int32 INT64=Int64 BOOL=Bool
FLOAT16=Float16 DOUBLE=Float64 UINT32=UInt32 UINT64=UInt64 COMPLEX64=Complex64
COMPLEX128=Complex128 BFLOAT16=BFloat16 FLOAT8E4M3FN=Float8_e4m3fn FLOAT8E4M3FNUZ=Float8_e4m3fnuz
FLOAT8E5M2=Float8_e5m2 FLOAT8E5M2FNUZ=Float8_e5m2fnuz
"""


def compile_against(headers, text, folder):
    (folder / "opwright").symlink_to(REPOSITORY / "csrc")
    shell = Scratch(folder).write({"check.cpp": text})
    flags = "-std=c++20", "-fsyntax-only", "-Wno-ignored-attributes"
    return shell.run("c++", *flags, "-I.", "-isystem", headers, "check.cpp")


@pytest.mark.parametrize("text", [LIBTORCH, DLPACK], ids=["shim", "DLPack"])
def test_against_pytorchs_headers(text, tmp_path):
    assert compile_against(TORCH_HEADERS, text, tmp_path).stderr == ""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("micromamba"), reason="no wheel has ONNX Runtime's header")
def test_against_onnx_runtimes_header(tmp_path):
    package = "-c", "conda-forge", "--no-deps", "onnxruntime-cpp=1.24"
    Scratch(tmp_path).run("micromamba", "create", "-y", "-p", tmp_path / "runtime", *package)
    lines = [f"MEMBER(CustomOp, {each.replace('=', ', ')})" for each in CUSTOM_OP.split()]
    pairs = [each.split("=") for each in ELEMENT_TYPES.split()]
    lines.append(f"static_assert(std::size(kElementTypes) == {len(pairs)});")
    lines += [
        f"static_assert(kElementTypes[{index}].number == ONNX_TENSOR_ELEMENT_DATA_TYPE_{theirs}"
        f" && kElementTypes[{index}].dtype == opwright::k{ours});"
        for index, (theirs, ours) in enumerate(pairs)
    ]
    headers = next(tmp_path.rglob("onnxruntime_c_api.h")).parent
    assert compile_against(headers, ONNX_RUNTIME + "\n".join(lines), tmp_path).stderr == ""
