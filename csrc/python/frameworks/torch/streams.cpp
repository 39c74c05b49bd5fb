#include "opwright/python/frameworks/torch/streams.h"

#include "opwright/core/tensor/dlpack.h"
#include "opwright/python/exchange/owner.h"
#include "opwright/python/frameworks/torch/api.h"

namespace opwright::python::torch {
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
    const Api& api = torch::api();
    if (api.table == nullptr) {
      const Ref getter = attribute(attribute(api.module, "cuda").get(), "current_stream");
      return handle_in(call(getter.get(), from_int(device.index()).get()), "cuda_stream");
    }
    StreamHandle stream = nullptr;
    checked(api.table->current_stream(dlpack::to_device_id(device).type, device.index(), &stream));
    return stream;
  }

  Storage allocate(Device device, size_t nbytes) override {
    const Api& api = torch::api();
    if (api.table != nullptr) return allocate_through(*api.table, device, nbytes);
    const AcquireGil gil;
    const Ref options = own(Py_BuildValue("{ss}", "device", to_string(device).c_str()));
    const Ref block =
        own(PyObject_Call(attribute(api.module, "UntypedStorage").get(),
                          tuple_of({static_cast<int64_t>(nbytes)}).get(), options.get()));
    return storage_owned_by(block, call_method(block.get(), "data_ptr"), device, nbytes);
  }
};

}  // namespace

ForeignRuntime& runtime() {
  static TorchRuntime instance;
  return instance;
}

}  // namespace opwright::python::torch
