#include "opwright/python/frameworks/runtimes.h"

#include "opwright/python/frameworks/cupy/streams.h"
#include "opwright/python/frameworks/roles.h"
#include "opwright/python/frameworks/torch/streams.h"

namespace opwright::python {

ForeignRuntime* runtime_of(PyObject* array, ArrayKind kind) {
  if (kind == ArrayKind::Torch) return &torch::runtime();
  return role_of(array) == TypeRole::CuPyArray ? &cupy::runtime() : nullptr;
}

PresentRuntimes::PresentRuntimes() {
  if (torch::has_started_cuda()) runtimes_[count_++] = &torch::runtime();
  if (cupy::is_imported()) runtimes_[count_++] = &cupy::runtime();
}

DeviceArgument device_argument(const TensorBase& tensor, PyObject* array, ArrayKind kind,
                               bool is_written) {
  using enum DeviceArgument::Protection;
  if (kind == ArrayKind::Ours) return {&tensor};
  // XLA will not donate a buffer that is still exported, and would overwrite one that is not.
  const bool must_wait = is_written || role_of(array) == TypeRole::JaxArray;
  return {&tensor, runtime_of(array, kind), must_wait ? Wait : Hold};
}

HostedCall::~HostedCall() {
  try {
    finish();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the call is failing already
  }
}

void HostedCall::finish() {
  if (!call_.may_block()) return call_.finish();
  const WithoutGil unlocked;
  call_.finish();
}

}  // namespace opwright::python
