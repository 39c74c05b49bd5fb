// The loops behind the arithmetic members, for the CPU and CUDA. They know only float, double and
// int64, which keeps the build short; other dtypes are cast to those and back.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "opwright/core/loops/strided_loop.h"
#include "opwright/core/numeric/convert.h"
#include "opwright/toolkit/combine.h"
#include "opwright/toolkit/dtypes.h"

namespace opwright::aten::internal {

enum class Op { Add, Subtract, Multiply, Divide, Truncate, Floor, Equal, Unequal, Less, AtMost };
enum class Reduction { Sum, Min, Max };

// A reduction takes this many elements at a time, and then the results of that.
inline constexpr int64_t kChunk = 2048;

template <Op op, class T>
OPWRIGHT_HOST_DEVICE T quotient(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    if (b == 0 || b == -1) return b == 0 ? 0 : static_cast<T>(0 - static_cast<uint64_t>(a));
    return a / b - (op == Op::Floor && a % b != 0 && (a < 0) != (b < 0));
  } else if (op == Op::Divide || b == 0) {
    return a / b;
  } else if (op == Op::Truncate) {
    return std::trunc(a / b);
  } else {
    // The rounded quotient may be the next integer up, and the remainder tells.
    const T left = std::fmod(a, b);
    const T whole = std::round((a - left) / b) - (left != 0 && (left < 0) != (b < 0));
    return whole == 0 ? std::copysign(T{0}, a / b) : whole;
  }
}

// The operands are the result and two inputs.
template <Op op, class T>
struct Binary {
  using Result = std::conditional_t<(op >= Op::Equal), bool, T>;
  static constexpr int64_t kSizes[] = {sizeof(Result), sizeof(T), sizeof(T)};

  OPWRIGHT_HOST_DEVICE void operator()(char* to, const char* left, const char* right) const {
    // Integers wrap.
    using Number = std::conditional_t < std::is_integral_v<T>&& op<Op::Divide, uint64_t, T>;
    const auto a = load<Number>(left);
    const auto b = load<Number>(right);
    Result& result = *reinterpret_cast<Result*>(to);
    if constexpr (op == Op::Add) result = a + b;
    if constexpr (op == Op::Subtract) result = a - b;
    if constexpr (op == Op::Multiply) result = a * b;
    if constexpr (op >= Op::Divide && op <= Op::Floor) result = quotient<op>(a, b);
    if constexpr (op == Op::Equal) result = a == b;
    if constexpr (op == Op::Unequal) result = a != b;
    if constexpr (op == Op::Less) result = a < b;
    if constexpr (op == Op::AtMost) result = a <= b;
  }
};

// The operands are the target, the mask and the value.
struct MaskedCopy {
  static constexpr int64_t kSizes[] = {0, 1, 0};

  OPWRIGHT_HOST_DEVICE void operator()(char* to, const char* mask, const char* value) const {
    if (*mask == 0) return;
    for (int64_t i = 0; i < size; ++i) to[i] = value[i];
  }

  int64_t size;
};

// Each of `rows` runs of `length` elements becomes one element for each of its chunks.
struct Chunks {
  const void* from;
  void* to;
  int64_t rows, length, per_row;
};

struct Loops {
  void (*binary)(Op op, opwright::ScalarType type, const StridedLoop<3>& loop);
  void (*masked_copy)(int64_t size, const StridedLoop<3>& loop);
  void (*reduce)(Reduction reduction, opwright::ScalarType type, Chunks chunks);
};

// `Run` has `each(loop, function)` and `reduce<T>(chunks, combine)`, for the current device.
template <class Run>
constexpr Loops loops_of() {
  const auto binary = [](Op op, opwright::ScalarType type, const StridedLoop<3>& loop) {
    toolkit::switch_dtype<float, double, int64_t>(type, [&]<class T>() {
      [&]<int... k>(std::integer_sequence<int, k...>) {
        ((op == Op{k} ? Run::each(loop, Binary<Op{k}, T>{}) : void()), ...);
      }(std::make_integer_sequence<int, static_cast<int>(Op::AtMost) + 1>());
    });
  };
  const auto masked_copy = [](int64_t size, const StridedLoop<3>& loop) {
    Run::each(loop, MaskedCopy{size});
  };
  const auto reduce = [](Reduction reduction, opwright::ScalarType type, Chunks chunks) {
    toolkit::switch_dtype<float, double, int64_t>(type, [&]<class T>() {
      if (reduction == Reduction::Sum) Run::template reduce<T>(chunks, Sum{});
      if (reduction == Reduction::Min) Run::template reduce<T>(chunks, Min{});
      if (reduction == Reduction::Max) Run::template reduce<T>(chunks, Max{});
    });
  };
  return {binary, masked_copy, reduce};
}

extern const Loops kCpuLoops;
[[gnu::weak, gnu::visibility("hidden")]] const Loops& cuda_loops();

}  // namespace opwright::aten::internal
