// Builds a package's extension module from its generated tables.
#pragma once

#include <span>

#include "opwright/python/binding/function.h"

namespace opwright::python {

// The body of `PyInit__C`.
PyObject* create_module(const char* package, std::span<Function* const> functions) noexcept;

std::span<Function* const> generated_functions() noexcept;

// Lets the package's adapters meet the frameworks that the program has imported, or will.
void connect_adapters(PyObject* extension);

PyMethodDef fastcall_definition(const char* name, Entry entry, const char* doc) noexcept;

// Adds hand-written bindings to the extension. Define one at namespace scope:
//
//   const opwright::python::ModuleHook hook([](PyObject* module) { ... });
//
// It runs when everything generated is in place, and may throw. Names that it adds are exported,
// unless they begin with an underscore.
class ModuleHook {
 public:
  explicit ModuleHook(void (*add_to)(PyObject* module)) noexcept;
  static void run_all(PyObject* module);

 private:
  void (*add_to_)(PyObject*);
  const ModuleHook* next_;
};

}  // namespace opwright::python
