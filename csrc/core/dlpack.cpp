#include "opwright/core/dlpack.h"

#include <cstring>

#include "opwright/core/backend.h"
#include "opwright/core/platform/nested_release.h"
#include "opwright/core/tensor/dlpack_dtypes.h"
#include "opwright/core/tensor/factory.h"

namespace opwright::dlpack {
namespace {

template <class Struct>
Struct* export_as(TensorBase tensor) {
  struct Holder {
    Struct exported;
    TensorBase tensor;
  };
  const View view = view_of(tensor);
  auto* holder = new Holder{{}, std::move(tensor)};
  holder->exported.view = view;
  holder->exported.context = holder;
  holder->exported.deleter = [](Struct* self) { delete static_cast<Holder*>(self->context); };
  return &holder->exported;
}

template <class Struct>
void call_deleter(void* imported) {
  auto* owner = static_cast<Struct*>(imported);
  if (owner->deleter != nullptr) owner->deleter(owner);
}

template <class Struct>
Memory owned_by(Struct* imported) {
  const auto release = [](const Memory& memory) {
    release_flat(call_deleter<Struct>, memory.context);
  };
  return {.release = release, .context = imported};
}

TensorBase aligned_copy(const Memory& memory, IntSpan sizes, IntSpan strides, ScalarType dtype) {
  const int64_t size = element_size(dtype);
  const Extent extent = byte_extent(sizes, strides, size);
  const TensorBase span = allocate_tensor({(extent.end - extent.begin) / size}, dtype);
  std::memcpy(span.data_ptr(), static_cast<char*>(memory.data) + extent.begin, span.nbytes());
  return make_view(span, sizes, strides, -extent.begin / size);
}

}  // namespace

DeviceId to_device_id(Device device) {
  if (device.is_cpu()) return {kCpu, 0};
  if (device.is_cuda()) return {kCuda, device.index()};
  if (device.type() == kHIP) return {kRocm, device.index()};
  fail(ErrorKind::Buffer, "DLPack cannot describe a tensor on ", device);
}

Device from_device_id(DeviceId id) {
  if (id.type == kCpu || id.type == kCudaHost || id.type == kRocmHost) return kCPU;
  if (id.type != kCuda && id.type != kCudaManaged && id.type != kRocm) {
    fail(ErrorKind::Buffer, "is on DLPack device type ", id.type, ", which is not supported");
  }
  const Device device(id.type == kRocm ? kHIP : kCUDA, id.index);
  if (!has_backend(device.type())) {
    fail(ErrorKind::Runtime, "is on ", device, ", but this extension was built without ",
         to_string(compute_dispatch_key(kFloat32, kStrided, device.type())));
  }
  return device;
}

DataType to_data_type(ScalarType dtype) {
  const DataType type = detail::kDataTypes[static_cast<size_t>(dtype)];
  if (type.code != detail::kNoCode) return type;
  fail(ErrorKind::Buffer, "DLPack cannot describe a tensor of ", dtype, ": dequantize it first");
}

ScalarType from_data_type(DataType type) {
  if (const ScalarType* dtype = detail::find_dtype(type)) return *dtype;
  fail(ErrorKind::Type, "has an unsupported dtype (DLPack code ", type.code, ", ", type.bits,
       " bits, ", type.lanes, " lanes)");
}

View view_of(const TensorBase& tensor) {
  if (tensor.is_sparse()) {
    fail(ErrorKind::Buffer, "DLPack cannot describe a sparse tensor: make it dense first");
  }
  return {.data = tensor.numel() == 0 ? nullptr : tensor.data_ptr(),
          .device = to_device_id(tensor.device()),
          .ndim = static_cast<int32_t>(tensor.dim()),
          .dtype = to_data_type(tensor.dtype()),
          .shape = tensor.sizes().data(),
          .strides = tensor.strides().data(),
          .byte_offset = 0};
}

Managed* to_managed(TensorBase tensor) {
  const uint64_t flags = tensor.is_read_only() ? kReadOnly : 0;
  auto* managed = export_as<Managed>(std::move(tensor));
  managed->version = kVersion;
  managed->flags = flags;
  return managed;
}

Legacy* to_legacy(TensorBase tensor) { return export_as<Legacy>(std::move(tensor)); }

TensorBase from_view(const View& view, Memory owner, IfMisaligned action) {
  Storage release_on_exit(owner);
  const auto rank = static_cast<size_t>(view.ndim);
  OPWRIGHT_CHECK(rank <= kMaxDims, "has ", view.ndim, " dimensions, and at most ", kMaxDims,
                 " are supported");
  OPWRIGHT_CHECK(rank == 0 || view.shape != nullptr, "has no shape");
  const ScalarType dtype = from_data_type(view.dtype);
  const IntSpan sizes(view.shape, rank);
  Dims dense;
  if (view.strides == nullptr) dense = dense_strides(sizes);
  const IntSpan strides(view.strides == nullptr ? dense.data() : view.strides, rank);

  owner.device = from_device_id(view.device);
  owner.pinned = view.device.type == kCudaHost || view.device.type == kRocmHost;
  owner.data = view.data == nullptr ? nullptr : static_cast<char*>(view.data) + view.byte_offset;
  OPWRIGHT_CHECK(owner.data != nullptr || checked_numel(sizes) == 0, "has no storage");
  const auto address = reinterpret_cast<uintptr_t>(owner.data);
  if ((address & (element_alignment(dtype) - 1)) != 0 && checked_numel(sizes) > 0) {
    OPWRIGHT_CHECK(action == IfMisaligned::Copy && owner.device.is_cpu(), "is misaligned for ",
                   dtype, ": pass a copy");
    return aligned_copy(owner, sizes, strides, dtype);
  }
  release_on_exit.disown();
  return borrow_tensor(owner, sizes, strides, dtype);
}

TensorBase from_managed(Managed* managed, IfMisaligned action) {
  Memory owner = owned_by(managed);
  if (managed->version.major != kVersion.major) {
    const Storage release_on_exit(owner);
    fail(ErrorKind::Buffer, "uses DLPack ", managed->version.major, ", and only version ",
         kVersion.major, " is supported");
  }
  owner.read_only = (managed->flags & kReadOnly) != 0;
  return from_view(managed->view, owner, action);
}

TensorBase from_legacy(Legacy* legacy, bool read_only, IfMisaligned action) {
  Memory owner = owned_by(legacy);
  owner.read_only = read_only;
  return from_view(legacy->view, owner, action);
}

}  // namespace opwright::dlpack
