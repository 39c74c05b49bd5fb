// at::Tensor: the same handle as a package's `Tensor`, with ATen's members.
#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "opwright/core/tensor/tensor_base.h"
#include "opwright/toolkit/aten/accessors.h"
#include "opwright/toolkit/aten/array_ref.h"
#include "opwright/toolkit/aten/loans.h"
#include "opwright/toolkit/aten/options.h"

// The build writes these for the names that a project's sources use.
#if __has_include("opwright_stub_members.inc")
#define OPWRIGHT_HAS_STUBS
#include "opwright_stub_types.h"
#endif

namespace opwright::aten {

// What older kernels ask `x.type()` for.
struct DeprecatedTypeProperties {
  ScalarType scalarType() const { return type; }
  bool is_cuda() const { return device == kCUDA; }
  operator ScalarType() const { return type; }
  operator TensorOptions() const { return TensorOptions(type).device(device); }
  std::string toString() const { return str(DeviceTypeName(device), type, "Type"); }
  bool operator==(const DeprecatedTypeProperties&) const = default;
  friend std::ostream& operator<<(std::ostream& text, DeprecatedTypeProperties kind) {
    return text << kind.toString();
  }

  ScalarType type;
  DeviceType device;
};

class Tensor;
using TensorList = ArrayRef<Tensor>;

namespace internal {
bool fits_32_bits(const TensorBase& tensor);
}  // namespace internal

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): ATen's members have other types
class Tensor : public TensorBase {
 public:
  using Format = std::optional<MemoryFormat>;

  Tensor() = default;
  Tensor(TensorBase base) noexcept : TensorBase(std::move(base)) {}
  Tensor(const Tensor&) = default;
  Tensor(Tensor&&) = default;
  Tensor& operator=(const Tensor&) & = default;
  Tensor& operator=(Tensor&&) & = default;
  // Assigning to a temporary, as `x[0] = 1` does, writes its elements.
  Tensor& operator=(const Tensor& source) && { return copy_(source); }
  Tensor& operator=(const Scalar& value) && { return fill_(value); }

  // An undefined tensor has the shape [0], and no strides, device or data.
  int64_t dim() const { return std::ssize(sizes()); }
  int64_t ndimension() const { return dim(); }
  int64_t numel() const { return defined() ? base().numel() : 0; }
  IntArrayRef sizes() const {
    return defined() ? IntArrayRef(base().sizes()) : IntArrayRef(kUndefinedSize);
  }
  IntArrayRef strides() const { return base().strides(); }
  int64_t size(int64_t d) const { return defined() ? base().size(d) : sizes()[wrap_dim(d, 1)]; }
  int64_t stride(int64_t d) const { return base().stride(d); }
  int64_t storage_offset() const { return defined() ? base().storage_offset() : 0; }
  int64_t element_size() const { return base().element_size(); }
  size_t itemsize() const { return element_size(); }
  size_t nbytes() const { return base().nbytes(); }
  bool is_contiguous(MemoryFormat format = MemoryFormat::Contiguous) const {
    return defined() ? base().has_strides_of(format) : format == MemoryFormat::Contiguous;
  }
  bool is_non_overlapping_and_dense() const { return base().is_non_overlapping_and_dense(); }
  bool is_same(const TensorBase& other) const;
  bool is_same_size(const Tensor& other) const { return sizes() == other.sizes(); }
  MemoryFormat suggest_memory_format() const;

  ScalarType scalar_type() const {
    return defined() ? to_aten(base().dtype()) : ScalarType::Undefined;
  }
  TypeMeta dtype() const { return TypeMeta(scalar_type()); }
  bool is_floating_point() const { return isFloatingType(scalar_type()); }
  bool is_complex() const { return isComplexType(scalar_type()); }
  Device device() const { return base().device(); }
  DeviceIndex get_device() const { return device().index(); }
  bool is_cpu() const { return defined() && base().is_cpu(); }
  bool is_cuda() const { return defined() && base().is_cuda(); }
  bool is_meta() const { return defined() && base().is_meta(); }
  bool is_mps() const { return false; }
  bool is_xpu() const { return false; }
  bool is_sparse() const { return defined() && TensorBase::is_sparse(); }
  DeprecatedTypeProperties type() const {
    return {scalar_type(), defined() ? device().type() : kCPU};
  }
  std::string toString() const { return defined() ? type().toString() : "UndefinedType"; }
  TensorOptions options() const { return TensorOptions(scalar_type()).device(device()); }

  // Null where there are no elements, which kernels take as the mark of an absent argument.
  void* data_ptr() const {
    if (base().numel() == 0) return nullptr;
    TORCH_CHECK(memory().data != nullptr || is_meta(), "the tensor has no data: it may be fake");
    return TensorBase::data_ptr();
  }
  void* mutable_data_ptr() const { return data_ptr(); }
  const void* const_data_ptr() const { return data_ptr(); }
  template <class T>
  T* data_ptr() const {
    constexpr ScalarType kWanted = CppTypeToScalarType<std::remove_const_t<T>>::value;
    TORCH_CHECK(scalar_type() == kWanted, "the kernel reads ", kWanted, ", but the tensor holds ",
                scalar_type());
    return numel() > 0 || memory().nbytes > 0 ? TensorBase::data<T>() : nullptr;
  }
  template <class T>
  T* mutable_data_ptr() const {
    return data_ptr<T>();
  }
  template <class T>
  const T* const_data_ptr() const {
    return data_ptr<T>();
  }
  template <class T>
  T* data() const {
    return data_ptr<T>();
  }

  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits,
            class Index = int64_t>
  GenericPackedTensorAccessor<T, N, Traits, Index> generic_packed_accessor() const {
    TORCH_CHECK(dim() == N, "the kernel's accessor has rank ", N, ", but the tensor has shape ",
                sizes());
    TORCH_CHECK(sizeof(Index) == 8 || internal::fits_32_bits(*this),
                "the tensor is too large for a 32-bit accessor");
    return {data_ptr<T>(), sizes().data(), strides().data()};
  }
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits,
            class Index = int64_t>
  PackedTensorAccessor<T, N, Traits, Index> packed_accessor() const {
    return generic_packed_accessor<T, N, Traits, Index>();
  }
  template <class T, size_t N>
  TensorAccessor<T, N> accessor() const {
    return generic_packed_accessor<T, N>();
  }
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
  PackedTensorAccessor32<T, N, Traits> packed_accessor32() const {
    return generic_packed_accessor<T, N, Traits, int32_t>();
  }
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
  PackedTensorAccessor64<T, N, Traits> packed_accessor64() const {
    return generic_packed_accessor<T, N, Traits>();
  }

  Scalar item() const;
  template <class T>
  T item() const {
    return item().to<T>();
  }

  Tensor view(IntArrayRef shape) const;
  Tensor view_as(const Tensor& other) const { return view(other.sizes()); }
  Tensor expand(IntArrayRef size) const;
  Tensor expand_as(const Tensor& other) const { return expand(other.sizes()); }
  Tensor narrow(int64_t d, int64_t start, int64_t length) const;
  Tensor slice(int64_t d = 0, std::optional<int64_t> start = {}, std::optional<int64_t> end = {},
               int64_t step = 1) const;
  Tensor select(int64_t d, int64_t index) const;
  Tensor operator[](int64_t index) const { return select(0, index); }
  Tensor transpose(int64_t d0, int64_t d1) const;
  Tensor t() const;
  Tensor permute(IntArrayRef dims) const;
  Tensor squeeze() const;
  Tensor squeeze(int64_t d) const;
  Tensor unsqueeze(int64_t d) const;

  Tensor contiguous(MemoryFormat format = MemoryFormat::Contiguous) const;
  Tensor to(TensorOptions options = {}, bool non_blocking = false, bool copy = false,
            Format format = std::nullopt) const;
  Tensor to(ScalarType type, bool non_blocking = false, bool copy = false,
            Format format = std::nullopt) const {
    return to(TensorOptions(type), non_blocking, copy, format);
  }
  Tensor to(Device device, ScalarType type, bool non_blocking = false, bool copy = false,
            Format format = std::nullopt) const {
    return to(TensorOptions(type).device(device), non_blocking, copy, format);
  }
  Tensor to(Device device, TypeMeta type, bool non_blocking = false, bool copy = false) const {
    return to(device, type.toScalarType(), non_blocking, copy);
  }
  Tensor to(const Tensor& other, bool non_blocking = false, bool copy = false,
            Format format = std::nullopt) const {
    return to(other.options(), non_blocking, copy, format);
  }
  Tensor type_as(const Tensor& other) const { return to(other); }
  Tensor toType(ScalarType type) const { return to(type); }
  Tensor cpu() const { return to(kCPU); }
  Tensor cuda() const { return to(kCUDA); }
  Tensor& fill_(const Scalar& value) const;
  Tensor& copy_(const Tensor& source, bool non_blocking = false) const;

#ifdef OPWRIGHT_PORTED
  const Tensor& requires_grad_(bool wanted = true) const;
  const Tensor& set_requires_grad(bool wanted) const { return requires_grad_(wanted); }
  Tensor& detach_() const;
#else  // In a ported library these are stubs too.
  Tensor clone(Format format = std::nullopt) const;
  Tensor new_empty(IntArrayRef size, TensorOptions given = {}) const;
  Tensor new_full(IntArrayRef size, const Scalar& value, TensorOptions given = {}) const {
    return new_empty(size, given).fill_(value);
  }
  Tensor new_zeros(IntArrayRef size, TensorOptions given = {}) const {
    return new_empty(size, given).zero_();
  }
  Tensor new_ones(IntArrayRef size, TensorOptions given = {}) const {
    return new_full(size, 1, given);
  }
  Tensor& zero_() const { return fill_(0); }

  Tensor view(ScalarType type) const;
  Tensor reshape(IntArrayRef shape) const;
  Tensor reshape_as(const Tensor& other) const { return reshape(other.sizes()); }
  Tensor flatten(int64_t first = 0, int64_t last = -1) const;
  Tensor as_strided(IntArrayRef size, IntArrayRef stride, std::optional<int64_t> offset = {}) const;

  Tensor max() const;
  Tensor min() const;
  Tensor sum(IntArrayRef dims = {}, bool keepdim = false) const;
  Tensor& masked_fill_(const Tensor& mask, const Scalar& value) const;
  Tensor& add_(const Tensor& other) const;
  Tensor& add_(const Scalar& other) const;
  Tensor& sub_(const Tensor& other) const;
  Tensor& sub_(const Scalar& other) const;
  Tensor& mul_(const Tensor& other) const;
  Tensor& mul_(const Scalar& other) const;
  Tensor& div_(const Tensor& other, std::optional<std::string_view> rounding = {}) const;
  Tensor& div_(const Scalar& other, std::optional<std::string_view> rounding = {}) const;
  Tensor& true_divide_(const Tensor& other) const { return div_(other); }
  Tensor& true_divide_(const Scalar& other) const { return div_(other); }
#endif

#ifdef OPWRIGHT_HAS_STUBS
#include "opwright_stub_members.inc"
#endif

 private:
  static constexpr int64_t kUndefinedSize = 0;

  const TensorBase& base() const {
    TORCH_CHECK(defined(), "the tensor is undefined");
    internal::ensure_current(*this);
    return *this;
  }
  // The elements are what a mutating member changes; its handle is returned as ATen's is.
  Tensor& self() const { return const_cast<Tensor&>(*this); }
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

#ifndef OPWRIGHT_PORTED
#define OPWRIGHT_ATEN_COMPARISON(op)                    \
  Tensor operator op(const Tensor& a, const Tensor& b); \
  Tensor operator op(const Tensor& a, const Scalar& b);
OPWRIGHT_ATEN_COMPARISON(==)
OPWRIGHT_ATEN_COMPARISON(!=)
OPWRIGHT_ATEN_COMPARISON(<)
OPWRIGHT_ATEN_COMPARISON(<=)
OPWRIGHT_ATEN_COMPARISON(>)
OPWRIGHT_ATEN_COMPARISON(>=)
#undef OPWRIGHT_ATEN_COMPARISON
#endif

inline std::optional<Device> device_of(const Tensor& tensor) {
  return tensor.defined() ? std::optional(tensor.device()) : std::nullopt;
}

}  // namespace opwright::aten
