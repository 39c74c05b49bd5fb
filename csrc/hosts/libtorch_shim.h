// The functions that we use of whichever libtorch the process has loaded.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "opwright/core/numeric/scalar_type.h"

// Named as libtorch names them, so that a test can compare whole function types.
struct AtenTensorOpaque;
struct AtenGeneratorOpaque;
struct StableListOpaque;
struct StringOpaque;
class TorchLibraryOpaque;

namespace opwright::libtorch {

using Status = int32_t;  // zero for success
using Word = uint64_t;   // one value on a kernel's stack
using TensorHandle = AtenTensorOpaque*;
using GeneratorHandle = AtenGeneratorOpaque*;
using ListHandle = StableListOpaque*;
using StringHandle = StringOpaque*;
using LibraryHandle = TorchLibraryOpaque*;

// The release whose conventions we follow, whatever the loaded one is.
inline constexpr uint64_t kShimVersion = uint64_t{2} << 56 | uint64_t{10} << 48;
inline constexpr int32_t kCpuType = 0;
inline constexpr int32_t kCudaType = 1;

// clang-format off
#define OPWRIGHT_SHIM_FUNCTIONS(X)                                                                 \
  X(aoti_torch_library_init_fragment, Status(const char*, const char*, uint32_t, LibraryHandle*))  \
  X(aoti_torch_library_init_impl,                                                                  \
    Status(const char*, const char*, const char*, uint32_t, LibraryHandle*))                       \
  X(aoti_torch_library_def, Status(LibraryHandle, const char*))                                    \
  X(aoti_torch_delete_library_object, Status(LibraryHandle))                                       \
  X(torch_library_impl, Status(LibraryHandle, const char*, void (*)(Word*, Word, Word), uint64_t)) \
  X(torch_call_dispatcher, Status(const char*, const char*, Word*, uint64_t))                      \
  X(aoti_torch_grad_mode_is_enabled, bool())                                                       \
  X(torch_set_requires_grad, Status(TensorHandle, bool))                                           \
  X(torch_get_num_threads, Status(uint32_t*))                                                      \
  X(aoti_torch_is_defined, Status(TensorHandle, bool*))                                            \
  X(aoti_torch_get_dim, Status(TensorHandle, int64_t*))                                            \
  X(aoti_torch_get_sizes, Status(TensorHandle, int64_t**))                                         \
  X(aoti_torch_get_strides, Status(TensorHandle, int64_t**))                                       \
  X(aoti_torch_get_storage_offset, Status(TensorHandle, int64_t*))                                 \
  X(aoti_torch_get_storage_size, Status(TensorHandle, int64_t*))                                   \
  X(aoti_torch_get_data_ptr, Status(TensorHandle, void**))                                         \
  X(aoti_torch_get_dtype, Status(TensorHandle, int32_t*))                                          \
  X(aoti_torch_get_device_type, Status(TensorHandle, int32_t*))                                    \
  X(aoti_torch_get_device_index, Status(TensorHandle, int32_t*))                                   \
  X(torch_get_const_data_ptr, Status(TensorHandle, const void**))                                  \
  X(torch_get_mutable_data_ptr, Status(TensorHandle, void**))                                      \
  X(aoti_torch_item_int64, Status(TensorHandle, int64_t*))                                         \
  X(aoti_torch_empty_strided,                                                                      \
    Status(int64_t, const int64_t*, const int64_t*, int32_t, int32_t, int32_t, TensorHandle*))     \
  X(aoti_torch__reinterpret_tensor,                                                                \
    Status(TensorHandle, int64_t, const int64_t*, const int64_t*, int64_t, TensorHandle*))         \
  X(aoti_torch_new_uninitialized_tensor, Status(TensorHandle*))                                    \
  X(aoti_torch_delete_tensor_object, Status(TensorHandle))                                         \
  X(torch_new_list_reserve_size, Status(size_t, ListHandle*))                                      \
  X(torch_list_size, Status(ListHandle, size_t*))                                                  \
  X(torch_list_get_item, Status(ListHandle, size_t, Word*))                                        \
  X(torch_list_push_back, Status(ListHandle, Word))                                                \
  X(torch_delete_list, Status(ListHandle))                                                         \
  X(torch_string_length, Status(StringHandle, size_t*))                                            \
  X(torch_string_c_str, Status(StringHandle, const char**))                                        \
  X(torch_delete_string, Status(StringHandle))

// Null before 2.12 or 2.13. No generator reaches a kernel in a release that lacks its functions.
#define OPWRIGHT_NEWER_SHIM_FUNCTIONS(X)                                                           \
  X(torch_library_def_with_tags, Status(LibraryHandle, const char*, const int32_t*, int32_t))      \
  X(torch_tag_pt2_compliant_tag, int32_t())                                                        \
  X(torch_tag_needs_exact_strides, int32_t())                                                      \
  X(torch_tag_nondeterministic_seeded, int32_t())                                                  \
  X(torch_new_generator_handle, Status(GeneratorHandle, GeneratorHandle*))                         \
  X(torch_generator_get_device, Status(GeneratorHandle, int32_t*, int32_t*))                       \
  X(torch_delete_generator, Status(GeneratorHandle))

// In libtorch_cuda.so.
#define OPWRIGHT_CUDA_SHIM_FUNCTIONS(X)                                                            \
  X(aoti_torch_get_current_cuda_stream, Status(int32_t, void**))
// clang-format on

template <class Function>
using Pointer = Function*;

#define OPWRIGHT_MEMBER(name, ...) Pointer<__VA_ARGS__> name = nullptr;
struct Shim {
  OPWRIGHT_SHIM_FUNCTIONS(OPWRIGHT_MEMBER)
  OPWRIGHT_NEWER_SHIM_FUNCTIONS(OPWRIGHT_MEMBER)
};
struct CudaShim {
  OPWRIGHT_CUDA_SHIM_FUNCTIONS(OPWRIGHT_MEMBER)
};
#undef OPWRIGHT_MEMBER

// Filled by `load_shim`, which says whether the process has libtorch. One that is older than 2.10
// leaves some functions null, and `missing_function` then names the first.
extern Shim shim;
bool load_shim();
const char* missing_function();

// Raises if the process has no libtorch_cuda.so.
const CudaShim& cuda_shim();

// Null if libtorch_cpu.so and what it needs have no such symbol.
void* find_symbol(const char* name);

template <class Function>
bool find_function(Function*& function, const char* name) {
  function = reinterpret_cast<Function*>(find_symbol(name));
  return function != nullptr;
}

// PyTorch's numbers for dtypes. No quantized one is found, since the shim has no quantizers.
inline constexpr int32_t kTorchNumbers[] = {
#define OPWRIGHT_ROW(X, enumerator, name, T, size, category, number, ...) number,
    OPWRIGHT_DTYPES(OPWRIGHT_ROW, )
#undef OPWRIGHT_ROW
};

inline int32_t number_of(ScalarType dtype) { return kTorchNumbers[static_cast<size_t>(dtype)]; }

inline std::optional<ScalarType> dtype_numbered(int32_t number) {
  static constexpr auto kByNumber = [] {
    std::array<std::optional<ScalarType>, 64> dtypes{};
    for (size_t i = 0; i < kScalarTypeCount; ++i) {
      const auto dtype = static_cast<ScalarType>(i);
      if (!is_quantized(dtype)) dtypes[kTorchNumbers[i]] = dtype;
    }
    return dtypes;
  }();
  return static_cast<size_t>(number) < kByNumber.size() ? kByNumber[number] : std::nullopt;
}

}  // namespace opwright::libtorch
