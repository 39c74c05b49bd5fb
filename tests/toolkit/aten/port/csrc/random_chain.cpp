// A seeded chain of ATen calls, each made on the result of the last. It is built with probe.cpp.
#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <utility>
#include <vector>

#include "report.h"

namespace {

constexpr at::ScalarType kDtypes[] = {at::kBool, at::kByte,     at::kChar, at::kShort, at::kInt,
                                      at::kLong, at::kBFloat16, at::kHalf, at::kFloat, at::kDouble};
constexpr at::MemoryFormat kFormats[] = {at::MemoryFormat::Contiguous, at::MemoryFormat::Preserve,
                                         at::MemoryFormat::ChannelsLast,
                                         at::MemoryFormat::ChannelsLast3d};
const at::Scalar kNumbers[] = {true,  0,   1,    -2,  3,   200,  -300,
                               65536, 0.1, -0.5, 2.0, 7e4, -1e9, 1e300};

// Such values have a defined cast to every dtype, and the same sum in any order.
bool is_small_and_exact(const at::Tensor& tensor) {
  const at::Tensor values = tensor.to(at::kDouble).contiguous();
  const double* first = values.data_ptr<double>();
  return std::all_of(first, first + values.numel(), [](double value) {
    return value >= 0 && value < 16 && std::floor(value * 4) == value * 4;
  });
}

bool has_defined_cast(const at::Tensor& tensor, at::ScalarType to) {
  return !tensor.is_floating_point() || !at::isIntegralType(to, false) ||
         is_small_and_exact(tensor);
}

class Chain {
 public:
  Chain(at::Tensor first, at::Tensor other, int64_t seed)
      : x(std::move(first)), y(std::move(other)), random_(seed) {}

  void step(Report& report);

 private:
  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random_() % (high - low + 1));
  }
  template <class T, size_t N>
  T one_of(const T (&choices)[N]) {
    return choices[random_() % N];
  }
  int64_t any_dim() { return between(-x.dim() - 1, x.dim()); }

  std::vector<int64_t> shuffled(std::vector<int64_t> values) {
    for (int64_t i = 1; i < std::ssize(values); ++i) std::swap(values[i], values[between(0, i)]);
    return values;
  }

  // The caller's tensors are never written.
  at::Tensor target() const { return is_ours_ ? x : x.clone(); }

  at::Tensor x, y;
  std::mt19937 random_;
  bool is_ours_ = false;
};

void Chain::step(Report& report) {
  const int64_t d = any_dim(), e = any_dim(), i = between(-3, 3), n = between(0, 3);
  const at::ScalarType type = one_of(kDtypes);
  const at::MemoryFormat format = one_of(kFormats);
  const at::Scalar number = one_of(kNumbers);
  const char* rounding = between(0, 1) == 0 ? "floor" : "trunc";
  std::vector<int64_t> order, grown(between(0, 1), n);
  for (int64_t k = 0; k < x.dim(); ++k) {
    order.push_back(k);
    grown.push_back(x.size(k) == 1 ? between(1, 2) : x.size(k));
  }
  order = shuffled(order);
  const std::vector<int64_t> shape = shuffled(x.sizes().vec());
  const std::string given = c10::str(" with d=", d, " e=", e, " i=", i, " n=", n, " type=", type,
                                     " number=", number.toDouble(), " rounding=", rounding);

  std::vector<std::pair<const char*, std::function<at::Tensor()>>> calls;
#define MAY(...) calls.emplace_back(#__VA_ARGS__, [&]() -> at::Tensor { return __VA_ARGS__; })
  // clang-format off
  MAY(x.select(d, i)); MAY(x[i]); MAY(x.narrow(d, i, n)); MAY(x.slice(d, i, {}, n));
  MAY(x.slice(d, {}, i)); MAY(x.transpose(d, e)); MAY(x.t()); MAY(x.permute(order));
  MAY(x.squeeze()); MAY(x.squeeze(d)); MAY(x.unsqueeze(d)); MAY(x.expand(grown));
  MAY(x.view(shape)); MAY(x.reshape(shape)); MAY(x.reshape({n, -1})); MAY(x.flatten(d, e));
  MAY(x.contiguous(format)); MAY(x.to(x.options(), false, false, format));
  MAY(at::full_like(x, number, type, format)); MAY(x.new_full(grown, number));
  MAY(at::full(grown, number));
  MAY(x.clone(format)); MAY((is_ours_ = true, x.clone()));
  MAY(x.max()); MAY(x.min());
  MAY(x == number); MAY(x < number); MAY(x != y); MAY(x >= y); MAY(y > x);
  MAY(target().fill_(number)); MAY(target().zero_()); MAY(target().masked_fill_(y > 1, number));
  MAY(target().add_(number)); MAY(target().sub_(number)); MAY(target().mul_(number));
  MAY(target().div_(number)); MAY(target().div_(number, rounding));
  MAY(target().add_(y)); MAY(target().sub_(y)); MAY(target().mul_(y)); MAY(target().div_(y));
  MAY(target().div_(y, rounding));
  if (!is_ours_ && x.numel() > 0) MAY(x.as_strided({n, 2}, {2, 1}, i));
  if (has_defined_cast(x, type)) MAY(x.to(type));
  if (has_defined_cast(y, x.scalar_type())) MAY(target().copy_(y));
  if (is_small_and_exact(x)) { MAY(x.sum()); MAY(x.sum(d, n > 1)); }
  // clang-format on
#undef MAY
  const auto& [source, call] = calls[random_() % calls.size()];
  report.add((source + given).c_str(), [this, &make = call] {
    const at::Tensor before = std::exchange(x, make());
    return Whole{x, x.is_same(before)};
  });
}

}  // namespace

std::string random_chain(const at::Tensor& x, const at::Tensor& y, int64_t seed, int64_t steps) {
  Report report;
  report.add("x", [&] { return Whole{x, x.is_same(y)}; });
  report.add("y", [&] { return y; });
  Chain chain(x, y, seed);
  for (int64_t i = 0; i < steps; ++i) chain.step(report);
  return report.text();
}
