// Lets a pybind11 module take and return a package's `Tensor`.
//
// An argument may be any array that `<package>.from_dlpack` takes, and a result is a
// `<package>.Tensor`. Both cross as DLPack, so the module needs only the package's C++ target, and
// may be built by another version of Opwright.
#pragma once

#include <pybind11/pybind11.h>

#include <concepts>
#include <string>

#include "opwright/core/dlpack.h"
#include "opwright/core/stream.h"

namespace pybind11::detail {

template <std::derived_from<opwright::TensorBase> Tensor>
struct type_caster<Tensor> {
  PYBIND11_TYPE_CASTER(Tensor, const_name("Tensor"));

  bool load(handle source, bool /*convert*/) {
    if (!hasattr(type::handle_of(source), "__dlpack__")) return false;
    const module_ extension = import_extension();
    const object checked = extension.attr("from_dlpack")(source);
    opwright::dlpack::Managed* managed = nullptr;
    check(table(extension).managed_from_object(checked.ptr(), &managed));
    value = opwright::dlpack::from_managed(managed);
    if (!value.is_cpu()) opwright::take_back(value, stream_of(extension, value));
    return true;
  }

  static handle cast(const Tensor& tensor, return_value_policy /*policy*/, handle /*parent*/) {
    if (!tensor.defined()) return none().release();
    const module_ extension = import_extension();
    if (!tensor.is_cpu()) opwright::hand_over(tensor, stream_of(extension, tensor));
    void* result = nullptr;
    check(table(extension).managed_to_object(opwright::dlpack::to_managed(tensor), &result));
    return static_cast<PyObject*>(result);
  }

 private:
  // A package's C++ namespace has its name.
  static module_ import_extension() {
    static const std::string name = [] {
      std::string path = type_id<Tensor>();
      for (size_t at = 0; (at = path.find("::")) != path.npos;) path.replace(at, 2, ".");
      return path.substr(0, path.rfind('.')) + "._C";
    }();
    return module_::import(name.c_str());
  }

  static const opwright::dlpack::ExchangeTable& table(const module_& extension) {
    const capsule table = extension.attr("Tensor").attr(opwright::dlpack::kExchangeAttribute);
    return *table.get_pointer<opwright::dlpack::ExchangeTable>();
  }

  static opwright::StreamHandle stream_of(const module_& extension, const Tensor& tensor) {
    const opwright::dlpack::DeviceId device = opwright::dlpack::to_device_id(tensor.device());
    opwright::StreamHandle stream = nullptr;
    check(table(extension).current_stream(device.type, device.index, &stream));
    return stream;
  }

  static void check(int status) {
    if (status != 0) throw error_already_set();
  }
};

}  // namespace pybind11::detail
