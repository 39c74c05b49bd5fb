#include "opwright/python/frameworks/torch/streams.h"

#include "opwright/core/device_guard.h"
#include "opwright/python/exchange/owner.h"
#include "opwright/python/frameworks/torch/api.h"

namespace opwright::python::torch {
namespace {

Ref cuda_module() { return attribute(api().module, "cuda"); }

int current_index() {
  PyObject* ask = cuda_api().current_device;
  const Ref index = ask != nullptr ? call(ask) : call_method(cuda_module().get(), "current_device");
  return static_cast<int>(to_int64(index.get()));
}

Ref address_of(const Ref& tensor) {
  static PyObject* const name = PyUnicode_InternFromString("data_ptr");
  return own(PyObject_CallMethodObjArgs(tensor.get(), name, nullptr));
}

Ref empty_on_current_device(IntSpan sizes, IntSpan strides, ScalarType dtype) {
  PyObject* quick = cuda_api().empty_strided;
  if (quick == nullptr) return empty_strided(sizes, strides, dtype, "cuda");
  return call(quick, tuple_of(sizes).get(), tuple_of(strides).get(), dtype_object(dtype));
}

// `with torch.cuda.device(index)`, which keeps whatever error is being raised.
class OnDevice {
 public:
  explicit OnDevice(int index) {
    if (index == current_index()) return;
    context_ = call(attribute(cuda_module().get(), "device").get(), from_int(index).get());
    call_method(context_.get(), "__enter__");
  }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() {
    if (!context_) return;
    PyObject* error[3] = {};
    PyErr_Fetch(&error[0], &error[1], &error[2]);
    const Ref ignored(
        PyObject_CallMethod(context_.get(), "__exit__", "OOO", Py_None, Py_None, Py_None));
    PyErr_Restore(error[0], error[1], error[2]);
  }

 private:
  Ref context_;
};

// Running out raises PyTorch's own error, which programs catch to free memory and try again.
Storage empty_tensor(IntSpan sizes, IntSpan strides, ScalarType dtype, Device device,
                     size_t nbytes) {
  const opwright::detail::Unguarded outside(backend(device.type()));
  const AcquireGil gil;
  const OnDevice on_device(device.index());
  const Ref tensor = empty_on_current_device(sizes, strides, dtype);
  return storage_owned_by(tensor, address_of(tensor), device, nbytes);
}

// The same as `release_owner`, at an address of its own.
void release_device_tensor(const Memory& memory) { release_owner(memory); }

class TorchRuntime final : public ForeignRuntime {
 public:
  StreamHandle current_stream(Device device) override {
    const AcquireGil gil;
    const Ref index = from_int(device.index());
    PyObject* raw_stream = cuda_api().current_raw_stream;
    const Ref handle =
        raw_stream != nullptr
            ? call(raw_stream, index.get())
            : attribute(
                  call(attribute(cuda_module().get(), "current_stream").get(), index.get()).get(),
                  "cuda_stream");
    return reinterpret_cast<StreamHandle>(to_int64(handle.get()));
  }

  Storage allocate(Device device, size_t nbytes) override {
    return empty_tensor({static_cast<int64_t>(nbytes)}, {1}, kUInt8, device, nbytes);
  }

  std::optional<int> current_device() override {
    const AcquireGil gil;
    return current_index();
  }
};

}  // namespace

bool has_started_cuda() {
  static bool has_started = false;
  if (has_started) return true;
  const Ref module = imported_module("torch.cuda");
  // While PyTorch is being imported, the module may not have the function yet.
  const Ref ask = module ? optional_attribute(module.get(), "is_initialized") : Ref();
  return has_started = ask && is_true(call(ask.get()));
}

bool can_use_cuda() {
  return has_started_cuda() || is_true(call_method(cuda_module().get(), "is_available"));
}

ForeignRuntime& runtime() {
  static TorchRuntime instance;
  return instance;
}

Storage allocate_device_tensor(const TensorBase& layout, size_t nbytes) {
  Storage storage =
      empty_tensor(layout.sizes(), layout.strides(), layout.dtype(), layout.device(), nbytes);
  storage.memory().release = release_device_tensor;
  return storage;
}

bool is_device_tensor(const Memory& memory) { return memory.release == release_device_tensor; }

}  // namespace opwright::python::torch
