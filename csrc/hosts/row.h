// What stands behind each operator of a package's table.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "opwright/hosts/table.h"

namespace opwright::hosts {

class Frame;

// Where one result comes from.
enum class Made : uint8_t {
  AsArgument,  // it is a written argument
  ByEntry,     // the entry point allocates it, and so can use the host's memory
  ToPlan,      // its shape is known beforehand, but it has to be copied to the host
  ByKernel,
};

struct Row {
  OpwrightOperator head;
  size_t argument_count;
  std::initializer_list<Made> results;
  void (*call)(Frame& frame);
  bool is_repeatable = false;  // its entry point ends with `launch_repeatable`
};

inline const Row& row_of(const OpwrightOperator& head) {
  return reinterpret_cast<const Row&>(head);
}

OpwrightCall infer;
OpwrightCall run;

}  // namespace opwright::hosts
