// Row casts for every pair of dtypes. The pairs that people convert in bulk have a loop of their
// own; the rest chain two of those loops, which keeps the build short.
#include <type_traits>

#include "opwright/core/numeric/convert_row.h"
#include "opwright/core/visit.h"
#include "opwright/ops/cpu/kernels.h"

namespace opwright::cpu::OPWRIGHT_ISA {
namespace {

using namespace opwright::OPWRIGHT_ISA;

template <class T>
concept Integer = std::is_integral_v<T> && !std::is_same_v<T, bool>;

template <class T, class... Types>
concept OneOf = (std::is_same_v<T, Types> || ...);

template <class To, class From>
void cast_row(void* to, const void* from, int64_t count) {
  convert_row(static_cast<To*>(to), static_cast<const From*>(from), count);
}

// Writes floats that a small float can be rounded from as if from the source itself.
template <class From>
void prepare_rounding(void* to, const void* from, int64_t count) {
  map_row(static_cast<float*>(to), static_cast<const From*>(from), count, [](From value) {
    if constexpr (is_complex_v<From>) {
      return detail::float_for_rounding(value.real);
    } else {
      return detail::float_for_rounding(value);
    }
  });
}

template <class To, class From>
constexpr CastRow loop_for() {
  // Wrapping gives the same bits whether or not the target is signed.
  if constexpr (Integer<To> && std::is_integral_v<From>) {
    return cast_row<std::make_unsigned_t<To>, From>;
  } else {
    return cast_row<To, From>;
  }
}

template <class To, class Middle, class From>
constexpr Cast through() {
  if constexpr (OneOf<Middle, To, From>) {
    return {loop_for<To, From>()};
  } else {
    return {loop_for<Middle, From>(), loop_for<To, Middle>()};
  }
}

template <class To, class From>
constexpr Cast route() {
  constexpr bool kFitsFloat = sizeof(From) <= 2 || std::is_same_v<From, float>;
  if constexpr (std::is_same_v<To, From>) {
    return {};
  } else if constexpr (SmallFloat<To> && !kFitsFloat) {
    return {prepare_rounding<From>, loop_for<To, float>()};
  } else if constexpr (SmallFloat<To> || SmallFloat<From> || (kFitsFloat && OneOf<To, float>)) {
    return through<To, float, From>();
  } else if constexpr (is_complex_v<From> && !is_complex_v<To> && !std::is_same_v<To, bool>) {
    return through<To, typename From::value_type, From>();
  } else if constexpr (sizeof(From) <= 2) {
    return through<To, int32_t, From>();
  } else if constexpr (std::is_same_v<From, uint32_t>) {
    return through<To, int64_t, From>();
  } else {
    return {loop_for<To, From>()};
  }
}

struct CastTable {
  Cast casts[kScalarTypeCount][kScalarTypeCount];

  constexpr CastTable() {
#define OPWRIGHT_ADD_TARGET(To, name) add_target<To>(casts[static_cast<int>(ScalarType::name)]);
    OPWRIGHT_FOR_EACH_CASTABLE(OPWRIGHT_ADD_TARGET)
#undef OPWRIGHT_ADD_TARGET
  }

  template <class To>
  static constexpr void add_target(Cast* sources) {
#define OPWRIGHT_ADD_SOURCE(From, name) \
  sources[static_cast<int>(ScalarType::name)] = route<To, From>();
    OPWRIGHT_FOR_EACH_CASTABLE(OPWRIGHT_ADD_SOURCE)
#undef OPWRIGHT_ADD_SOURCE
  }
};

constexpr CastTable kTable;

}  // namespace

Cast find_cast(ScalarType to, ScalarType from) {
  return kTable.casts[static_cast<int>(to)][static_cast<int>(from)];
}

}  // namespace opwright::cpu::OPWRIGHT_ISA
