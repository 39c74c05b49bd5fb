#include "opwright/python/frameworks/cupy/streams.h"

#include "opwright/core/device_guard.h"
#include "opwright/python/exchange/owner.h"

namespace opwright::python::cupy {
namespace {

class CuPyRuntime final : public ForeignRuntime {
 public:
  StreamHandle current_stream(Device device) override {
    const AcquireGil gil;
    const Ref stream = call_cuda("get_current_stream", device.index());
    return reinterpret_cast<StreamHandle>(to_int64(attribute(stream.get(), "ptr").get()));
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

}  // namespace

bool is_imported() { return static_cast<bool>(imported_module("cupy.cuda")); }

ForeignRuntime& runtime() {
  static CuPyRuntime instance;
  return instance;
}

}  // namespace opwright::python::cupy
