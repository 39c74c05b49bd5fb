#include "opwright/python/binding/broadcast.h"

#include "opwright/core/tensor/factory.h"

namespace opwright::python {

void Broadcast::add(const TensorBase& tensor, size_t own) {
  const IntSpan all = tensor.sizes();
  if (all.size() < own || tensor.is_sparse()) arena_ = nullptr;
  if (arena_ == nullptr) return;
  const IntSpan added(all.data(), all.size() - own);
  if (!sizes_) sizes_.emplace(added);
  if (IntSpan(*sizes_) == added) return;

  differs_ = true;
  const bool is_longer = added.size() > sizes_->size();
  const Dims shorter(is_longer ? IntSpan(*sizes_) : added);
  if (is_longer) sizes_->assign(added);
  int64_t* size = sizes_->end() - shorter.size();
  for (const int64_t other : shorter) {
    if (*size != other && *size != 1 && other != 1) arena_ = nullptr;
    if (other != 1) *size = other;
    ++size;
  }
}

const TensorBase& Broadcast::view(const TensorBase& tensor, size_t own) const {
  Dims sizes = sizes_.value_or(Dims());
  const IntSpan all = tensor.sizes();
  for (size_t axis = all.size() - own; axis < all.size(); ++axis) sizes.push_back(all[axis]);
  return arena_->make<TensorBase>(broadcast_view(tensor, sizes));
}

}  // namespace opwright::python
