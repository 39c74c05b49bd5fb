// Tensors to and from DLPack's structures: the only form in which they cross a shared library.
// Errors about an incoming array follow on from its name: "has no storage".
#pragma once

#include "opwright/core/tensor/dlpack_abi.h"
#include "opwright/core/tensor/tensor_base.h"

namespace opwright::dlpack {

DeviceId to_device_id(Device device);
Device from_device_id(DeviceId id);
DataType to_data_type(ScalarType dtype);
ScalarType from_data_type(DataType type);

// Points into `tensor`, which must be plain, strided and not on Meta.
View view_of(const TensorBase& tensor);

// Each holds the tensor until its deleter is called.
Managed* to_managed(TensorBase tensor);
Legacy* to_legacy(TensorBase tensor);

// Copying is only ever possible on the CPU.
enum class IfMisaligned : uint8_t { Refuse, Copy };

// `owner` says how to release the memory, which happens exactly once, even if this throws.
TensorBase from_view(const View& view, Memory owner, IfMisaligned action = IfMisaligned::Refuse);
TensorBase from_managed(Managed* managed, IfMisaligned action = IfMisaligned::Refuse);
TensorBase from_legacy(Legacy* legacy, bool read_only, IfMisaligned action);

}  // namespace opwright::dlpack
