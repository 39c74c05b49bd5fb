#include "opwright/python/frameworks/torch/results.h"

#include "opwright/core/dlpack.h"
#include "opwright/python/exchange/capsule.h"
#include "opwright/python/frameworks/torch/api.h"
#include "opwright/python/frameworks/torch/host_tensors.h"
#include "opwright/python/frameworks/torch/streams.h"
#include "opwright/python/frameworks/torch/tensors.h"

namespace opwright::python::torch {
namespace {

std::optional<Storage> allocate_on_host(const TensorBase& layout, size_t nbytes) {
  return layout.is_cpu() ? allocate_host_tensor(layout, nbytes) : std::nullopt;
}

std::optional<Storage> allocate_anywhere(const TensorBase& layout, size_t nbytes) {
  // A kernel may have gone back to our own streams.
  const bool is_hosted = layout.is_cuda() && ForeignScope::active() != nullptr;
  return is_hosted ? allocate_device_tensor(layout, nbytes) : allocate_on_host(layout, nbytes);
}

// PyTorch may free a storage that it owns, so no pointer into one may stay behind with a kernel.
bool is_only_user(const TensorBase& tensor) {
  const auto is_alone = [](const opwright::detail::TensorImpl* impl) {
    return impl->references.load(std::memory_order_acquire) == 1;
  };
  return is_alone(tensor.impl()) && is_alone(tensor.impl()->owner);
}

// Empty unless the memory was allocated as a tensor of PyTorch's.
Ref take_allocated_tensor(Memory& memory) {
  if (is_device_tensor(memory)) return share(static_cast<PyObject*>(memory.context));
  return is_host_tensor(memory) ? take_host_tensor(memory) : Ref();
}

Ref as_strided(PyObject* base, IntSpan sizes, IntSpan strides, int64_t offset) {
  return call(attribute(base, "as_strided").get(), tuple_of(sizes).get(), tuple_of(strides).get(),
              from_int(offset).get());
}

// `tensor` over the storage of `base`, in which it lies. Autograd sees no link between the two.
Ref view_of(Ref base, const TensorBase& tensor) {
  const auto number = [](const Ref& object, const char* name) {
    return to_int64(call_method(object.get(), name).get());
  };
  const Ref storage = call_method(base.get(), "untyped_storage");
  const int64_t size = tensor.element_size();
  if (tensor.dtype() != tensor.impl()->owner->dtype) {
    const int64_t count = number(storage, "nbytes") / size * size / number(base, "element_size");
    base = call(attribute(as_strided(base.get(), {count}, {1}, 0).get(), "view").get(),
                dtype_object(tensor.dtype()));
  }
  const int64_t start = reinterpret_cast<intptr_t>(tensor.data_ptr()) - number(storage, "data_ptr");
  const int64_t offset = tensor.numel() == 0 ? 0 : start / size;
  return call_method(as_strided(base.get(), tensor.sizes(), tensor.strides(), offset).get(),
                     "detach");
}

Ref lend(TensorBase tensor) {
  keep_storage(tensor);
  const dlpack::ExchangeTable* table = api().table;
  if (table == nullptr) {
    return call(attribute(api().module, "from_dlpack").get(),
                legacy_capsule(std::move(tensor)).get());
  }
  void* result = nullptr;
  checked(table->managed_to_object(dlpack::to_managed(std::move(tensor)), &result));
  return Ref(static_cast<PyObject*>(result));
}

}  // namespace

ResultScope::ResultScope(Reach reach)
    : scope_(reach == Reach::Cpu ? allocate_on_host : allocate_anywhere) {
  prepare_host_tensors();
}

Ref share_tensor(TensorBase tensor) {
  if (tensor.is_meta())
    return empty_strided(tensor.sizes(), tensor.strides(), tensor.dtype(), "meta");
  tensor = fit_for_any_consumer(std::move(tensor), /*knows_read_only=*/false, MayCopy::IfNeeded);
  opwright::detail::TensorImpl* owner = tensor.impl()->owner;
  Memory& memory = owner->storage.memory();
  if (memory.release == release_torch_tensor && tensor.dtype() == owner->dtype) {
    return view_of(share(static_cast<PyObject*>(memory.context)), tensor);
  }
  Ref whole = is_only_user(tensor) ? take_allocated_tensor(memory) : Ref();
  if (!whole) return lend(std::move(tensor));
  return owner == tensor.impl() ? std::move(whole) : view_of(std::move(whole), tensor);
}

}  // namespace opwright::python::torch
