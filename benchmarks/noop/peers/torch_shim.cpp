// The least that a kernel behind libtorch's stable C shim can do: it reads and checks nothing.
#include <torch/csrc/inductor/aoti_torch/c/shim.h>
#include <torch/csrc/stable/c/shim.h>

#include <bit>

namespace {

constexpr uint64_t kShimVersion = uint64_t{2} << 56 | uint64_t{10} << 48;

void drop(const uint64_t* stack, int count) {
  for (int i = 0; i < count; ++i) {
    aoti_torch_delete_tensor_object(std::bit_cast<AtenTensorHandle>(stack[i]));
  }
}

void arrays(uint64_t* stack, uint64_t /*arguments*/, uint64_t /*results*/) { drop(stack, 3); }

void product(uint64_t* stack, uint64_t /*arguments*/, uint64_t /*results*/) {
  const int64_t sizes[] = {4, 4};
  const int64_t strides[] = {4, 1};
  AtenTensorHandle result = nullptr;
  aoti_torch_empty_strided(2, sizes, strides, aoti_torch_dtype_float32(),
                           aoti_torch_device_type_cpu(), -1, &result);
  drop(stack, 2);
  stack[0] = std::bit_cast<uint64_t>(result);
}

[[gnu::constructor]] void register_operators() {
  TorchLibraryHandle library = nullptr;
  aoti_torch_library_init_fragment("noop_shim", __FILE__, __LINE__, &library);
  aoti_torch_library_def(library, "arrays(Tensor a, Tensor b, Tensor c) -> ()");
  aoti_torch_library_def(library, "product(Tensor x, Tensor weight, float eps=1e-6) -> Tensor");
  aoti_torch_library_init_impl("noop_shim", "CPU", __FILE__, __LINE__, &library);
  torch_library_impl(library, "arrays", arrays, kShimVersion);
  torch_library_impl(library, "product", product, kShimVersion);
}

}  // namespace
