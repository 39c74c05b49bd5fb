// The table's codes for dtypes and devices, which are DLPack's.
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

}  // namespace opwright::hosts
