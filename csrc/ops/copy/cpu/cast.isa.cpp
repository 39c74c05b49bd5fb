// Row casts for every pair of dtypes. The pairs that people convert in bulk have a loop of their
// own; the rest chain two of those loops, which keeps the build short.
#include <array>
#include <type_traits>

#include "opwright/core/numeric/convert_row.h"
#include "opwright/core/numeric/visit.h"
#include "opwright/ops/copy/cpu/kernels.h"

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

// Through a type that has a loop to every target, unless the source is one.
template <class To, class From>
constexpr Cast shared_route() {
  constexpr bool kFitsFloat = sizeof(From) <= 2 || std::is_same_v<From, float>;
  if constexpr (SmallFloat<To> && !kFitsFloat) {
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

template <class To, class From>
constexpr Cast route() {
  if constexpr (std::is_same_v<To, From>) {
    return {};
  } else if constexpr ((std::is_integral_v<To> && std::is_integral_v<From>) ||
                       (OneOf<To, Half> && OneOf<From, double>)) {
    return {loop_for<To, From>()};
  } else {
    return shared_route<To, From>();
  }
}

// Both tables are indexed by ScalarType.
template <class To>
constexpr auto routes_to() {
  std::array<Cast, kScalarTypeCount> by_source{};
#define OPWRIGHT_ROUTE(From, name) \
  by_source[static_cast<int>(ScalarType::name)] = route<To, From>();
  OPWRIGHT_FOR_EACH_CASTABLE(OPWRIGHT_ROUTE)
#undef OPWRIGHT_ROUTE
  return by_source;
}

constexpr auto kRoutes = [] {
  std::array<std::array<Cast, kScalarTypeCount>, kScalarTypeCount> by_target{};
#define OPWRIGHT_ROUTES(To, name) by_target[static_cast<int>(ScalarType::name)] = routes_to<To>();
  OPWRIGHT_FOR_EACH_CASTABLE(OPWRIGHT_ROUTES)
#undef OPWRIGHT_ROUTES
  return by_target;
}();

}  // namespace

Cast find_cast(ScalarType to, ScalarType from) {
  return kRoutes[static_cast<int>(to)][static_cast<int>(from)];
}

}  // namespace opwright::cpu::OPWRIGHT_ISA
