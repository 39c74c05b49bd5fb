// Walking several tensors of one shape together, a run of elements at a time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "opwright/core/tensor/tensor_base.h"

namespace opwright {

// The dimensions are put in the first operand's memory order, fastest first, and merged wherever
// every operand allows it. At least one remains. Strides here count bytes.
template <size_t N>
struct StridedLoop {
  using Pointers = std::array<char*, N>;
  using Steps = std::array<int64_t, N>;

  explicit StridedLoop(const std::array<const TensorBase*, N>& operands)
      : numel(operands[0]->numel()) {
    for (size_t k = 0; k < N; ++k) data[k] = static_cast<char*>(operands[k]->data_ptr());
    for (const int64_t d : fastest_first(*operands[0])) {
      Steps steps;
      for (size_t k = 0; k < N; ++k) {
        steps[k] = operands[k]->strides()[d] * operands[k]->element_size();
      }
      append(operands[0]->sizes()[d], steps);
    }
    if (sizes.empty()) append(1, Steps{});
  }

  // Calls `run(pointers, steps, count)` over the elements numbered `begin` to `end`.
  template <class Run>
  void for_each_run(int64_t begin, int64_t end, const Run& run) const {
    if (begin >= end) return;
    Steps steps;
    for (size_t k = 0; k < N; ++k) steps[k] = strides[k][0];
    Dims position(sizes.size());
    for (int64_t rest = begin, d = 0; rest > 0; rest /= sizes[d++]) position[d] = rest % sizes[d];
    while (true) {
      const int64_t room = sizes[0] - position[0];
      const int64_t count = room < end - begin ? room : end - begin;
      run(pointers_at(position), steps, count);
      begin += count;
      if (begin == end) return;
      position[0] = 0;
      for (size_t d = 1; ++position[d] == sizes[d]; ++d) position[d] = 0;
    }
  }

  int64_t numel;
  Pointers data;
  Dims sizes;
  std::array<Dims, N> strides;

 private:
  static Dims fastest_first(const TensorBase& tensor) {
    const auto pace = [&](int64_t d) { return std::abs(tensor.strides()[d]); };
    Dims order;
    for (int64_t d = tensor.dim(); d-- > 0;) {
      if (tensor.sizes()[d] == 1) continue;
      order.push_back(d);
      for (size_t i = order.size() - 1; i > 0 && pace(order[i]) < pace(order[i - 1]); --i) {
        std::swap(order[i], order[i - 1]);
      }
    }
    return order;
  }

  void append(int64_t size, const Steps& steps) {
    bool continues = !sizes.empty() && numel > 0;
    for (size_t k = 0; continues && k < N; ++k) {
      continues = steps[k] == strides[k].back() * sizes.back();
    }
    if (continues) {
      sizes.back() *= size;
      return;
    }
    sizes.push_back(size);
    for (size_t k = 0; k < N; ++k) strides[k].push_back(steps[k]);
  }

  Pointers pointers_at(const Dims& position) const {
    Pointers pointers = data;
    for (size_t k = 0; k < N; ++k) {
      for (size_t d = 0; d < sizes.size(); ++d) pointers[k] += position[d] * strides[k][d];
    }
    return pointers;
  }
};

}  // namespace opwright
