// The extension's private functions, on which `<package>.torch` and `opwright.testing` are built.
#include "opwright/python/binding/mismatch.h"
#include "opwright/python/binding/tensor_arguments.h"
#include "opwright/python/interpreter/errors.h"
#include "opwright/python/module/module.h"

namespace opwright::python {
namespace {

// `_set_redirect(name, callable)` says where the calls go that PyTorch has to see. None undoes it.
PyObject* set_redirect(PyObject* /*module*/, PyObject* arguments) {
  const char* name = nullptr;
  PyObject* callable = nullptr;
  if (PyArg_ParseTuple(arguments, "sO:_set_redirect", &name, &callable) == 0) return nullptr;
  return guarded([&] {
    for (Function* function : generated_functions()) {
      if (std::string_view(function->name) != name) continue;
      PyObject* next = callable == Py_None ? nullptr : Py_NewRef(callable);
      const Ref previous(std::exchange(function->redirect, next));
      return none();
    }
    fail(ErrorKind::Value, "there is no operator named '", name, "'");
  });
}

struct Callee {
  Function& function;
  const Binding& binding;
  PyObject* self;
};

// The first of `values` must be one of this extension's functions, or a bound method.
Callee find_callee(PyObject* const* values, Py_ssize_t count) {
  if (count > 0 && PyCFunction_Check(values[0])) {
    const auto entry = reinterpret_cast<void (*)()>(PyCFunction_GetFunction(values[0]));
    for (Function* function : generated_functions()) {
      for (const Binding& binding : function->bindings) {
        if (reinterpret_cast<void (*)()>(binding.entry) != entry) continue;
        return {*function, binding, PyCFunction_GetSelf(values[0])};
      }
    }
  }
  fail(ErrorKind::Type, "the first argument must be an operator of this package");
}

// `_call_direct(function, *arguments, **keywords)` is never redirected: it is the kernel of an
// operator that is registered with PyTorch.
PyObject* call_direct(PyObject* /*module*/, PyObject* const* values, Py_ssize_t count,
                      PyObject* keywords) {
  return guarded([&] {
    const Callee callee = find_callee(values, count);
    const bool previous = std::exchange(bypass_torch, true);
    PyObject* result = callee.binding.entry(callee.self, values + 1, count - 1, keywords);
    bypass_torch = previous;
    return own(result);
  });
}

// The arguments by name, or nothing if a type is wrong.
Ref accepted_arguments(const Overload& overload, const Arguments& arguments) {
  Ref named = own(PyDict_New());
  for (size_t i = 0; i < overload.parameters.size(); ++i) {
    if (arguments[i] == nullptr) continue;
    if (!overload.parameters[i].type.accepts(arguments[i])) return {};
    checked(PyDict_SetItemString(named.get(), overload.parameters[i].name, arguments[i]));
  }
  return named;
}

// `_bind(function, *arguments, **keywords)` gives the name of the overload that would run, and its
// arguments by name.
PyObject* bind_only(PyObject* /*module*/, PyObject* const* values, Py_ssize_t count,
                    PyObject* keywords) {
  return guarded([&] {
    const auto [function, binding, self] = find_callee(values, count);
    Arguments arguments(binding.place == kMethod ? self : nullptr, values + 1, count - 1, keywords);
    for (Overload& overload : function.overloads) {
      if ((overload.places & binding.place) == 0 || !arguments.fit(overload)) continue;
      if (const Ref named = accepted_arguments(overload, arguments)) {
        return own(Py_BuildValue("(sO)", overload.name, named.get()));
      }
    }
    fail(ErrorKind::Type, explain_mismatch(function, binding.place, arguments));
  });
}

const ModuleHook hook([](PyObject* module) {
  static PyMethodDef functions[] = {{"_set_redirect", set_redirect, METH_VARARGS, nullptr},
                                    fastcall_definition("_call_direct", call_direct, nullptr),
                                    fastcall_definition("_bind", bind_only, nullptr),
                                    {}};
  checked(PyModule_AddFunctions(module, functions));
});

}  // namespace
}  // namespace opwright::python
