// Broadcasts the `...` of a gufunc's borrowed tensors, which spares the commonest such call a trip
// through Python. It leaves shapes that do not broadcast for python/adapters/gufunc to explain.
#pragma once

#include <optional>

#include "opwright/core/call/arena.h"
#include "opwright/core/tensor/tensor_base.h"

namespace opwright::python {

// Each tensor has `own` axes after its `...`. All are added before any is widened.
class Broadcast {
 public:
  // The views last as long as `arena`. With none, nothing is broadcast.
  explicit Broadcast(opwright::detail::Arena* arena) noexcept : arena_(arena) {}

  void add(const TensorBase& tensor, size_t own) {
    const IntSpan all = tensor.sizes();
    if (all.size() < own || tensor.is_sparse()) arena_ = nullptr;
    if (arena_ == nullptr) return;
    const IntSpan added(all.data(), all.size() - own);
    if (!sizes_) {
      sizes_ = added;
    } else if (*sizes_ != added) {
      merge(*sizes_, added);
    }
  }
  template <class Tensor>
  void add(const std::optional<Tensor>& tensor, size_t own) {
    if (tensor) add(*tensor, own);
  }

  template <class Tensor>
  const Tensor& widened(const Tensor& tensor, size_t own) const {
    if (!differs_ || arena_ == nullptr) return tensor;  // NOLINT(*-return-const-ref-from-parameter)
    return static_cast<const Tensor&>(view(tensor, own));
  }
  template <class Tensor>
  std::optional<Tensor> widened(const std::optional<Tensor>& tensor, size_t own) const {
    return tensor ? std::optional(widened(*tensor, own)) : std::nullopt;
  }

 private:
  void merge(IntSpan longer, IntSpan shorter);
  const TensorBase& view(const TensorBase& tensor, size_t own) const;

  opwright::detail::Arena* arena_;
  std::optional<IntSpan> sizes_;
  bool differs_ = false;
};

}  // namespace opwright::python
