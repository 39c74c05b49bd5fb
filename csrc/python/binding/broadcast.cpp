#include "opwright/python/binding/broadcast.h"

#include <utility>

#include "opwright/core/tensor/factory.h"

namespace opwright::python {

void Broadcast::merge(IntSpan longer, IntSpan shorter) {
  if (longer.size() < shorter.size()) std::swap(longer, shorter);
  Dims& merged = arena_->make<Dims>(longer);
  sizes_ = merged;
  differs_ = true;
  int64_t* size = merged.end() - shorter.size();
  for (const int64_t other : shorter) {
    if (*size != other && *size != 1 && other != 1) arena_ = nullptr;
    if (other != 1) *size = other;
    ++size;
  }
}

const TensorBase& Broadcast::view(const TensorBase& tensor, size_t own) const {
  Dims sizes(sizes_.value_or(IntSpan()));
  const IntSpan all = tensor.sizes();
  for (size_t axis = all.size() - own; axis < all.size(); ++axis) sizes.push_back(all[axis]);
  return arena_->make<TensorBase>(broadcast_view(tensor, sizes));
}

}  // namespace opwright::python
