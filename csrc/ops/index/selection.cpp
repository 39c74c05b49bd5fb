#include "opwright/ops/index/selection.h"

#include <algorithm>

#include "ops/to.h"
#include "opwright/core/host_copy.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/toolkit/views.h"

namespace opwright {
namespace {

using Kind = Subscript::Kind;

// As in PyTorch, bytes are a mask and not positions.
bool is_mask(const TensorBase& index) { return index.dtype() == kBool || index.dtype() == kUInt8; }

int64_t dims_consumed(const Subscript& subscript) {
  if (subscript.kind == Kind::NewAxis || subscript.kind == Kind::Ellipsis) return 0;
  return subscript.kind == Kind::Tensor && is_mask(subscript.tensor) ? subscript.tensor.dim() : 1;
}

// How many dimensions `...` stands for.
int64_t dims_left_over(const TensorBase& tensor, std::span<const Subscript> subscripts) {
  int64_t consumed = 0;
  int64_t ellipses = 0;
  for (const Subscript& subscript : subscripts) {
    consumed += dims_consumed(subscript);
    ellipses += subscript.kind == Kind::Ellipsis ? 1 : 0;
  }
  if (ellipses > 1) fail(ErrorKind::Index, "a subscript can have only one '...'");
  if (consumed > tensor.dim()) {
    fail(ErrorKind::Index, "too many indices: ", consumed, " for a tensor of shape ",
         tensor.sizes());
  }
  return tensor.dim() - consumed;
}

int64_t clamp_bound(int64_t bound, int64_t size) {
  return std::clamp<int64_t>(bound < 0 ? bound + size : bound, 0, size);
}

Tensor signed_positions(const Tensor& index) {
  Tensor indices = index.to(kInt64);
  // One that has wrapped around would count from the end.
  const int64_t lowest = index.dtype() == kUInt64 ? positions::extremes(indices).lowest : 0;
  if (lowest < 0) {
    fail(ErrorKind::Index, "index ", static_cast<uint64_t>(lowest), " is out of range");
  }
  return indices;
}

// Reads subscripts from left to right, each taking the next dimensions of the tensor.
class Selector {
 public:
  explicit Selector(const TensorBase& tensor) : tensor_(tensor), offset_(tensor.storage_offset()) {}

  void apply(const Subscript& subscript, int64_t left_over) {
    switch (subscript.kind) {
      case Kind::Integer:
        return pick(subscript.integer);
      case Kind::Slice:
        return slice(subscript);
      case Kind::NewAxis:
        return new_axis();
      case Kind::Ellipsis:
        return keep(left_over);
      case Kind::Tensor:
        return apply_tensor(subscript.tensor);
    }
  }

  Selection finish() {
    keep(tensor_.dim() - dim_);
    if (sizes_.size() > kMaxDims) {
      fail(ErrorKind::Index, "the result would have more than ", kMaxDims, " dimensions");
    }
    // Indices that are broadcast to nothing pick nothing, whatever their values.
    if (checked_numel(selection_.index_shape) > 0) {
      for (const auto& [dim, indices] : unchecked_) {
        const auto [lowest, highest] = positions::extremes(indices);
        if (lowest > highest) continue;
        check_range(lowest, dim);
        check_range(highest, dim);
      }
    }
    selection_.view = make_view(tensor_, sizes_, strides_, offset_);
    return std::move(selection_);
  }

 private:
  void keep(int64_t count) {
    for (; count > 0; --count, ++dim_) append(tensor_.size(dim_), tensor_.stride(dim_));
  }

  void pick(int64_t index) {
    check_range(index, dim_);
    skip(index < 0 ? index + tensor_.size(dim_) : index);
    ++dim_;
  }

  void slice(const Subscript& slice) {
    OPWRIGHT_CHECK(slice.step > 0, "a slice's step must be positive, not ", slice.step);
    const int64_t size = tensor_.size(dim_);
    const int64_t start = clamp_bound(slice.start.value_or(0), size);
    const int64_t stop = clamp_bound(slice.stop.value_or(size), size);
    if (start < stop) skip(start);
    append(start < stop ? (stop - start - 1) / slice.step + 1 : 0, stride_over(slice.step));
    ++dim_;
  }

  void new_axis() { append(1, dim_ < tensor_.dim() ? stride_over(tensor_.size(dim_)) : 1); }

  void apply_tensor(const TensorBase& index) {
    // An empty list has no element to take a dtype from, and so arrives as floats.
    const bool has_positions = is_integer(index.dtype()) || index.numel() == 0;
    if (index.is_sparse() || !(has_positions || is_mask(index))) {
      fail(ErrorKind::Index, "an index must be a strided tensor of bools or integers, not a ",
           index.layout(), " one of ", index.dtype());
    }
    if (!index.is_cpu() && index.device() != tensor_.device()) {
      fail(ErrorKind::Runtime, "an index on ", index.device(), " cannot be used with a tensor on ",
           tensor_.device(), ": it must be there or on the CPU");
    }
    if (is_mask(index)) return apply_mask(index);
    const Tensor indices = signed_positions(index);
    if (indices.dim() == 0 && !indices.is_meta()) return pick(*to_host(indices).data<int64_t>());
    unchecked_.push_back({dim_, indices});
    add_index(sizes_.size(), indices);
    keep(1);
  }

  void apply_mask(const TensorBase& mask) {
    const IntSpan covered = tensor_.sizes().subspan(dim_, mask.dim());
    if (mask.sizes() != covered) {
      fail(ErrorKind::Index, "a mask of shape ", mask.sizes(), " does not match the sizes ",
           covered, " from dimension ", dim_);
    }
    // A lone bool masks a new dimension of size 1.
    const TensorBase flags = mask.dim() == 0 ? broadcast_view(mask, {1}) : mask;
    const TensorBase coordinates = positions::nonzero(flags, flags.dim());
    for (int64_t d = 0; d < flags.dim(); ++d) {
      add_index(sizes_.size() + d, toolkit::select(coordinates, 0, d));
    }
    mask.dim() == 0 ? new_axis() : keep(mask.dim());
  }

  void add_index(size_t view_dim, const Tensor& indices) {
    try {
      selection_.index_shape = broadcast_sizes(selection_.index_shape, indices.sizes());
    } catch (const Error& error) {
      fail(ErrorKind::Index, "indices of ", error.what());
    }
    selection_.indices.push_back({static_cast<int64_t>(view_dim), indices.to(tensor_.device())});
  }

  void check_range(int64_t index, int64_t dim) const {
    const int64_t size = tensor_.size(dim);
    if (index < -size || index >= size) {
      fail(ErrorKind::Index, "index ", index, " is out of range for dimension ", dim, " of size ",
           size);
    }
  }

  void append(int64_t size, int64_t stride) {
    sizes_.push_back(size);
    strides_.push_back(stride);
  }

  void skip(int64_t count) {
    if (tensor_.numel() > 0) offset_ += count * tensor_.stride(dim_);
  }

  // A stride too long to count in bytes is never stepped along, so any other will do.
  int64_t stride_over(int64_t count) const {
    const int64_t stride = tensor_.stride(dim_);
    int64_t bytes = 0;
    const bool overflow = __builtin_mul_overflow(stride * tensor_.element_size(), count, &bytes);
    return overflow || bytes == INT64_MIN ? stride : stride * count;
  }

  const TensorBase& tensor_;
  int64_t dim_ = 0;
  int64_t offset_;
  Dims sizes_;
  Dims strides_;
  std::vector<positions::Index> unchecked_;  // by the tensor's own dimensions
  Selection selection_;
};

}  // namespace

Selection select(const TensorBase& tensor, std::span<const Subscript> subscripts) {
  if (tensor.is_sparse()) {
    fail(ErrorKind::NotImplemented, "a sparse tensor cannot be indexed: use to_dense()");
  }
  const int64_t left_over = dims_left_over(tensor, subscripts);
  Selector selector(tensor);
  for (const Subscript& subscript : subscripts) selector.apply(subscript, left_over);
  return selector.finish();
}

}  // namespace opwright
