// The tensors that a call writes, which may share no element with each other.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <vector>

#include "opwright/core/contract/operand.h"
#include "opwright/core/tensor/overlap.h"

namespace opwright::contract {

// They are kept in order of address, since an optimiser may pass thousands in its lists.
class Writes {
 public:
  explicit Writes(const char* op) : op_(op) {}
  Writes(const Writes&) = delete;
  Writes& operator=(const Writes&) = delete;

  // `names` has one name for each argument. Raises ValueError where elements are shared.
  template <class... Arguments>
  void distinguish(std::initializer_list<const char*> names, const Arguments&... arguments) {
    const char* const* name = names.begin();
    (for_each_operand(*name++, arguments, [&](const Operand& each) { add(each); }), ...);
    if (count_ > 1) refuse_sharing();
  }

  // Whether the call could change `input` before reading it. The written arguments that are
  // `in_place` may be its very elements.
  bool could_change(const Operand& input, std::initializer_list<const char*> in_place) const {
    if (count_ == 0 || !has_addresses(*input.tensor)) return false;
    const Extent addresses = addresses_of(*input.tensor);
    const bool is_outside =
        addresses.end <= all().front().addresses.begin || addresses.begin >= all().back().reach;
    return !is_outside && reaches(input, addresses, in_place);
  }

 private:
  struct Written {
    const char* name;
    int64_t index;
    const TensorBase* tensor;
    Extent addresses;
    int64_t reach;  // the highest end among this one and those before it

    Label label() const { return {name, index}; }
  };
  static constexpr size_t kFew = 4;

  void add(const Operand& operand);
  bool reaches(const Operand& input, Extent addresses,
               std::initializer_list<const char*> in_place) const;
  void refuse_sharing();
  std::span<Written> all() { return {count_ > kFew ? many_.data() : few_, count_}; }
  std::span<const Written> all() const { return {count_ > kFew ? many_.data() : few_, count_}; }

  // The last of `candidates` that has an address in `addresses` and satisfies `clashes`.
  template <class Predicate>
  static const Written* find(std::span<const Written> candidates, Extent addresses,
                             const Predicate& clashes);

  const char* op_;
  size_t count_ = 0;
  Written few_[kFew];
  std::vector<Written> many_;
};

}  // namespace opwright::contract
