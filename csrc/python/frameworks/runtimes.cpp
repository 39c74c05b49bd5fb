// The current streams and the allocators of PyTorch and CuPy.
#include "opwright/core/device/device_guard.h"
#include "opwright/core/tensor/dlpack.h"
#include "opwright/python/exchange/owner.h"
#include "opwright/python/frameworks/arrays.h"
#include "opwright/python/frameworks/roles.h"
#include "opwright/python/frameworks/torch/api.h"

namespace opwright::python {
namespace {

StreamHandle handle_in(const Ref& stream, const char* name) {
  return reinterpret_cast<StreamHandle>(to_int64(attribute(stream.get(), name).get()));
}

Storage allocate_through(const dlpack::ExchangeTable& table, Device device, size_t nbytes) {
  const auto size = static_cast<int64_t>(nbytes);
  dlpack::View prototype{nullptr, dlpack::to_device_id(device), 1, {1, 8, 1}, &size, nullptr, 0};
  dlpack::Managed* block = nullptr;
  std::string problem;
  const auto report = [](void* context, const char* /*kind*/, const char* message) {
    *static_cast<std::string*>(context) = message;
  };
  if (table.allocate(&prototype, &block, &problem, report) != 0) {
    fail(ErrorKind::OutOfMemory, "PyTorch could not allocate ", nbytes, " bytes on ", device, ": ",
         problem);
  }
  const auto release = [](const Memory& memory) {
    auto* managed = static_cast<dlpack::Managed*>(memory.context);
    managed->deleter(managed);
  };
  return Storage({static_cast<char*>(block->view.data) + block->view.byte_offset, nbytes, device,
                  release, block});
}

class TorchRuntime final : public ForeignRuntime {
 public:
  StreamHandle current_stream(Device device) override {
    const AcquireGil gil;
    const torch::Api& api = torch::api();
    if (api.table == nullptr) {
      const Ref getter = attribute(attribute(api.module, "cuda").get(), "current_stream");
      return handle_in(call(getter.get(), from_int(device.index()).get()), "cuda_stream");
    }
    StreamHandle stream = nullptr;
    checked(api.table->current_stream(dlpack::to_device_id(device).type, device.index(), &stream));
    return stream;
  }

  Storage allocate(Device device, size_t nbytes) override {
    const torch::Api& api = torch::api();
    if (api.table != nullptr) return allocate_through(*api.table, device, nbytes);
    const AcquireGil gil;
    const Ref options = own(Py_BuildValue("{ss}", "device", to_string(device).c_str()));
    const Ref block =
        own(PyObject_Call(attribute(api.module, "UntypedStorage").get(),
                          tuple_of({static_cast<int64_t>(nbytes)}).get(), options.get()));
    return storage_owned_by(block, call_method(block.get(), "data_ptr"), device, nbytes);
  }
};

class CuPyRuntime final : public ForeignRuntime {
 public:
  StreamHandle current_stream(Device device) override {
    const AcquireGil gil;
    return handle_in(call_cuda("get_current_stream", device.index()), "ptr");
  }

  Storage allocate(Device device, size_t nbytes) override {
    const DeviceGuard guard(device);
    const AcquireGil gil;
    const Ref block = call_cuda("alloc", static_cast<int64_t>(nbytes));
    return storage_owned_by(block, attribute(block.get(), "ptr"), device, nbytes);
  }

 private:
  static Ref call_cuda(const char* function, int64_t argument) {
    return call(attribute(import_module("cupy.cuda").get(), function).get(),
                from_int(argument).get());
  }
};

TorchRuntime torch_runtime;
CuPyRuntime cupy_runtime;

ForeignRuntime* runtime_of(PyObject* array, ArrayKind kind) {
  if (kind == ArrayKind::Torch) return &torch_runtime;
  return role_of(array) == TypeRole::CuPyArray ? &cupy_runtime : nullptr;
}

}  // namespace

FrameworkScope::FrameworkScope(PyObject* array, ArrayKind kind) : scope_(runtime_of(array, kind)) {}

}  // namespace opwright::python
