#include "opwright/python/frameworks/torch/results.h"

#include "opwright/core/tensor/dlpack.h"
#include "opwright/python/exchange/capsule.h"
#include "opwright/python/frameworks/torch/api.h"
#include "opwright/python/frameworks/torch/tensors.h"

namespace opwright::python::torch {
namespace {

Ref meta_tensor_like(const TensorBase& tensor) {
  const Ref arguments =
      own(PyTuple_Pack(2, tuple_of(tensor.sizes()).get(), tuple_of(tensor.strides()).get()));
  const Ref dtype = attribute(api().module, to_string(tensor.dtype()));
  const Ref options = own(Py_BuildValue("{sOss}", "dtype", dtype.get(), "device", "meta"));
  return own(PyObject_Call(attribute(api().module, "empty_strided").get(), arguments.get(),
                           options.get()));
}

}  // namespace

Ref share_tensor(TensorBase tensor) {
  if (tensor.is_meta()) return meta_tensor_like(tensor);
  keep_storage(tensor);
  tensor = fit_for_any_consumer(std::move(tensor), /*knows_read_only=*/false, MayCopy::IfNeeded);
  const dlpack::ExchangeTable* table = api().table;
  if (table == nullptr) {
    return call(attribute(api().module, "from_dlpack").get(),
                legacy_capsule(std::move(tensor)).get());
  }
  void* result = nullptr;
  checked(table->managed_to_object(dlpack::to_managed(std::move(tensor)), &result));
  return Ref(static_cast<PyObject*>(result));
}

}  // namespace opwright::python::torch
