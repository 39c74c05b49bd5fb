#include "opwright/hosts/library/libtorch/stack.h"

#include <array>
#include <cstring>
#include <memory>

#include "opwright/hosts/library/libtorch/autograd.h"
#include "opwright/hosts/views.h"

namespace opwright::library::libtorch {
namespace {

constexpr int32_t kTorchNumbers[] = {
#define OPWRIGHT_ROW(X, enumerator, name, T, size, category, number, ...) number,
    OPWRIGHT_DTYPES(OPWRIGHT_ROW, )
#undef OPWRIGHT_ROW
};

// With no bits for one that DLPack or we do not have.
OpwrightDtype dtype_numbered(int32_t number) {
  static constexpr auto kByNumber = [] {
    std::array<OpwrightDtype, 64> dtypes{};
#define OPWRIGHT_ROW(X, enumerator, name, T, size, category, number, code, lanes) \
  if ((code) >= 0) dtypes[number] = {static_cast<uint8_t>(code), 8 * (size) / (lanes), lanes};
    OPWRIGHT_DTYPES(OPWRIGHT_ROW, )
#undef OPWRIGHT_ROW
    return dtypes;
  }();
  return static_cast<size_t>(number) < kByNumber.size() ? kByNumber[number] : OpwrightDtype{};
}

// Of type 0 for one that we do not have.
OpwrightDevice device_numbered(int32_t type, int32_t index) {
  if (type == kCpuType) return {dlpack::kCpu, 0};
  return {type == kCudaType ? dlpack::kCuda : 0, index};
}

template <class Handle>
Handle handle_in(Word word) {
  return std::bit_cast<Handle>(word);
}

}  // namespace

TensorHandle allocate(OpwrightTensor& wanted) {
  const bool is_cpu = wanted.device.type == dlpack::kCpu;
  const ScalarType dtype = hosts::from_table(wanted.dtype);
  TensorHandle tensor = nullptr;
  if (shim.aoti_torch_empty_strided(
          wanted.ndim, wanted.shape, wanted.strides, kTorchNumbers[static_cast<size_t>(dtype)],
          is_cpu ? kCpuType : kCudaType, is_cpu ? -1 : wanted.device.index, &tensor) != 0) {
    fail(ErrorKind::OutOfMemory, "PyTorch has no memory for a ", dtype, " tensor of shape ",
         IntSpan(wanted.shape, wanted.ndim));
  }
  shim.torch_get_mutable_data_ptr(tensor, &wanted.data);
  return tensor;
}

Arguments::~Arguments() {
  for (const Held* each = tensors_; each != nullptr; each = each->earlier) {
    shim.aoti_torch_delete_tensor_object(each->handle);
  }
  if (generator_ != nullptr) shim.torch_delete_generator(generator_);
}

// Nothing is judged until everything is owned, so a refusal leaks no tensor.
const OpwrightValue* Arguments::take(const Word* stack) {
  auto* values = arena_.take<OpwrightValue>(callee_.parameters.size());
  OpwrightValue* value = values;
  for (const Parameter& each : callee_.parameters) *value++ = adopt(*stack++, each.type, each);
  for (Held* each = tensors_; each != nullptr; each = each->earlier) describe(*each);
  return values;
}

OpwrightValue Arguments::adopt(Word word, Type type, const Parameter& parameter) {
  if (type.is_list()) return adopt_list(handle_in<ListHandle>(word), type.inner(), parameter);
  if (type.is_optional()) {
    const std::unique_ptr<Word> inner(handle_in<Word*>(word));
    return inner ? adopt(*inner, type.inner(), parameter) : OpwrightValue{};
  }
  const auto low = static_cast<int32_t>(word);
  switch (type.kind) {
    case Kind::Tensor: {
      bool is_defined = true;
      if (*parameter.type.layers != 0) {
        shim.aoti_torch_is_defined(handle_in<TensorHandle>(word), &is_defined);
      }
      if (!is_defined) {
        shim.aoti_torch_delete_tensor_object(handle_in<TensorHandle>(word));
        return {};
      }
      tensors_ =
          new (arena_.take<Held>()) Held{handle_in<TensorHandle>(word), &parameter, {}, tensors_};
      writes_ |= parameter.is_written;
      return {OPWRIGHT_TENSOR, 0, {.tensor = &tensors_->view}};
    }
    case Kind::Generator:
      generator_ = handle_in<GeneratorHandle>(word);
      return {};
    case Kind::Str:
      return adopt_text(handle_in<StringHandle>(word));
    case Kind::Bool:
      return {OPWRIGHT_BOOL, 0, {.integer = static_cast<uint8_t>(word)}};
    case Kind::Float:
      return {OPWRIGHT_FLOAT, 0, {.real = {std::bit_cast<double>(word), 0}}};
    case Kind::ScalarType:
      return {OPWRIGHT_DTYPE, 0, {.dtype = dtype_numbered(low)}};
    case Kind::Device:
      return {
          OPWRIGHT_DEVICE, 0, {.device = device_numbered(static_cast<int32_t>(word >> 32), low)}};
    default:
      return {
          OPWRIGHT_INT, 0, {.integer = type.kind == Kind::Int ? static_cast<int64_t>(word) : low}};
  }
}

OpwrightValue Arguments::adopt_list(ListHandle list, Type element, const Parameter& parameter) {
  size_t count = 0;
  shim.torch_list_size(list, &count);
  auto* items = arena_.take<OpwrightValue>(count);
  for (size_t i = 0; i < count; ++i) {
    Word item = 0;
    shim.torch_list_get_item(list, i, &item);
    items[i] = adopt(item, element, parameter);
  }
  shim.torch_delete_list(list);
  return {OPWRIGHT_LIST, count, {.items = items}};
}

OpwrightValue Arguments::adopt_text(StringHandle text) {
  size_t size = 0;
  const char* bytes = nullptr;
  shim.torch_string_length(text, &size);
  shim.torch_string_c_str(text, &bytes);
  const auto* copy = static_cast<char*>(std::memcpy(arena_.take<char>(size + 1), bytes, size));
  shim.torch_delete_string(text);
  return {OPWRIGHT_STRING, size, {.text = copy}};
}

void Arguments::describe(Held& tensor) const {
  TensorHandle handle = tensor.handle;
  OpwrightTensor& view = tensor.view;
  const auto refuse = [&](ErrorKind kind, const char* why) {
    fail(kind, callee_.row.head.name, "(): argument '", tensor.parameter->name, "' ", why);
  };
  int32_t type = 0;
  int32_t index = 0;
  int32_t dtype = 0;
  shim.aoti_torch_get_device_type(handle, &type);
  if (type != kCpuType) shim.aoti_torch_get_device_index(handle, &index);
  shim.aoti_torch_get_dtype(handle, &dtype);
  view.device = device_numbered(type, index);
  view.dtype = dtype_numbered(dtype);
  if (view.device.type == 0) {
    refuse(ErrorKind::NotImplemented,
           "is on neither the CPU nor CUDA; to trace the operator, import its package");
  }
  if (view.dtype.bits == 0) refuse(ErrorKind::Type, "has an unsupported dtype");

  int64_t rank = 0;
  int64_t offset = 0;
  int64_t* shape = nullptr;
  int64_t* strides = nullptr;
  const Status status =
      (tensor.parameter->is_written
           ? shim.torch_get_mutable_data_ptr(handle, &view.data)
           : shim.torch_get_const_data_ptr(handle, const_cast<const void**>(&view.data))) |
      shim.aoti_torch_get_dim(handle, &rank) | shim.aoti_torch_get_sizes(handle, &shape) |
      shim.aoti_torch_get_strides(handle, &strides) |
      shim.aoti_torch_get_storage_offset(handle, &offset);
  if (status != 0) refuse(ErrorKind::Type, "must be a strided tensor that has memory");
  // A storage that has been freed gives null plus the offset.
  const int64_t element = view.dtype.bits * view.dtype.lanes / 8;
  if (reinterpret_cast<intptr_t>(view.data) == offset * element) view.data = nullptr;
  view.ndim = static_cast<int32_t>(rank);
  view.shape = shape;
  view.strides = strides;
}

void Arguments::prepare_writes() const {
  if (!writes_) return;
  for (const Held* each = shim.aoti_torch_grad_mode_is_enabled() ? tensors_ : nullptr;
       each != nullptr; each = each->earlier) {
    if (!autograd::requires_grad(each->handle)) continue;
    fail(ErrorKind::Runtime, callee_.row.head.name, "(): argument '", each->parameter->name,
         "' requires grad, and the library alone has no gradients: call under no_grad, or import "
         "its package");
  }
  for (const Held* each = tensors_; each != nullptr; each = each->earlier) {
    if (each->parameter->is_written) autograd::count_write(each->handle);
  }
}

uint64_t Arguments::next() {
  int32_t type = kCpuType;
  int32_t index = 0;
  if (generator_ != nullptr) shim.torch_generator_get_device(generator_, &type, &index);
  OpwrightTensor scalar{};
  scalar.device = device_numbered(type, index);
  scalar.dtype = hosts::to_table(kInt64);
  // The dispatcher takes over what is on the stack, and leaves a new handle there.
  Word stack[] = {std::bit_cast<Word>(allocate(scalar)), 0};
  if (GeneratorHandle copy = nullptr; generator_ != nullptr) {
    shim.torch_new_generator_handle(generator_, &copy);
    stack[1] = std::bit_cast<Word>(new Word(std::bit_cast<Word>(copy)));
  }
  if (shim.torch_call_dispatcher("aten::random_", "", stack, kShimVersion) != 0) {
    fail(ErrorKind::Runtime, callee_.row.head.name, "(): PyTorch's generator gave no seed");
  }
  int64_t seed = 0;
  shim.aoti_torch_item_int64(handle_in<TensorHandle>(stack[0]), &seed);
  shim.aoti_torch_delete_tensor_object(handle_in<TensorHandle>(stack[0]));
  return seed;
}

}  // namespace opwright::library::libtorch
