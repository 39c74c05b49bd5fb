#include "opwright/python/frameworks/jax/handlers.h"

#include "opwright/core/backend.h"
#include "opwright/hosts/xla/handler.h"
#include "opwright/python/types/definition.h"

namespace opwright::python::jax {
namespace {

constinit const OpwrightTable* operator_table = nullptr;

template <xla::Platform platform>
xla::Failure* handler(const xla::CallFrame* frame) {
  return xla::handle(*operator_table, platform, *frame);
}

template <xla::Platform platform>
void offer(const Ref& capsules, const char* name) {
  const Ref capsule =
      own(PyCapsule_New(reinterpret_cast<void*>(handler<platform>), nullptr, nullptr));
  checked(PyDict_SetItemString(capsules.get(), name, capsule.get()));
}

Ref xla_handlers(PyObject* /*module*/) {
  const Ref capsules = own(PyDict_New());
  offer<xla::Platform::Cpu>(capsules, "cpu");
  if (has_backend(kCUDA)) {
    offer<xla::Platform::Cuda>(capsules, "cuda");
    offer<xla::Platform::CapturedCuda>(capsules, "captured_cuda");
  }
  const Ref names = own(PyList_New(0));
  for (const OpwrightOperator* each : std::span(operator_table->operators, operator_table->count)) {
    checked(PyList_Append(names.get(), from_text(each->name).get()));
  }
  return own(PyTuple_Pack(2, capsules.get(), names.get()));
}

}  // namespace

void add_handlers(PyObject* module, const OpwrightTable& table) {
  static PyMethodDef functions[] = {nullary<xla_handlers>("_xla_handlers", nullptr), {}};
  operator_table = &table;
  checked(PyModule_AddFunctions(module, functions));
}

}  // namespace opwright::python::jax
