#undef OPWRIGHT_UNCHECKED_INDICES  // as in a Debug build

#include "bodies.h"
#include "opwright/core/host_copy.h"

namespace kit::kernels {
namespace {

struct OnThreads {
  template <class Body>
  void operator()(int64_t count, const Body& body) const {
    parallel_for(0, count, 1, [&](int64_t first, int64_t last) {
      for (int64_t i = first; i < last; ++i) body(i);
    });
  }
};

}  // namespace

Tensor moved(const Tensor& there, const Tensor& x) { return to_device(x, there.device()); }

Tensor viewed(const Tensor& x, std::string_view how, std::span<const int64_t> numbers) {
  if (how == "view") return view(x, numbers);
  if (how == "reshape") return reshape(x, numbers);
  if (how == "narrow") return narrow(x, numbers[0], numbers[1], numbers[2]);
  if (how == "select") return select(x, numbers[0], numbers[1]);
  if (how == "transpose") return transpose(x, numbers[0], numbers[1]);
  if (how == "permute") return permute(x, numbers);
  if (how == "expand") return expand(x, numbers);
  if (how == "squeeze") return numbers.empty() ? squeeze(x) : squeeze(x, numbers[0]);
  if (how == "unsqueeze") return unsqueeze(x, numbers[0]);
  return view_dtype(x, kUInt8);
}

Tensor made(const Tensor& x, std::string_view how, ScalarType dtype, const Scalar& value) {
  if (how == "zeros") return zeros(x.sizes(), dtype);
  if (how == "full") return full(x.sizes(), value, dtype);
  if (how == "empty_like") return empty_like(x, dtype);
  if (how == "zeros_like") return zeros_like(x, dtype);
  return clone(cast(x, dtype));
}

Tensor laid_out(const Tensor& x, MemoryFormat format, bool always) {
  return always ? clone(x, format) : contiguous(x, format);
}

void fill_with(const Tensor& x, const Scalar& value) { fill(x, value); }
void copy_into(const Tensor& dst, const Tensor& src) { copy(dst, src); }
void write_to_input(const Tensor& x, std::string_view how) {
  how == "fill" ? fill(x, 0) : copy(x, x);
}
void plain_copy(const Tensor& dst, const Tensor& src) { copy_elements(dst, src); }

ScalarType accumulator(ScalarType dtype) {
  return switch_dtype<bool, uint8_t, int32_t, uint64_t, Float8_e5m2, BFloat16, float, double,
                      Complex<float>>(dtype, []<class T>() { return kScalarTypeOf<acc_t<T>>; });
}

double element(const Tensor& x, int64_t row, int64_t column) {
  return accessor<float, 2>(x)[row](column);
}

std::vector<int64_t> seeds(const std::optional<Tensor>& /*like*/, int64_t count,
                           std::optional<Generator> generator) {
  std::vector<int64_t> drawn(count);
  for (int64_t& each : drawn) each = static_cast<int64_t>(draw_seed(generator).bits);
  return drawn;
}

std::vector<int64_t> fixed_seeds(int64_t seed, int64_t count) {
  FixedSeeds source(seed);
  std::vector<int64_t> drawn(count);
  for (int64_t& each : drawn) each = kit::seeds(std::nullopt, 1, source)[0];
  return drawn;
}

Tensor weighted_rows_cpu(const Tensor& x, const std::optional<Tensor>& weight) {
  return weigh(OnThreads{}, x, weight);
}

void philox_cpu(const Tensor& out, int64_t seed, int64_t stream, int64_t block) {
  draw(OnThreads{}, out, seed, stream, block);
}

Tensor update_cpu(const Tensor& cells, const Tensor& index, const Tensor& values,
                  std::string_view how) {
  return apply(OnThreads{}, cells, index, values, how);
}

}  // namespace kit::kernels
