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
#include "opwright/core/platform/error.h"
#include "opwright/hosts/row.h"
#include "opwright/hosts/xla/abi.h"

namespace opwright::xla {

inline constexpr int64_t kFormat = 1;

// Raises unless it holds.
inline void check_intact(bool holds) {
  if (!holds) fail(ErrorKind::Value, "the custom call's arguments are corrupt");
}

// Takes words from the front of an array.
class Words {
 public:
  Words(const int64_t* first, size_t count) : next_(first), end_(first + count) {}

  size_t left() const { return end_ - next_; }
  const int64_t* take(size_t count) {
    check_intact(count <= left());
    return std::exchange(next_, next_ + count);
  }
  int64_t take() { return *take(1); }

 private:
  const int64_t* next_;
  const int64_t* end_;
};

// Where one result goes.
struct Place {
  int64_t buffer;
  int64_t is_padded;
};

struct Request {
  const hosts::Row& row;
  std::span<const Place> places;
  Words arguments;
};

Request read_request(const OpwrightTable& table, const Attributes& attributes);

// Fills `values`, and returns the words that follow theirs.
Words read_values(Words words, std::span<OpwrightValue> values, detail::Arena& arena,
                  int depth = 0);

}  // namespace opwright::xla
