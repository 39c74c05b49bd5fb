// DLPack's code for each dtype, and the way back.
#pragma once

#include <array>
#include <bit>

#include "opwright/core/numeric/scalar_type.h"
#include "opwright/core/tensor/dlpack_abi.h"

namespace opwright::dlpack::detail {

inline constexpr uint8_t kNoCode = UINT8_MAX;

inline constexpr DataType kDataTypes[] = {
#define OPWRIGHT_ROW(X, enumerator, name, T, size, category, number, code, lanes) \
  {static_cast<uint8_t>(code), 8 * (size) / (lanes), lanes},
    OPWRIGHT_DTYPES(OPWRIGHT_ROW, )
#undef OPWRIGHT_ROW
};

// Every borrowed tensor's dtype is looked up, so its code and width lead straight to the only one
// that it can be.
constexpr uint8_t slot_of(const DataType& type) {
  return static_cast<uint8_t>(type.code + 3 * type.bits);
}

struct Slot {
  DataType type{kNoCode, 0, 0};  // in a slot that is not its own, so that nothing matches
  ScalarType dtype{};
};

inline constexpr auto kSlots = [] {
  std::array<Slot, UINT8_MAX + 1> slots{};
  slots[kNoCode].type = {};
  for (size_t i = 0; i < kScalarTypeCount; ++i) {
    if (kDataTypes[i].code == kNoCode) continue;
    Slot& slot = slots[slot_of(kDataTypes[i])];
    if (slot.type.bits != 0) throw "two dtypes share a slot";
    slot = {kDataTypes[i], static_cast<ScalarType>(i)};
  }
  return slots;
}();

// Null if we have no such dtype. `type` is a DataType, or has the same members.
template <class Code>
const ScalarType* find_dtype(const Code& type) {
  const Slot& slot = kSlots[slot_of({type.code, type.bits, 0})];
  return std::bit_cast<uint32_t>(slot.type) == std::bit_cast<uint32_t>(type) ? &slot.dtype
                                                                             : nullptr;
}

}  // namespace opwright::dlpack::detail
