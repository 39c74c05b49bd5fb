#include "opwright/toolkit/tuned/tuned.h"

#include "opwright/core/copy/move.h"
#include "opwright/core/numeric/convert_row.h"
#include "opwright/toolkit/cast_routes.h"

namespace opwright::cpu::OPWRIGHT_ISA {
namespace {

struct VectorRows {
  template <class To, class From>
  static void convert(To* to, const From* from, int64_t count) {
    convert_row(to, from, count);
  }

#ifdef __AVX2__
  template <class To, class From>
  static constexpr bool kIsCheap =
      registers::Castable<To, From> ||
      (routes::OneOf<To, Half, BFloat16> && routes::OneOf<From, int32_t, int64_t>);

  template <class From>
  static void prepare_rounding(float* to, const From* from, int64_t count) {
    const auto step = [=](int64_t i) {
      for (int k = 0; k < steps::kStep; k += 8)
        write(to + i + k, registers::floats<true>(from + i + k));
    };
    steps::walk(from, count, step, [=](int64_t i) { to[i] = routes::rounding_stand_in(from[i]); });
  }
#else
  template <class To, class From>
  static constexpr bool kIsCheap = false;

  template <class From>
  static void prepare_rounding(float* to, const From* from, int64_t count) {
    map_row(to, from, count, [](From value) { return routes::rounding_stand_in(value); });
  }
#endif
};

}  // namespace

Kernels kernels() { return {routes::find_cast<VectorRows>, move, stream}; }

}  // namespace opwright::cpu::OPWRIGHT_ISA
