#include "opwright/python/frameworks/torch/host_tensors.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include "opwright/python/frameworks/torch/api.h"

namespace opwright::python::torch {
namespace {

constexpr uintptr_t kHugePageBytes = uintptr_t{2} << 20;
// Below this, malloc may hand out memory that it keeps, and advice would outlast the block.
constexpr size_t kAlwaysMappedBytes = size_t{32} << 20;

// The functions return zero on success. Filled once, under the GIL.
struct StableInterface {
  int32_t (*empty_strided)(int64_t rank, const int64_t* sizes, const int64_t* strides,
                           int32_t dtype, int32_t device_type, int32_t device_index, void** handle);
  int32_t (*get_data_ptr)(void* handle, void** data);
  int32_t (*delete_tensor_object)(void* handle);
  int32_t cpu;
  std::optional<int32_t> dtypes[kScalarTypeCount];
  bool is_prepared;
} stable{};

[[gnu::cold]] void find_stable_interface() {
  if (!imported_module("torch")) return;
  stable.is_prepared = true;
  void* library = dlopen("libtorch_cpu.so", RTLD_NOW | RTLD_NOLOAD);
  if (library == nullptr || api().tensors_from_handles == nullptr) return;
  const auto find = [&]<class Function>(Function*& function, const std::string& name) {
    function = reinterpret_cast<Function*>(dlsym(library, ("aoti_torch_" + name).c_str()));
    return function != nullptr;
  };
  int32_t (*code)() = nullptr;
  if (!find(stable.empty_strided, "empty_strided") || !find(stable.get_data_ptr, "get_data_ptr") ||
      !find(stable.delete_tensor_object, "delete_tensor_object") ||
      !find(code, "device_type_cpu")) {
    return;
  }
  stable.cpu = code();
  for (size_t i = 0; i < kScalarTypeCount; ++i) {
    if (find(code, concat("dtype_", static_cast<ScalarType>(i)))) stable.dtypes[i] = code();
  }
}

void release_host_tensor(const Memory& memory) { stable.delete_tensor_object(memory.context); }

// PyTorch maps a large block afresh, and faulting it in small pages takes longer than filling it.
void ask_for_huge_pages(void* data, size_t nbytes) {
  const uintptr_t lead = -reinterpret_cast<uintptr_t>(data) % kHugePageBytes;
  const uintptr_t whole = (nbytes - lead) / kHugePageBytes * kHugePageBytes;
  madvise(static_cast<char*>(data) + lead, whole, MADV_HUGEPAGE);
}

}  // namespace

void prepare_host_tensors() {
  if (!stable.is_prepared) find_stable_interface();
}

std::optional<Storage> allocate_host_tensor(const TensorBase& layout, size_t nbytes) {
  const std::optional<int32_t> dtype = stable.dtypes[static_cast<size_t>(layout.dtype())];
  void* handle = nullptr;
  if (!dtype || stable.empty_strided(layout.dim(), layout.sizes().data(), layout.strides().data(),
                                     *dtype, stable.cpu, 0, &handle) != 0) {
    return std::nullopt;
  }
  void* data = nullptr;
  stable.get_data_ptr(handle, &data);
  if (nbytes >= kAlwaysMappedBytes) ask_for_huge_pages(data, nbytes);
  return Storage(
      {.data = data, .nbytes = nbytes, .release = release_host_tensor, .context = handle});
}

bool is_host_tensor(const Memory& memory) { return memory.release == release_host_tensor; }

Ref take_host_tensor(Memory& memory) {
  if (api().wrap_handle != nullptr) return own(api().wrap_handle(memory.context));
  const Ref handles =
      own(PyTuple_Pack(1, own(PyCapsule_New(memory.context, nullptr, nullptr)).get()));
  memory.release = nullptr;
  return own(PySequence_GetItem(call(api().tensors_from_handles, handles.get()).get(), 0));
}

}  // namespace opwright::python::torch
