// Puts a stub's work on the CUDA stream of the kernel that calls it.
#pragma once

#include "opwright/core/backend.h"
#include "opwright/core/stream.h"
#include "opwright/porting/bridge/python.h"

namespace opwright::aten::internal {

class OnKernelsStream {
 public:
  explicit OnKernelsStream([[maybe_unused]] std::span<const Argument> arguments) {
#ifndef OPWRIGHT_PORTED  // There the kernel's stream is always PyTorch's.
    for (const Argument& each : arguments) {
      if (const std::optional<Device> device = cuda_device(each.value)) {
        enter(resolve_device(*device));
        break;
      }
    }
#endif
  }
  OnKernelsStream(const OnKernelsStream&) = delete;
  OnKernelsStream& operator=(const OnKernelsStream&) = delete;
  ~OnKernelsStream() {
    if (!previous_) return;
    PyObject *type = nullptr, *exception = nullptr, *traceback = nullptr;
    PyErr_Fetch(&type, &exception, &traceback);
    const Ref ignored(PyObject_CallFunctionObjArgs(set_stream_.get(), previous_.get(), nullptr));
    PyErr_Restore(type, exception, traceback);
  }

 private:
  static std::optional<Device> cuda_device(const Value& value) {
    if (value.tensor.is_cuda()) return value.tensor.device();
    if (value.kind == Value::Kind::Device && value.as<Device>().is_cuda())
      return value.as<Device>();
    for (const Value& item : value.items) {
      if (const std::optional<Device> device = cuda_device(item)) return device;
    }
    return std::nullopt;
  }

  void enter(Device device) {
    using namespace python;
    const Ref cuda = attribute(torch_module(), "cuda");
    const Ref index = from_int(device.index());
    const auto ours = reinterpret_cast<intptr_t>(current_stream(device));
    Ref theirs = call(attribute(cuda.get(), "current_stream").get(), index.get());
    if (to_int64(attribute(theirs.get(), "cuda_stream").get()) == ours) return;
    const Ref stream = call(attribute(cuda.get(), "get_stream_from_external").get(),
                            from_int(ours).get(), index.get());
    set_stream_ = attribute(cuda.get(), "set_stream");
    call(set_stream_.get(), stream.get());
    previous_ = std::move(theirs);
  }

  Ref set_stream_;
  Ref previous_;
};

}  // namespace opwright::aten::internal
