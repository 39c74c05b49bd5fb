// The greatest element of each group along one axis, and its gradient. Every tensor is contiguous,
// and is taken as (outer, length, inner).
#pragma once

#include "runners.h"

namespace layers::kernels {

struct Groups {
  // The position along the axis of the source's element number `i`.
  OPWRIGHT_HOST_DEVICE int64_t position(int64_t i) const { return i / inner % length; }

  // The number of the result's element that it goes to, or -1 if there is none.
  OPWRIGHT_HOST_DEVICE int64_t target(int64_t i) const {
    if (index[i] < 0 || index[i] >= size) return -1;
    return (i / inner / length * size + index[i]) * inner + i % inner;
  }

  // The number of the source's element at `position`, in line with the result's number `i`.
  OPWRIGHT_HOST_DEVICE int64_t source(int64_t i, int64_t position) const {
    return (i / inner / size * length + position) * inner + i % inner;
  }

  const int64_t* index;
  int64_t length, size, inner;
};

// The greatest value is found first and then its first position, so the order in which threads
// arrive changes nothing.
template <class T, class Run>
void find_maxima(Run run, const Tensor& src, Groups groups, const Tensor& values,
                 const Tensor& arg) {
  const T* in = src.data<T>();
  T* greatest = values.data<T>();
  int64_t* first = arg.data<int64_t>();
  fill(values, -INFINITY);
  fill(arg, groups.length);
  run.each(src.numel(), 2, [=] OPWRIGHT_HOST_DEVICE(int64_t i) {
    if (const int64_t to = groups.target(i); to >= 0) atomic_max(greatest + to, in[i]);
  });
  run.each(src.numel(), 2, [=] OPWRIGHT_HOST_DEVICE(int64_t i) {
    const int64_t to = groups.target(i);
    if (to >= 0 && (in[i] == greatest[to] || in[i] != in[i]))
      atomic_min(first + to, groups.position(i));
  });
  run.each(values.numel(), 2, [=] OPWRIGHT_HOST_DEVICE(int64_t i) {
    greatest[i] = first[i] < groups.length ? in[groups.source(i, first[i])] : T(0);
  });
}

template <class T, class Run>
void maxima_backward(Run run, const Tensor& grad, Groups groups, const Tensor& arg,
                     const Tensor& result) {
  const T* given = grad.data<T>();
  const int64_t* first = arg.data<int64_t>();
  T* out = result.data<T>();
  run.each(result.numel(), 2, [=] OPWRIGHT_HOST_DEVICE(int64_t i) {
    const int64_t to = groups.target(i);
    out[i] = to >= 0 && first[to] == groups.position(i) ? given[to] : T(0);
  });
}

}  // namespace layers::kernels
