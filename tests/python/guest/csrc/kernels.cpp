// Kernels that show what the runtime hands to them.
#include <new>
#include <stdexcept>

#include "api/functions.h"
#include "opwright/core/parallel.h"
#include "opwright/core/tensor/factory.h"

namespace guest::kernels {

int64_t address(const Tensor& x) { return reinterpret_cast<int64_t>(x.data_ptr()); }

void twice_cpu(const Tensor& x, const Tensor& result) {
  for (int64_t i = 0; i < x.numel(); ++i) {
    result.data<float>()[i] = 2 * x.data<float>()[i * x.stride(0)];
  }
}

const Tensor& increment_(const Tensor& x) {
  for (int64_t i = 0; i < x.numel(); ++i) x.data<float>()[i * x.stride(0)] += 1;
  return x;
}

Tensor alias(const Tensor& x) { return make_view(x, x.sizes(), x.strides(), x.storage_offset()); }

Tensor reversed(const Tensor& x) {
  const int64_t last = x.storage_offset() + (x.size(0) - 1) * x.stride(0);
  return make_view(x, x.sizes(), {-x.stride(0)}, last);
}

// Holds a tensor until the next call, or else until static objects are destroyed.
void keep(const std::optional<Tensor>& x) {
  static std::optional<Tensor> kept;
  kept = x;
}

void warn_from_threads(int64_t count) {
  parallel_for(0, count, 1, [](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i) warn("warned");
  });
}

void throw_exception(std::string_view name) {
  if (name == "invalid_argument") throw std::invalid_argument("thrown");
  if (name == "out_of_range") throw std::out_of_range("thrown");
  if (name == "overflow_error") throw std::overflow_error("thrown");
  if (name == "bad_alloc") throw std::bad_alloc();
  if (name == "not_utf8") throw std::runtime_error("thrown \xff %d");
  throw name.size();
}

}  // namespace guest::kernels
