#include "opwright/core/contract/writes.h"

#include <algorithm>
#include <string_view>

namespace opwright::contract {

void Writes::add(Operand operand) {
  const TensorBase& tensor = *operand.tensor;
  if (!has_addresses(tensor)) return;
  OPWRIGHT_CHECK(tensor.is_contiguous() || !overlaps_itself(tensor), op_, "(): ", operand.label,
                 " has strides ", tensor.strides(), ", which put several elements in one place");
  const Extent addresses = addresses_of(tensor);
  if (count_ == kFew) many_.assign(few_, few_ + kFew);
  (count_ < kFew ? few_[count_] : many_.emplace_back()) = {operand, addresses, addresses.end};
  ++count_;
}

template <class Predicate>
const Writes::Written* Writes::find(std::span<const Written> candidates, Extent addresses,
                                    const Predicate& clashes) {
  auto past = std::partition_point(candidates.begin(), candidates.end(), [&](const Written& each) {
    return each.addresses.begin < addresses.end;
  });
  while (past != candidates.begin() && (--past)->reach > addresses.begin) {
    if (clashes(past->operand)) return &*past;
  }
  return nullptr;
}

void Writes::refuse_sharing() {
  const std::span<Written> written = all();
  std::sort(written.begin(), written.end(), [](const Written& a, const Written& b) {
    return a.addresses.begin < b.addresses.begin;
  });
  for (size_t i = 1; i < written.size(); ++i) {
    const Operand ours = written[i].operand;
    written[i].reach = std::max(written[i].reach, written[i - 1].reach);
    const Written* other = find(written.first(i), written[i].addresses, [&](Operand theirs) {
      return share_elements(*ours.tensor, *theirs.tensor);
    });
    OPWRIGHT_CHECK(other == nullptr, op_, "(): ", ours.label, " overlaps ", other->operand.label,
                   " in memory, and both are written");
  }
}

bool Writes::could_change(Operand input, std::initializer_list<const char*> in_place) const {
  const TensorBase& tensor = *input.tensor;
  const auto is_allowed = [&](Operand written) {
    const std::string_view name = written.label.name;
    return written.label.index == input.label.index &&
           std::find(in_place.begin(), in_place.end(), name) != in_place.end() &&
           are_same_elements(tensor, *written.tensor);
  };
  return has_addresses(tensor) && nullptr != find(all(), addresses_of(tensor), [&](Operand each) {
                                    return !is_allowed(each) &&
                                           share_elements(tensor, *each.tensor);
                                  });
}

}  // namespace opwright::contract
