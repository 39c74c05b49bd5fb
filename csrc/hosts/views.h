// Tensors over a host's memory, and the table's names for their parts.
#pragma once

#include <bit>

#include "opwright/core/dlpack.h"
#include "opwright/hosts/table.h"

namespace opwright::hosts {

inline OpwrightDtype to_table(ScalarType dtype) {
  return std::bit_cast<OpwrightDtype>(dlpack::to_data_type(dtype));
}
inline OpwrightDevice to_table(Device device) {
  return std::bit_cast<OpwrightDevice>(dlpack::to_device_id(device));
}
inline ScalarType from_table(OpwrightDtype dtype) {
  return dlpack::from_data_type(std::bit_cast<dlpack::DataType>(dtype));
}
inline Device from_table(OpwrightDevice device) {
  return dlpack::from_device_id(std::bit_cast<dlpack::DeviceId>(device));
}

// Errors follow on from the tensor's name, as DLPack's do.
TensorBase borrow(const OpwrightTensor& view);

// The same for the tensors of one call. Allocating a description costs as much as the rest of a
// small call, so it fills in those that the thread's earlier calls have finished with.
class Borrower {
 public:
  Borrower();
  TensorBase operator()(const OpwrightTensor& view);

 private:
  static constexpr int kSpares = 16;

  TensorBase* next_;
  int left_ = kSpares;
};

}  // namespace opwright::hosts
