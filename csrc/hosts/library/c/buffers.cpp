#include "opwright/hosts/library/c/buffers.h"

#include <algorithm>

#include "opwright/core/tensor/overlap.h"
#include "opwright/hosts/views.h"

namespace opwright::library::c {
namespace {

// Whether these are exactly the strides that null stands for.
bool has_dense_strides(const OpwrightTensor& view) {
  if (view.strides == nullptr) return true;
  uint64_t step = 1;
  for (int32_t d = view.ndim; d-- > 0; step *= view.shape[d]) {
    if (static_cast<uint64_t>(view.strides[d]) != step) return false;
  }
  return step != 0;
}

// Only of a tensor with dense strides.
Extent dense_addresses(const OpwrightTensor& view) {
  int64_t bytes = view.dtype.bits * view.dtype.lanes / 8;
  for (int32_t d = 0; d < view.ndim; ++d) bytes *= view.shape[d];
  const auto first =
      static_cast<int64_t>(reinterpret_cast<uintptr_t>(view.data) + view.byte_offset);
  return {first, first + bytes};
}

[[gnu::noinline]] void check_in_full(const char* op, int32_t index, const OpwrightTensor* offered,
                                     const OpwrightTensor& wanted) {
  try {
    OPWRIGHT_CHECK(offered != nullptr, "is null, and needs a tensor");
    const TensorBase given = hosts::borrow(*offered);
    const ScalarType dtype = hosts::from_table(wanted.dtype);
    const Device device = hosts::from_table(wanted.device);
    const IntSpan sizes(wanted.shape, wanted.ndim);
    if (given.dtype() != dtype) {
      fail(ErrorKind::Type, "has dtype ", given.dtype(), ", expected ", dtype);
    }
    OPWRIGHT_CHECK(given.sizes() == sizes, "has shape ", given.sizes(), ", expected ", sizes);
    OPWRIGHT_CHECK(given.device() == device, "is on ", given.device(), ", expected ", device);
    OPWRIGHT_CHECK(!overlaps_itself(given), "has elements that share memory");
  } catch (const Error& error) {
    fail(error.kind(), op, "(): result ", index, " ", error.what());
  }
}

}  // namespace

void check_buffer(const char* op, int32_t index, const OpwrightTensor* offered,
                  const OpwrightTensor& wanted) {
  const auto is_plainly_right = [&](const OpwrightTensor& view) {
    const auto address = reinterpret_cast<uintptr_t>(view.data) + view.byte_offset;
    return std::bit_cast<uint32_t>(view.dtype) == std::bit_cast<uint32_t>(wanted.dtype) &&
           std::bit_cast<uint64_t>(view.device) == std::bit_cast<uint64_t>(wanted.device) &&
           view.data != nullptr && (address & (view.dtype.bits - 1U) / 8) == 0 &&
           view.shape != nullptr &&
           IntSpan(view.shape, view.ndim) == IntSpan(wanted.shape, wanted.ndim) &&
           has_dense_strides(view);
  };
  if (offered == nullptr || !is_plainly_right(*offered)) check_in_full(op, index, offered, wanted);
}

bool shares_elements(const OpwrightTensor& buffer, const OpwrightValue& value) {
  if (value.tag == OPWRIGHT_LIST) {
    return std::any_of(value.as.items, value.as.items + value.size,
                       [&](const OpwrightValue& item) { return shares_elements(buffer, item); });
  }
  if (value.tag != OPWRIGHT_TENSOR) return false;
  const OpwrightTensor& other = *value.as.tensor;
  if (has_dense_strides(buffer) && has_dense_strides(other)) {
    const Extent ours = dense_addresses(buffer);
    const Extent theirs = dense_addresses(other);
    if (ours.end <= theirs.begin || theirs.end <= ours.begin) return false;
  }
  return share_elements(hosts::borrow(buffer), hosts::borrow(other));
}

}  // namespace opwright::library::c
