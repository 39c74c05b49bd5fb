#include "opwright/python/frameworks/arrays.h"
#include "opwright/python/frameworks/cupy/streams.h"
#include "opwright/python/frameworks/roles.h"
#include "opwright/python/frameworks/torch/streams.h"

namespace opwright::python {
namespace {

ForeignRuntime* runtime_of(PyObject* array, ArrayKind kind) {
  if (kind == ArrayKind::Torch) return &torch::runtime();
  return role_of(array) == TypeRole::CuPyArray ? &cupy::runtime() : nullptr;
}

}  // namespace

FrameworkScope::FrameworkScope(PyObject* array, ArrayKind kind) : scope_(runtime_of(array, kind)) {}

}  // namespace opwright::python
