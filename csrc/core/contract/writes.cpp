#include "opwright/core/contract/writes.h"

#include <algorithm>
#include <string_view>

namespace opwright::contract {

void Writes::add(const Operand& operand) {
  const TensorBase& tensor = *operand.tensor;
  if (!has_addresses(tensor)) return;
  OPWRIGHT_CHECK(tensor.is_contiguous() || !overlaps_itself(tensor), op_, "(): ", operand.label,
                 " has strides ", tensor.strides(), ", which put several elements in one place");
  const Extent addresses = addresses_of(tensor);
  if (count_ == kFew) many_.assign(few_, few_ + kFew);
  (count_ < kFew ? few_[count_] : many_.emplace_back()) = {operand.label.name, operand.label.index,
                                                           &tensor, addresses, addresses.end};
  ++count_;
}

template <class Predicate>
const Writes::Written* Writes::find(std::span<const Written> candidates, Extent addresses,
                                    const Predicate& clashes) {
  auto past = std::partition_point(candidates.begin(), candidates.end(), [&](const Written& each) {
    return each.addresses.begin < addresses.end;
  });
  while (past != candidates.begin() && (--past)->reach > addresses.begin) {
    if (clashes(*past)) return &*past;
  }
  return nullptr;
}

void Writes::refuse_sharing() {
  const std::span<Written> written = all();
  std::sort(written.begin(), written.end(), [](const Written& a, const Written& b) {
    return a.addresses.begin < b.addresses.begin;
  });
  for (size_t i = 1; i < written.size(); ++i) {
    const Written& ours = written[i];
    written[i].reach = std::max(written[i].reach, written[i - 1].reach);
    const Written* other = find(written.first(i), written[i].addresses, [&](const Written& theirs) {
      return share_elements(*ours.tensor, *theirs.tensor);
    });
    OPWRIGHT_CHECK(other == nullptr, op_, "(): ", ours.label(), " overlaps ", other->label(),
                   " in memory, and both are written");
  }
}

bool Writes::reaches(const Operand& input, Extent addresses,
                     std::initializer_list<const char*> in_place) const {
  const TensorBase& tensor = *input.tensor;
  const auto clashes = [&](const Written& each) {
    const std::string_view name = each.name;
    const bool is_allowed = std::find(in_place.begin(), in_place.end(), name) != in_place.end() &&
                            each.index == input.label.index &&
                            are_same_elements(tensor, *each.tensor);
    return !is_allowed && share_elements(tensor, *each.tensor);
  };
  return find(all(), addresses, clashes) != nullptr;
}

}  // namespace opwright::contract
