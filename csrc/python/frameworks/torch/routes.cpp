#include "opwright/python/frameworks/torch/routes.h"

#include <link.h>

#include "opwright/python/interpreter/errors.h"
#include "opwright/python/module/module.h"
#include "opwright/python/types/definition.h"

namespace opwright::python {
namespace {

// Empty for an extension that was installed without the package's generated Python.
Ref import_adapters() {
  Ref adapters(PyImport_ImportModule(concat(runtime_package, "._adapters").c_str()));
  if (adapters) return adapters;
  if (PyErr_ExceptionMatches(PyExc_ModuleNotFoundError) == 0) throw PythonError{};
  PyErr_Clear();
  return {};
}

Function& function_named(std::string_view name) {
  for (Function* function : generated_functions()) {
    if (function->name == name) return *function;
  }
  fail(ErrorKind::Value, "there is no operator named '", name, "'");
}

// `_set_torch_route(function, position, *fields)` takes the fields of a TorchRoute, in order.
// Earlier ones are not released, since a call may be running on them.
PyObject* set_torch_route(PyObject* /*module*/, PyObject* arguments) {
  const char* name = nullptr;
  Py_ssize_t position = 0;
  TorchRoute route;
  int follows_context = 0;
  if (PyArg_ParseTuple(arguments, "snO!OOOO!p:_set_torch_route", &name, &position, &PyTuple_Type,
                       &route.names, &route.dispatch, &route.watched, &route.differentiate,
                       &PyTuple_Type, &route.defaults, &follows_context) == 0) {
    return nullptr;
  }
  return guarded([&] {
    const std::span<Overload> overloads = function_named(name).overloads;
    const auto index = static_cast<size_t>(position);
    OPWRIGHT_CHECK(index < overloads.size() &&
                       std::cmp_equal(Py_SIZE(route.names), overloads[index].parameters.size()) &&
                       Py_SIZE(route.defaults) <= Py_SIZE(route.names),
                   "the package's Python was generated for another '", name, "': build it again");
    for (PyObject** field :
         {&route.names, &route.dispatch, &route.watched, &route.differentiate, &route.defaults}) {
      *field = *field == Py_None ? nullptr : Py_NewRef(*field);
    }
    route.follows_context = follows_context != 0;
    overloads[index].torch_route = route;
    return none();
  });
}

// `_mark_overridden(function)` says that someone else has registered a kernel or rule for it.
Ref mark_overridden(PyObject* /*module*/, PyObject* name) {
  function_named(to_text(name)).is_overridden = true;
  return none();
}

PyObject* on_new_libraries = nullptr;
uint64_t libraries_seen = 0;

// How many shared libraries the process has ever loaded.
uint64_t count_libraries() {
  uint64_t count = 0;
  const auto read = [](dl_phdr_info* first, size_t /*size*/, void* place) {
    *static_cast<uint64_t*>(place) = first->dlpi_adds;
    return 1;
  };
  dl_iterate_phdr(read, &count);
  return count;
}

// `_watch_libraries(action)` gives `notice_new_libraries` its action.
Ref watch_libraries(PyObject* /*module*/, PyObject* action) {
  on_new_libraries = Py_NewRef(action);
  return none();
}

Ref notice_libraries(PyObject* /*module*/) {
  notice_new_libraries();
  return none();
}

const ModuleHook routes_hook([](PyObject* module) {
  static PyMethodDef functions[] = {{"_set_torch_route", set_torch_route, METH_VARARGS, nullptr},
                                    unary<mark_overridden>("_mark_overridden", nullptr),
                                    unary<watch_libraries>("_watch_libraries", nullptr),
                                    nullary<notice_libraries>("_notice_libraries", nullptr),
                                    {}};
  checked(PyModule_AddFunctions(module, functions));
});

}  // namespace

void load_torch_routes(bool is_required) {
  static bool has_loaded = false;
  static bool has_tried = false;
  if (has_loaded || (has_tried && !is_required)) return;
  const Ref adapters = import_adapters();
  has_loaded = !adapters || is_true(call(attribute(adapters.get(), "load_torch").get(),
                                         from_bool(is_required).get()));
  has_tried = true;
}

void notice_new_libraries() {
  if (on_new_libraries == nullptr) return;
  const uint64_t count = count_libraries();
  if (count == libraries_seen) return;
  call(on_new_libraries);
  libraries_seen = count;
}

void connect_adapters(PyObject* extension) {
  // They import the extension, which CPython would list only once this has returned.
  const Ref name = own(PyModule_GetNameObject(extension));
  checked(PyDict_SetItem(PyImport_GetModuleDict(), name.get(), extension));
  if (const Ref adapters = import_adapters()) call_method(adapters.get(), "connect");
}

}  // namespace opwright::python
