#include <stdexcept>

#include "api/functions.h"
#include "api/tensor.h"
#include "ops/gain.h"
#include "opwright/core/host_copy.h"
#include "opwright/core/isa.h"
#include "opwright/core/numeric/convert.h"
#include "opwright/core/numeric/small_floats.h"
#include "opwright/core/parallel.h"

namespace client {
OPWRIGHT_DECLARE_PER_ISA(void narrow_row(opwright::Half* to, const float* from, int64_t count))
}

namespace client::kernels {

// Helpers of the author's own may have any name that the release left free.
namespace math {
constexpr int kOne = 1;
}
template <class T>
using acc_t = double;

Tensor make::ramp(int64_t n, std::optional<Device> /*device*/) {
  const Tensor result = empty({n}, kFloat32);
  for (int64_t i = 0; i < n; ++i) result.data<float>()[i] = static_cast<float>(STEP * i);
  return result;
}

double total(const Tensor& self, const Scalar& start, bool /*non_blocking*/) {
  acc_t<float> sum = start.to<double>();
  for (int64_t i = 0; i < self.numel(); i += math::kOne)
    sum += self.data<float>()[i * self.stride(0)];
  return sum;
}

std::tuple<std::vector<int64_t>, std::string, Complex<double>, std::optional<double>, ScalarType,
           Layout, MemoryFormat, Device, Scalar>
echo(std::span<const int64_t> pair, std::string_view text, Complex<double> z,
     std::optional<double> maybe, ScalarType dtype, Layout layout, MemoryFormat format,
     Device device, int64_t n, std::optional<Generator> generator) {
  OPWRIGHT_CHECK(!generator, "a generator was given");
  return {
      {pair.begin(), pair.end()}, std::string(text), z, maybe, dtype, layout, format, device, n};
}

int64_t count(const Tensor& x) { return x.numel(); }

int64_t count(std::span<const Tensor> xs, const std::optional<Tensor>& more) {
  return static_cast<int64_t>(xs.size()) + (more ? more->dim() : 0);
}

Tensor reversed_cpu(const Tensor& self) {
  const Tensor result = opwright::scratch::empty(self.sizes(), self.dtype());
  const int64_t n = self.size(0);
  for (int64_t i = 0; i < n; ++i) result.data<uint32_t>()[i] = self.data<uint32_t>()[n - 1 - i];
  return result;
}

Tensor contiguous(const Tensor& self) { return self; }

ResultSpec shift_shape(const Tensor& self, double /*by*/) { return {self.sizes(), self.dtype()}; }

void shift_out_cpu(const Tensor& self, double by, const Tensor& out) {
  for (int64_t i = 0; i < self.numel(); ++i) {
    out.data<float>()[i * out.stride(0)] =
        convert<float>(self.data<float>()[i * self.stride(0)] + by);
  }
}

void complain(int64_t how) {
  OPWRIGHT_CHECK(how != 0, "how is ", how);
  if (how == 1) fail(ErrorKind::Type, "how is ", 1.5);
  if (how == 2) throw std::out_of_range("too far");
  if (how == 3) throw std::bad_alloc();
  opwright::warn("take care");
}

template <class T>
void gain_cpu(const Tensor& x, double by, const Tensor& result) {
  parallel_for(0, x.numel(), 2, [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i) result.data<T>()[i] = x.data<T>()[i] * std::fabs(by);
  });
}

template <class T>
T leaky(T x, T slope) {
  return x < 0 ? x * slope : x;
}

template <class T, class C>
void halves_cpu(const Tensor& x, const std::optional<Tensor>& /*mask*/, std::string_view /*mode*/,
                const Tensor& result) {
  const int64_t d = result.size(1);
  for (int64_t row = 0; row < result.size(0); ++row) {
    if constexpr (std::is_same_v<C, Half>) {
      OPWRIGHT_FOR_ACTIVE_ISA(narrow_row)(result.data<C>() + row * d, x.data<T>() + row * 2 * d, d);
    }
  }
}

void blank(std::span<const int64_t> /*sizes*/, std::optional<ScalarType> /*dtype*/,
           std::optional<Device> /*device*/, const Tensor& /*result*/) {}

Tensor positives_cpu(const Tensor& x) {
  std::vector<float> kept;
  for (int64_t i = 0; i < x.numel(); ++i) {
    if (const float value = x.data<float>()[i * x.stride(0)]; value > 0) kept.push_back(value);
  }
  const Tensor result = empty({static_cast<int64_t>(kept.size())}, kFloat32);
  for (size_t i = 0; i < kept.size(); ++i) result.data<float>()[i] = kept[i];
  return result;
}

}  // namespace client::kernels
