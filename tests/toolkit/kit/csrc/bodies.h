// Kernels for either device. `each(count, body)` calls `body(i)` on many threads.
#pragma once

#include "api/functions.h"
#include "opwright/toolkit/atomics.h"

namespace kit::kernels {

template <class T>
struct WeightedRow {
  OPWRIGHT_HOST_DEVICE void operator()(int64_t i) const {
    const int64_t a = i / x.size(1);
    const int64_t b = i % x.size(1);
    for (int64_t k = 0; k < x.size(-1); ++k) {
      sums(a, b) += x[a][b][k] * (weight.data() != nullptr ? weight(k) : T(1));
    }
  }

  Accessor<const T, 3> x;
  Accessor<const T, 1> weight;
  Accessor<acc_t<T>, 2> sums;
};

template <class Each>
Tensor weigh(Each each, const Tensor& x, const std::optional<Tensor>& weight) {
  return switch_dtype<Half, double, int8_t>(x.dtype(), [&]<class T>() {
    const auto rows = accessor<const T, 3>(x);
    Tensor sums = zeros({rows.size(0), rows.size(1)}, kScalarTypeOf<acc_t<T>>);
    each(sums.numel(),
         WeightedRow<T>{rows, accessor<const T, 1>(weight), accessor<acc_t<T>, 2>(sums)});
    return sums;
  });
}

template <class T>
struct RandomRow {
  OPWRIGHT_HOST_DEVICE void operator()(int64_t i) const {
    Philox numbers(seed, stream + i, block);
    for (int64_t k = 0; k < out.size(1); ++k) {
      if constexpr (std::is_integral_v<T>) {
        out(i, k) = numbers.bits();
      } else {
        out(i, k) = numbers.uniform<T>();
      }
    }
  }

  Accessor<T, 2> out;
  Seed seed;
  uint64_t stream, block;
};

template <class Each>
void draw(Each each, const Tensor& out, uint64_t seed, uint64_t stream, uint64_t block) {
  switch_dtype<uint32_t, float, double>(out.dtype(), [&]<class T>() {
    each(out.size(0), RandomRow<T>{accessor<T, 2>(out), {seed}, stream, block});
  });
}

template <class T>
struct Update {
  OPWRIGHT_HOST_DEVICE void operator()(int64_t i) const {
    T* cell = cells + index[i];
    if (adds) {
      previous[i] = atomic_add(cell, values[i]);
    } else if constexpr (!is_complex_v<T>) {
      previous[i] = lowers ? atomic_min(cell, values[i]) : atomic_max(cell, values[i]);
    }
  }

  T* cells;
  const int64_t* index;
  const T* values;
  T* previous;
  bool adds, lowers;
};

template <class Each>
Tensor apply(Each each, const Tensor& cells, const Tensor& index, const Tensor& values,
             std::string_view how) {
  Tensor previous = empty_like(values);
  switch_dtype<bool, uint8_t, uint16_t, uint32_t, uint64_t, int8_t, int16_t, int32_t, int64_t,
               Float8_e4m3fn, Float8_e5m2, Half, BFloat16, float, double, Complex<float>,
               Complex<double>>(cells.dtype(), [&]<class T>() {
    each(index.numel(), Update<T>{cells.data<T>(), index.data<int64_t>(), values.data<T>(),
                                  previous.data<T>(), how == "add", how == "min"});
  });
  return previous;
}

}  // namespace kit::kernels
