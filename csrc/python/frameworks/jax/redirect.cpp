#include "opwright/python/frameworks/jax/redirect.h"

#include <algorithm>
#include <utility>

#include "opwright/python/binding/converters.h"
#include "opwright/python/binding/generators.h"
#include "opwright/python/binding/matching.h"
#include "opwright/python/frameworks/roles.h"
#include "opwright/python/interpreter/errors.h"
#include "opwright/python/module/module.h"
#include "opwright/python/types/definition.h"

namespace opwright::python::jax {
namespace {

// A tracer or a symbolic size.
bool is_abstract(PyObject* value) {
  // Not initialisers: importing can release the GIL, and a second thread would then deadlock.
  static PyObject* tracer = nullptr;
  static PyObject* is_symbolic = nullptr;
  if (is_symbolic == nullptr) {
    tracer = attribute(import_module("jax.core").get(), "Tracer").release();
    is_symbolic = attribute(import_module("jax.export").get(), "is_symbolic_dim").release();
  }
  return PyType_IsSubtype(Py_TYPE(value), reinterpret_cast<PyTypeObject*>(tracer)) ||
         call(is_symbolic, value).get() == Py_True;
}

bool is_spread(PyObject* value) {
  if (role_of(value) != TypeRole::JaxArray) return false;
  const Ref sharding = optional_attribute(value, "sharding");
  return sharding && to_int64(attribute(sharding.get(), "num_devices").get()) > 1;
}

// The value may be any data, so plain numbers and the repeats of `[row] * n` are passed over.
bool needs_adapter(PyObject* value, int depth = 0) {
  if (PyFloat_CheckExact(value) || PyLong_CheckExact(value)) return false;
  if (!detail::is_sequence(value)) return is_abstract(value) || is_spread(value);
  const Ref items = detail::items_of(value);
  PyObject* last = nullptr;
  for (Py_ssize_t i = 0; i < Py_SIZE(items.get()) && depth < 3; ++i) {
    PyObject* item = PyTuple_GetItem(items.get(), i);
    if (std::exchange(last, item) != item && needs_adapter(item, depth + 1)) return true;
  }
  return false;
}

bool is_generator(const ValueType& type) { return type.accepts == GeneratorOrNone::accepts; }

bool is_jax_array(PyObject* value) { return role_of(value) == TypeRole::JaxArray; }

bool takes_keys(const Function& function) {
  return std::ranges::any_of(function.overloads, [](const Overload& overload) {
    return std::ranges::any_of(overload.parameters,
                               [](auto& each) { return is_generator(each.type); });
  });
}

bool is_key(const ValueType& type, PyObject* value) {
  return is_generator(type) && (is_jax_array(value) || is_abstract(value));
}

// The adapter says if it cannot stand there.
bool is_key_or_abstract(const ValueType& type, PyObject* value) {
  return is_key(type, value) || (!type.holds_arrays() && is_abstract(value));
}

Ref call_adapter(const Function& function, Places place, Arguments& arguments, PyObject* options) {
  const Overload* exact = find_match(function, place, arguments, is_key);
  const Overload& overload =
      exact != nullptr ? *exact : match(function, place, arguments, is_key_or_abstract);
  if (arguments.may_be_deprecated(overload)) arguments.warn_if_deprecated(overload);
  const Ref given = given_arguments(overload, arguments, Keys::Positions);
  const Ref routes = import_module(concat(runtime_package, "._adapters.jax.routes").c_str());
  const auto position = static_cast<Py_ssize_t>(&overload - function.overloads.data());
  return own(PyObject_CallMethod(routes.get(), "call", "snOO", function.name, position, given.get(),
                                 options));
}

// `_call_in_jax(name, submodule, options, *arguments, **keywords)` is `<package>.jax.<name>`.
PyObject* call_in_jax(PyObject* /*module*/, PyObject* const* values, Py_ssize_t count,
                      PyObject* keywords) {
  return guarded([&] {
    OPWRIGHT_CHECK(count >= 3);
    Arguments arguments(nullptr, values + 3, count - 3, keywords);
    const Function& function = function_named(to_text(values[0]));
    return call_adapter(function, place_in(function, to_text(values[1])), arguments, values[2]);
  });
}

Ref dtype_name(PyObject* /*module*/, PyObject* dtype) {
  return from_text(to_string(to_dtype(dtype)));
}

const ModuleHook redirect_hook([](PyObject* module) {
  static PyMethodDef functions[] = {fastcall_definition("_call_in_jax", call_in_jax, nullptr),
                                    unary<dtype_name>("_dtype_name", nullptr),
                                    {}};
  checked(PyModule_AddFunctions(module, functions));
});

}  // namespace

bool is_tracing() {
  const Ref core = imported_module("jax._src.core");
  if (!core) return false;
  const Ref is_clean = optional_attribute(core.get(), "trace_state_clean");
  if (is_clean && is_true(call(is_clean.get()))) return false;
  // An eager `grad` or `vmap` records nothing, and there a new array is no tracer.
  return is_abstract(
      own(PyObject_CallMethod(import_module("jax.lax").get(), "iota", "si", "int32", 1)).get());
}

Ref redirect(const Function& function, Places place, Arguments& arguments, bool is_unmatched) {
  if (place == kMethod || (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception))) return {};
  PendingError pending;
  const bool may_have_key = is_unmatched && takes_keys(function);
  const auto is_for_jax = [&](PyObject* value) {
    return needs_adapter(value) || (may_have_key && is_jax_array(value));
  };
  if (imported_module("jax") && std::ranges::any_of(arguments.given(), is_for_jax)) {
    return call_adapter(function, place, arguments, Py_None);
  }
  pending.restore();
  return {};
}

}  // namespace opwright::python::jax
