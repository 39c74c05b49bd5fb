// Kernels that report what they were given.
#include <chrono>
#include <thread>

#include "api/functions.h"
#include "opwright/core/tensor/factory.h"

// Outside the limited API, but every CPython exports it.
extern "C" int PyGILState_Check();  // NOLINT(readability-identifier-naming)

namespace callforms::kernels {

int64_t echo_int(int64_t value) { return value; }
double echo_float(double value) { return value; }
bool echo_bool(bool value) { return value; }
Complex<double> echo_complex(Complex<double> value) { return value; }
Scalar echo_scalar(const Scalar& value) { return value; }
std::string echo_str(std::string_view value) { return std::string(value); }
ScalarType echo_dtype(ScalarType value) { return value; }
std::optional<Device> echo_device(std::optional<Device> value) { return value; }
bool is_seeded(std::optional<Generator> generator) { return generator.has_value(); }

std::tuple<Layout, MemoryFormat> echo_formats(Layout layout, MemoryFormat format) {
  return {layout, format};
}

std::vector<int64_t> echo_sizes(std::span<const int64_t> sizes, int64_t scale) {
  std::vector<int64_t> scaled(sizes.begin(), sizes.end());
  for (int64_t& each : scaled) each *= scale;
  return scaled;
}

std::vector<int64_t> echo_pair(std::span<const int64_t> pair, bool negate) {
  return echo_sizes(pair, negate ? -1 : 1);
}

std::tuple<std::vector<std::vector<double>>, std::vector<std::string>, std::vector<bool>> echo_rows(
    std::span<const std::span<const double>> rows, std::span<const std::string_view> names,
    std::span<const bool> flags) {
  std::vector<std::vector<double>> copy;
  for (const auto& row : rows) copy.emplace_back(row.begin(), row.end());
  return {copy, {names.begin(), names.end()}, {flags.begin(), flags.end()}};
}

std::string echo_index(const Tensor& /*self*/, std::span<const Subscript> index) {
  using enum Subscript::Kind;
  const auto end = [](std::optional<int64_t> value) { return value ? concat(*value) : ""; };
  std::string text;
  for (const Subscript& each : index) {
    if (each.kind == Integer) text += concat(each.integer);
    if (each.kind == Slice) text += concat(end(each.start), ':', end(each.stop), ':', each.step);
    if (each.kind == NewAxis) text += "None";
    if (each.kind == Ellipsis) text += "...";
    if (each.kind == Tensor) text += concat(each.tensor.dtype(), each.tensor.sizes());
    text += ';';
  }
  return text;
}

std::string which(const Scalar& /*value*/) { return "scalar"; }
std::string which(double /*value*/) { return "real"; }
std::string which(std::span<const int64_t> /*value*/) { return "sizes"; }
std::string which(int64_t /*value*/) { return "integer"; }
std::string which(bool /*value*/) { return "flag"; }
std::string which(const Tensor& /*value*/) { return "tensor"; }
std::string which(Device /*value*/) { return "device"; }
std::string which(ScalarType /*value*/) { return "dtype"; }

std::tuple<int64_t, int64_t, int64_t> between(int64_t from, int64_t new_, int64_t step) {
  return {from, new_, step};
}

std::string label(int64_t count, std::string_view text, int64_t padding) {
  return concat(count, ' ', text, ' ', padding);
}

int64_t lambda(int64_t call) { return call; }
int64_t _hidden() { return 7; }
double halve(double value) { return value / 2; }

Tensor ramp(int64_t count) {
  const Tensor result = empty({count}, kFloat32);
  for (int64_t i = 0; i < count; ++i) result.data<float>()[i] = static_cast<float>(i);
  return result;
}

// A position past the end gives a new tensor.
Tensor choose(const std::optional<Tensor>& /*first*/, std::span<const Tensor> rest,
              int64_t position) {
  return position < std::ssize(rest) ? rest[position] : ramp(2);
}

Tensor pick(bool take_self, const Tensor& self, const Tensor& other) {
  return take_self ? self : other;
}

const Tensor& add_one_(const Tensor& self) {
  for (int64_t i = 0; i < self.numel(); ++i) self.data<float>()[i] += 1;
  return self;
}

Tensor as_data(const Tensor& data, std::optional<ScalarType> /*dtype*/) { return data; }
Tensor resolved(const Tensor& self) { return self; }
int64_t __add__(const Tensor& self, int64_t other) { return self.numel() + other; }

void tripled(const Tensor& x, const Tensor& result) {
  for (int64_t i = 0; i < x.numel(); ++i) result.data<float>()[i] = 3 * x.data<float>()[i];
}

void signs(const Tensor& x, const Tensor& same, const Tensor& negated) {
  for (int64_t i = 0; i < x.numel(); ++i) {
    same.data<float>()[i] = x.data<float>()[i];
    negated.data<float>()[i] = -x.data<float>()[i];
  }
}

bool never_holds_gil() { return PyGILState_Check() != 0; }
bool always_holds_gil(const Tensor& /*x*/) { return never_holds_gil(); }

bool holds_gil(const std::optional<Tensor>& /*x*/, int64_t allocate) {
  empty({allocate}, kUInt8);
  return never_holds_gil();
}

bool slow_holds_gil() {
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return never_holds_gil();
}

std::optional<Tensor> view_holds_gil(const Tensor& x, int64_t allocate) {
  return kernels::holds_gil(x, allocate) ? std::optional(x) : std::nullopt;
}

}  // namespace callforms::kernels
