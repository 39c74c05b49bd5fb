// The greatest element of each group along one axis, and its gradient, on the CPU.
#include "ops/scatter_max.h"

#include <cmath>

#include "groups.h"
#include "ops/scatter_max_backward.h"

namespace layers::kernels {
namespace {

int64_t checked_target(const Groups& groups, int64_t i) {
  const int64_t group = groups.index[i];
  OPWRIGHT_CHECK(group >= 0 && group < groups.size, "index ", group, " is outside a size of ",
                 groups.size);
  return groups.target(i);
}

}  // namespace

template <class T>
void scatter_max_cpu(const Tensor& src, const Tensor& index, int64_t /*dim*/, int64_t size,
                     const Tensor& values, const Tensor& arg, int64_t length, int64_t inner) {
  const Groups groups{index.data<int64_t>(), length, size, inner};
  const T* in = src.data<T>();
  T* greatest = values.data<T>();
  int64_t* first = arg.data<int64_t>();
  fill(values, 0);
  fill(arg, length);
  for (int64_t i = 0; i < src.numel(); ++i) {
    const int64_t to = checked_target(groups, i);
    const bool is_first_nan = std::isnan(in[i]) && !std::isnan(greatest[to]);
    if (first[to] == length || in[i] > greatest[to] || is_first_nan) {
      greatest[to] = in[i];
      first[to] = groups.position(i);
    }
  }
}

template <class T>
void scatter_max_backward_cpu(const Tensor& grad, const Tensor& index, const Tensor& arg,
                              int64_t /*dim*/, const Tensor& result, int64_t length, int64_t size,
                              int64_t inner) {
  const Groups groups{index.data<int64_t>(), length, size, inner};
  const T* given = grad.data<T>();
  const int64_t* first = arg.data<int64_t>();
  T* out = result.data<T>();
  for (int64_t i = 0; i < result.numel(); ++i) {
    const int64_t to = checked_target(groups, i);
    out[i] = first[to] == groups.position(i) ? given[to] : 0;
  }
}

}  // namespace layers::kernels
