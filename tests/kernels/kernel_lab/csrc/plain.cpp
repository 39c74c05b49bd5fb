// Kernels that have their schema's own signature.
#include "api/functions.h"

namespace kernel_lab::kernels {

int64_t count_cpu(const Tensor& self, std::optional<int64_t> times) {
  return self.numel() * times.value_or(1);
}

std::string served_by_cpu(const Tensor& /*self*/, std::span<const Tensor> /*others*/) {
  return "CPU";
}

std::string detail::served_by_any(const Tensor& /*self*/, std::span<const Tensor> /*others*/) {
  return "composite";
}

std::string made_by_dense(std::optional<ScalarType> /*dtype*/, std::optional<Layout> /*layout*/,
                          std::optional<Device> /*device*/) {
  return "dense";
}

std::string made_by_sparse(std::optional<ScalarType> /*dtype*/, std::optional<Layout> /*layout*/,
                           std::optional<Device> /*device*/) {
  return "sparse";
}

void last_again(const Tensor& x, const Tensor& result) {
  OPWRIGHT_CHECK(x.is_contiguous(MemoryFormat::ChannelsLast));
  OPWRIGHT_CHECK(result.is_contiguous(MemoryFormat::ChannelsLast));
}

void together(const Tensor& /*a*/, const std::optional<Tensor>& /*b*/,
              std::span<const Tensor> /*rest*/) {}

double first_float(const Tensor& x) { return *x.data<const float>(); }

Tensor scratch_like(const Tensor& x) { return empty(x.sizes(), x.dtype()); }

std::string describe(int64_t integer, double real, std::string_view text,
                     std::span<const int64_t> sizes, std::span<const bool> flags,
                     const Scalar& scalar, ScalarType dtype, std::optional<Device> device) {
  return concat(integer, "|", real, "|", text, "|", IntSpan(sizes), "|", flags[0], "|", scalar, "|",
                dtype, "|", device.value_or(kCPU));
}

int64_t delete_(const Tensor& /*self*/, int64_t first, int64_t second) { return first - second; }

std::tuple<int64_t, int64_t, std::string> from_cpp(const Tensor& x) {
  return {x.count() + kernel_lab::count(x, 10), x.delete_(5, 3), kernel_lab::describe()};
}

}  // namespace kernel_lab::kernels
