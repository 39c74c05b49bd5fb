// Reads what a custom call asks for. python/adapters/jax/request.py writes it.
//
// The attribute `operator` is an overload's name, and `arguments` is an array of words:
//
//   the format, where in the table to look first, the number of results, the number of arguments
//   for each result: its buffer, or -1; and whether that may be larger than the result
//   for each argument: a tag of the table's or of operands.h, and what that tag needs
//
// Exported modules hold these, so a format that has been released is read for good.
#pragma once

#include <span>

#include "opwright/core/call/arena.h"
#include "opwright/hosts/row.h"
#include "opwright/hosts/xla/abi.h"

namespace opwright::xla {

inline constexpr int64_t kFormat = 1;

// Raises unless it holds.
void check_intact(bool holds);

class Request {
 public:
  Request(const OpwrightTable& table, const Attributes& attributes);

  const hosts::Row& row() const { return *row_; }
  const OpwrightValue* read_arguments(detail::Arena& arena);

  // The position of a result's buffer, or -1.
  int64_t buffer_of(size_t result) const {
    return 2 * result < places_.size() ? places_[2 * result] : -1;
  }
  bool is_padded(size_t result) const { return places_[2 * result + 1] != 0; }

 private:
  int64_t next_word() { return next_words(1)[0]; }
  std::span<const int64_t> next_words(size_t count);
  void read(OpwrightValue& value, detail::Arena& arena, int depth);
  void read_list(OpwrightValue& list, detail::Arena& arena, int depth);

  const hosts::Row* row_ = nullptr;
  std::span<const int64_t> words_;
  std::span<const int64_t> places_;
};

}  // namespace opwright::xla
