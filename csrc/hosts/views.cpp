#include "opwright/hosts/views.h"

#include <array>

namespace opwright::hosts {
namespace {

// Describing a tensor costs more than all the rest of a small call, and hosts pass the same shapes
// again and again. So each thread keeps its latest contiguous ones, and gives them other data.
class Descriptions {
 public:
  TensorBase reuse(const OpwrightTensor& view) {
    const auto address = reinterpret_cast<uintptr_t>(view.data);
    for (const auto& [key, misalignment, tensor] : entries_) {
      detail::TensorImpl* impl = tensor.impl();
      if (key != key_of(view) || impl == nullptr || (address & misalignment) != 0) continue;
      if (impl->references.load(std::memory_order_acquire) != 1) continue;
      if (tensor.sizes() != IntSpan(view.shape, view.ndim)) continue;
      impl->references.store(2, std::memory_order_relaxed);
      impl->storage.memory().data = impl->data = static_cast<char*>(view.data);
      return TensorBase(impl);
    }
    return {};
  }

  void keep(const OpwrightTensor& view, const TensorBase& tensor) {
    const auto misalignment = static_cast<uintptr_t>(element_alignment(tensor.dtype()) - 1);
    entries_[kept_++ % entries_.size()] = {key_of(view), misalignment, tensor};
  }

 private:
  using Key = std::pair<uint64_t, uint32_t>;

  static Key key_of(const OpwrightTensor& view) {
    return {std::bit_cast<uint64_t>(view.device), std::bit_cast<uint32_t>(view.dtype)};
  }

  struct Entry {
    Key key;
    uintptr_t misalignment = 0;
    TensorBase tensor;
  };

  std::array<Entry, 16> entries_;
  size_t kept_ = 0;
};

thread_local Descriptions descriptions;

[[gnu::noinline]] TensorBase describe(const OpwrightTensor& view, Descriptions* known) {
  TensorBase tensor = dlpack::from_view(std::bit_cast<dlpack::View>(view), {});
  if (known != nullptr) known->keep(view, tensor);
  return tensor;
}

}  // namespace

TensorBase borrow(const OpwrightTensor& view) {
  const bool is_plain = view.strides == nullptr && view.byte_offset == 0 && view.data != nullptr &&
                        (view.shape != nullptr || view.ndim == 0);
  if (!is_plain) return describe(view, nullptr);
  Descriptions& known = descriptions;
  TensorBase tensor = known.reuse(view);
  if (tensor.defined()) return tensor;
  return describe(view, &known);
}

}  // namespace opwright::hosts
