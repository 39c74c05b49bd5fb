// `x.index({Slice(), None, ids})`, which is Python's `x[:, None, ids]`.
#pragma once

#include "opwright/porting/stubs/stub.h"

namespace opwright::aten {
namespace indexing {

inline constexpr std::nullopt_t None = std::nullopt;
inline constexpr struct EllipsisIndexType {
} Ellipsis;

struct Slice {
  Slice(std::optional<int64_t> start = {}, std::optional<int64_t> stop = {},
        std::optional<int64_t> step = {})
      : start(start), stop(stop), step(step) {}

  std::optional<int64_t> start, stop, step;
};

class TensorIndex : public internal::Value {
 public:
  TensorIndex(std::nullopt_t) {}
  TensorIndex(std::integral auto position) : Value(position) {}
  TensorIndex(const Tensor& tensor) : Value(tensor) {}
  TensorIndex(const Slice& slice) : Value(Kind::Slice, {slice.start, slice.stop, slice.step}) {}
  TensorIndex(EllipsisIndexType) : Value(Kind::Ellipsis, {}) {}
  TensorIndex(const char* dots) : TensorIndex(Ellipsis) {
    TORCH_CHECK_VALUE(std::string_view(dots) == "...", "'", dots, "' is not an index");
  }
};

}  // namespace indexing

namespace internal {

inline Value subscript(ArrayRef<indexing::TensorIndex> indices) {
  return {Value::Kind::Tuple, std::vector<Value>(indices.begin(), indices.end())};
}

inline Tensor& assign(const Tensor& tensor, const Value& subscript, const Value& values) {
  static Stub stub("torch:Tensor.__setitem__");
  stub({{tensor, Effect::Writes}, subscript, values});
  return const_cast<Tensor&>(tensor);
}

}  // namespace internal

inline Tensor Tensor::operator[](const Tensor& position) const {
  TORCH_CHECK_INDEX(position.dim() == 0 && isIntegralType(position.scalar_type(), false),
                    "a tensor in [] must be one integer with no dimensions");
  return select(0, position.item<int64_t>());
}

inline Tensor Tensor::index(ArrayRef<indexing::TensorIndex> indices) const {
  static internal::Stub stub("torch:Tensor.__getitem__");
  return stub({{*this, internal::Effect::Views}, internal::subscript(indices)}).as<Tensor>();
}

inline Tensor Tensor::index(std::initializer_list<indexing::TensorIndex> indices) const {
  return index(ArrayRef<indexing::TensorIndex>(indices));
}

inline Tensor& Tensor::index_put_(ArrayRef<indexing::TensorIndex> indices,
                                  const Tensor& values) const {
  return internal::assign(*this, internal::subscript(indices), values);
}

inline Tensor& Tensor::index_put_(ArrayRef<indexing::TensorIndex> indices,
                                  const Scalar& value) const {
  return internal::assign(*this, internal::subscript(indices), value);
}

}  // namespace opwright::aten
