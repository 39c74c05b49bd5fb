"""Our declarations of XLA's interface agree with the header that jaxlib ships."""

import subprocess
from pathlib import Path

import jax

from tests.scratch import REPOSITORY

# Our structure, theirs, and the members that we use, with their name for each where it differs.
STRUCTURES = """
Extension Extension_Base type next
Version Api_Version major=major_version minor=minor_version
Metadata Metadata version=api_version traits
MetadataExtension Metadata_Extension base=extension_base metadata
Buffer Buffer element_type=dtype data rank dims
Buffers Args size types items=args
Buffers Rets size types items=rets
Text ByteSpan data=ptr size=len
Array Array element_type=dtype size data
Attributes Attrs size types names items=attrs
CreateFailure Error_Create_Args message code=errc
GetMessage Error_GetMessage_Args failure=error message
DestroyFailure Error_Destroy_Args failure=error
GetStream Stream_Get_Args context=ctx stream
Allocate DeviceMemory_Allocate_Args context=ctx size alignment data
Free DeviceMemory_Free_Args context=ctx size data
Api Api create_failure=XLA_FFI_Error_Create destroy_failure=XLA_FFI_Error_Destroy
Api Api get_message=XLA_FFI_Error_GetMessage get_stream=XLA_FFI_Stream_Get
Api Api allocate=XLA_FFI_DeviceMemory_Allocate free=XLA_FFI_DeviceMemory_Free
CallFrame CallFrame api context=ctx stage operands=args results=rets attributes=attrs
"""
CONSTANTS = {
    "kMajorVersion": "API_MAJOR",
    "kMetadataExtension": "Extension_Metadata",
    "kCanBeCaptured": "HANDLER_TRAITS_COMMAND_BUFFER_COMPATIBLE",
    "kArrayAttribute": "AttrType_ARRAY",
    "kStringAttribute": "AttrType_STRING",
    "kInvalidArgument": "Error_Code_INVALID_ARGUMENT",
    "kResourceExhausted": "Error_Code_RESOURCE_EXHAUSTED",
    "kUnimplemented": "Error_Code_UNIMPLEMENTED",
    "kInternal": "Error_Code_INTERNAL",
}
# As jaxlib 0.12 spells them.
RENAMED = {"Extension_Base": "InternalExtension", "Error_GetMessage": "Error_GetDetails"}
ELEMENT_TYPES = """
PRED=Bool S8=Int8 S16=Int16 S32=Int32 S64=Int64 U8=UInt8 U16=UInt16 U32=UInt32 U64=UInt64
F16=Float16 F32=Float32 F64=Float64 C64=Complex64 BF16=BFloat16 C128=Complex128 F8E5M2=Float8_e5m2
F8E4M3FN=Float8_e4m3fn F8E5M2FNUZ=Float8_e5m2fnuz F8E4M3FNUZ=Float8_e4m3fnuz
F8E8M0FNU=Float8_e8m0fnu
"""


def conditions():
    for ours, theirs, *members in map(str.split, STRUCTURES.strip().splitlines()):
        if theirs.endswith("_Args"):
            yield f"sizeof({ours}) >= XLA_FFI_{theirs}_STRUCT_SIZE"
        for mine, _, other in (each.partition("=") for each in members):
            yield f"offsetof({ours}, {mine}) == offsetof(XLA_FFI_{theirs}, {other or mine})"
            yield f"sizeof({ours}::{mine}) == sizeof(XLA_FFI_{theirs}::{other or mine})"
    yield from (f"{ours} == XLA_FFI_{theirs}" for ours, theirs in CONSTANTS.items())
    yield "kMinorVersion <= XLA_FFI_API_MINOR"
    pairs = [each.split("=") for each in ELEMENT_TYPES.split()]
    yield f"std::size(kElementTypes) == {len(pairs)}"
    for index, (theirs, ours) in enumerate(pairs):
        yield f"kElementTypes[{index}].number == XLA_FFI_DataType_{theirs}"
        yield f"kElementTypes[{index}].dtype == opwright::k{ours}"


def test_every_member_and_constant_is_where_jaxlib_has_it(tmp_path):
    (tmp_path / "opwright").symlink_to(REPOSITORY / "csrc")
    lines = ['#include "opwright/hosts/xla/abi.h"', '#include "xla/ffi/api/c_api.h"']
    lines += ["using namespace opwright::xla;", *(f"static_assert({c});" for c in conditions())]
    source = "\n".join(lines)
    header = Path(jax.ffi.include_dir(), "xla/ffi/api/c_api.h").read_text()
    for old, new in RENAMED.items():
        source = source.replace(old, new) if f"struct XLA_FFI_{new}" in header else source
    folders = (f"-I{tmp_path}", "-isystem", jax.ffi.include_dir())
    command = ["c++", "-std=c++20", "-fsyntax-only", *folders, "-xc++", "-"]
    result = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (0, "")
