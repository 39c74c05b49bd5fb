// The toolkit's views as members, and those that are made of them.
#include "opwright/toolkit/views.h"

#include <algorithm>

#include "opwright/core/tensor/factory.h"
#include "opwright/toolkit/aten/tensor.h"

namespace opwright::aten {

Tensor Tensor::view(IntArrayRef shape) const {
  return internal::as_aten([&] { return toolkit::view(base(), shape); });
}

Tensor Tensor::view(ScalarType type) const {
  return internal::as_aten([&] { return toolkit::view_dtype(base(), from_aten(type)); });
}

Tensor Tensor::reshape(IntArrayRef shape) const {
  return internal::as_aten([&] { return toolkit::reshape(base(), shape); });
}

Tensor Tensor::expand(IntArrayRef size) const {
  return internal::as_aten([&] { return toolkit::expand(base(), size); });
}

Tensor Tensor::permute(IntArrayRef dims) const {
  return internal::as_aten([&] { return toolkit::permute(base(), dims); });
}

Tensor Tensor::select(int64_t d, int64_t index) const { return toolkit::select(base(), d, index); }

Tensor Tensor::transpose(int64_t d0, int64_t d1) const {
  return toolkit::transpose(base(), d0, d1);
}

Tensor Tensor::squeeze() const { return toolkit::squeeze(base()); }

Tensor Tensor::squeeze(int64_t d) const { return toolkit::squeeze(base(), d); }

Tensor Tensor::unsqueeze(int64_t d) const { return toolkit::unsqueeze(base(), d); }

Tensor Tensor::t() const {
  TORCH_CHECK(dim() <= 2, "t() takes at most 2 dimensions, not shape ", sizes());
  return transpose(0, -1);
}

// Only a faulty start is an IndexError in ATen.
Tensor Tensor::narrow(int64_t d, int64_t start, int64_t length) const {
  TORCH_CHECK(dim() > 0 && length >= 0, "cannot take ", length, " elements of shape ", sizes());
  TORCH_CHECK_INDEX(start >= -size(d) && start <= size(d), "position ", start,
                    " is outside dimension ", d, " of shape ", sizes());
  const int64_t room = start < 0 ? -start : size(d) - start;
  TORCH_CHECK(length <= room, length, " elements from ", start, " do not fit dimension ", d,
              " of shape ", sizes());
  return toolkit::narrow(base(), d, start, length);
}

Tensor Tensor::slice(int64_t d, std::optional<int64_t> start, std::optional<int64_t> end,
                     int64_t step) const {
  TORCH_CHECK(step > 0, "a slice's step must be positive, not ", step);
  const int64_t length = size(d);
  const auto clamped = [length](int64_t at) {
    return std::clamp<int64_t>(at < 0 ? at + length : at, 0, length);
  };
  const int64_t first = clamped(start.value_or(0));
  const Tensor range =
      narrow(d, first, std::max<int64_t>(clamped(end.value_or(length)) - first, 0));
  Dims shape(range.sizes());
  Dims steps(range.strides());
  const int64_t axis = wrap_dim(d, dim());
  if (shape[axis] > 0) shape[axis] = (shape[axis] - 1) / step + 1;
  if (shape[axis] > 1) steps[axis] *= step;
  return make_view(range, shape, steps, range.storage_offset());
}

Tensor Tensor::flatten(int64_t first, int64_t last) const {
  first = wrap_dim(first, dim());
  last = wrap_dim(last, dim());
  TORCH_CHECK(first <= last, "flatten() cannot start at dimension ", first, " and end at ", last);
  if (dim() == 0) return view({1});
  Dims shape(sizes().first(first + 1));
  for (int64_t d = first + 1; d <= last; ++d) shape.back() *= size(d);
  for (int64_t d = last + 1; d < dim(); ++d) shape.push_back(size(d));
  return reshape(IntSpan(shape));
}

Tensor Tensor::as_strided(IntArrayRef size, IntArrayRef stride,
                          std::optional<int64_t> offset) const {
  TORCH_CHECK(std::ranges::all_of(stride, [](int64_t step) { return step >= 0; }),
              "negative stride in ", stride);
  return internal::as_aten(
      [&] { return make_view(base(), size, stride, offset.value_or(base().storage_offset())); });
}

}  // namespace opwright::aten
