// Vectors of a fixed number of lanes, for AVX2 and AVX-512.
//
// One that fits a register is the compiler's own vector type, and a longer one is a pair of halves.
// A comparison gives a vector of all ones or all zeros, as wide as its operands.
#pragma once

#include <immintrin.h>

#include <utility>

#include "opwright/bodies/scalars.h"

namespace opwright::bodies {

#ifdef __AVX512F__
inline constexpr size_t kRegisterBytes = 64;
#else
inline constexpr size_t kRegisterBytes = 32;
#endif

template <class V>
struct Pair {
  V low, high;
};

template <class T, int N, bool = (N * sizeof(T) <= kRegisterBytes)>
struct LanesOf {
  typedef T Type __attribute__((vector_size(N * sizeof(T))));  // NOLINT(modernize-use-using)
};
template <class T, int N>
struct LanesOf<T, N, false> {
  using Type = Pair<typename LanesOf<T, N / 2>::Type>;
};
template <class T, int N>
using Lanes = typename LanesOf<T, N>::Type;
template <int N>
using Mask = Lanes<Signed<64 / N>, N>;

template <class V>
concept Register = !std::is_class_v<V> && !std::is_pointer_v<V> && requires(V v) { v[0]; };

template <class T, int N>
struct VectorTraits {
  using Element = T;
  static constexpr int kCount = N;
  template <class U>
  using With = Lanes<U, N>;
};
template <Register V>
struct Traits<V> : VectorTraits<std::remove_cvref_t<decltype(V{}[0])>, sizeof(V) / sizeof(V{}[0])> {
};
template <class V>
struct Traits<Pair<V>> : VectorTraits<Element<V>, 2 * Traits<V>::kCount> {};

template <class V>
inline constexpr int kCount = Traits<V>::kCount;
template <class V>
concept Vector = kCount<V> > 1;

// --- Halves
// ---------------------------------------------------------------------------------------

template <int First, Register V, size_t... I>
OPWRIGHT_INLINE auto pick(V a, V b, std::index_sequence<I...> /*lanes*/) {
  return __builtin_shufflevector(a, b, (First + I)...);
}

template <int Which, Vector V>
OPWRIGHT_INLINE auto half(V v) {
  if constexpr (Register<V>) {
    return pick<Which * kCount<V> / 2>(v, v, std::make_index_sequence<kCount<V> / 2>{});
  } else {
    return Which == 0 ? v.low : v.high;
  }
}

template <Vector V>
OPWRIGHT_INLINE Lanes<Element<V>, 2 * kCount<V>> join(V low, V high) {
  if constexpr (2 * sizeof(V) <= kRegisterBytes) {
    return pick<0>(low, high, std::make_index_sequence<2 * kCount<V>>{});
  } else {
    return {low, high};
  }
}

// --- Making and converting
// ------------------------------------------------------------------------

template <Vector V, Number T>
OPWRIGHT_INLINE V fill(T value) {
  if constexpr (Register<V>) {
    return static_cast<Element<V>>(value) - V{};
  } else {
    return {fill<decltype(V::low)>(value), fill<decltype(V::low)>(value)};
  }
}

template <int N, Number T>
OPWRIGHT_INLINE auto splat(T value) {
  if constexpr (std::is_same_v<T, bool>) {
    return fill<Mask<N>>(-static_cast<int>(value));
  } else {
    return fill<Lanes<T, N>>(value);
  }
}

template <class To, Vector V>
OPWRIGHT_INLINE With<To, V> reinterpret(V v) {
  if constexpr (Register<V>) {
    return reinterpret_cast<With<To, V>>(v);
  } else {
    return {reinterpret<To>(v.low), reinterpret<To>(v.high)};
  }
}

// The compiler makes good code only of a conversion that changes the width by one step, or the
// kind.
template <class To, Vector V>
OPWRIGHT_INLINE With<To, V> convert(V v) {
  using From = Element<V>;
  constexpr bool kFromReal = std::is_floating_point_v<From>;
  constexpr bool kToReal = std::is_floating_point_v<To>;
  if constexpr (std::is_same_v<From, To>) {
    return v;
  } else if constexpr (kFromReal && !kToReal && (sizeof(To) < 4 || std::is_same_v<To, uint32_t>)) {
    return convert<To>(convert<Signed<sizeof(To) < 4 ? 4 : 8>>(v));
  } else if constexpr (kFromReal != kToReal && sizeof(From) != sizeof(To)) {
    using Real = std::conditional_t<sizeof(From) < 4, int32_t, double>;
    if constexpr (sizeof(From) == 4 && !kFromReal && std::is_signed_v<From> &&
                  Register<With<To, V>>) {
      return __builtin_convertvector(v, With<To, V>);
    } else if constexpr (sizeof(From) == 4 && !kFromReal) {
      return convert<To>(convert<int64_t>(v));
    } else if constexpr (sizeof(To) == 4 && !kToReal) {
      return convert<To>(convert<int64_t>(v));
    } else {
      return convert<To>(convert<Real>(v));
    }
  } else if constexpr (sizeof(To) > 2 * sizeof(From)) {
    using Wider = Signed<2 * sizeof(From)>;
    return convert<To>(
        convert<std::conditional_t<std::is_signed_v<From>, Wider, std::make_unsigned_t<Wider>>>(v));
  } else if constexpr (2 * sizeof(To) < sizeof(From)) {
    return convert<To>(convert<Signed<sizeof(From) / 2>>(v));
  } else if constexpr (Register<V> && Register<With<To, V>>) {
    return __builtin_convertvector(v, With<To, V>);
  } else {
    return join(convert<To>(half<0>(v)), convert<To>(half<1>(v)));
  }
}

template <Vector V>
OPWRIGHT_INLINE Element<V> lane(const V& v, int index) {
  Element<V> element;
  __builtin_memcpy(&element, reinterpret_cast<const char*>(&v) + index * sizeof(element),
                   sizeof(element));
  return element;
}

// For what the processor has no instruction for. The compiler may still vectorise it.
template <class F, Vector V, class... Others>
OPWRIGHT_INLINE auto each_lane(F function, V v, Others... others) {
  using Result = decltype(function(lane(v, 0), lane(others, 0)...));
  Result elements[kCount<V>];
#pragma GCC unroll 1
  for (int i = 0; i < kCount<V>; ++i) elements[i] = function(lane(v, i), lane(others, i)...);
  return __builtin_bit_cast(With<Result, V>, elements);
}

// --- Arithmetic
// -----------------------------------------------------------------------------------

#define OPWRIGHT_PAIR_OPERATOR(op)                                           \
  template <class V>                                                         \
  OPWRIGHT_INLINE auto operator op(Pair<V> a, Pair<V> b) {                   \
    return Pair<decltype(a.low op b.low)>{a.low op b.low, a.high op b.high}; \
  }
OPWRIGHT_PAIR_OPERATOR(+)
OPWRIGHT_PAIR_OPERATOR(-)
OPWRIGHT_PAIR_OPERATOR(*)
OPWRIGHT_PAIR_OPERATOR(/)
OPWRIGHT_PAIR_OPERATOR(&)
OPWRIGHT_PAIR_OPERATOR(|)
OPWRIGHT_PAIR_OPERATOR(^)
OPWRIGHT_PAIR_OPERATOR(<<)
OPWRIGHT_PAIR_OPERATOR(>>)
OPWRIGHT_PAIR_OPERATOR(<)
OPWRIGHT_PAIR_OPERATOR(<=)
OPWRIGHT_PAIR_OPERATOR(==)
OPWRIGHT_PAIR_OPERATOR(!=)
#undef OPWRIGHT_PAIR_OPERATOR

template <class V>
OPWRIGHT_INLINE Pair<V> operator-(Pair<V> a) {
  return {-a.low, -a.high};
}
template <class V>
OPWRIGHT_INLINE Pair<V> operator~(Pair<V> a) {
  return {~a.low, ~a.high};
}

// Defines a function for pairs, and for a register by the intrinsic for its width and type.
#ifdef __AVX512F__
#define OPWRIGHT_WIDEST(V, call) \
  if constexpr (sizeof(V) == 64) \
    return call;                 \
  else
#else
#define OPWRIGHT_WIDEST(V, call)
#endif
#define OPWRIGHT_INTRINSIC(V, wide, narrow, ...)                                                  \
  if constexpr (sizeof(Element<V>) == 4) {                                                        \
    OPWRIGHT_WIDEST(V, _mm512_##wide##_ps(__VA_ARGS__)) return _mm256_##narrow##_ps(__VA_ARGS__); \
  } else {                                                                                        \
    OPWRIGHT_WIDEST(V, _mm512_##wide##_pd(__VA_ARGS__)) return _mm256_##narrow##_pd(__VA_ARGS__); \
  }
#define OPWRIGHT_UNARY(name, wide, narrow, ...)                         \
  template <Vector V>                                                   \
  OPWRIGHT_INLINE V name(V a) {                                         \
    if constexpr (!Register<V>) {                                       \
      return {name(a.low), name(a.high)};                               \
    } else                                                              \
      OPWRIGHT_INTRINSIC(V, wide, narrow, a __VA_OPT__(, ) __VA_ARGS__) \
  }
OPWRIGHT_UNARY(sqrt, sqrt, sqrt)
OPWRIGHT_UNARY(floor, roundscale, round, _MM_FROUND_FLOOR)
OPWRIGHT_UNARY(ceil, roundscale, round, _MM_FROUND_CEIL)
OPWRIGHT_UNARY(trunc, roundscale, round, _MM_FROUND_TRUNC)
OPWRIGHT_UNARY(rint, roundscale, round, _MM_FROUND_NINT)
#undef OPWRIGHT_UNARY

template <Vector V>
OPWRIGHT_INLINE V fma(V a, V b, V c) {
  if constexpr (!Register<V>) {
    return {fma(a.low, b.low, c.low), fma(a.high, b.high, c.high)};
  } else {
    OPWRIGHT_INTRINSIC(V, fmadd, fmadd, a, b, c)
  }
}

#define OPWRIGHT_EXTREME(name, instruction, beats)                           \
  template <Vector V>                                                        \
  OPWRIGHT_INLINE V name(V a, V b) {                                         \
    if constexpr (!Register<V>) {                                            \
      return {name(a.low, b.low), name(a.high, b.high)};                     \
    } else if constexpr (std::is_integral_v<Element<V>> || sizeof(V) < 32) { \
      return b beats a ? b : a;                                              \
    } else                                                                   \
      OPWRIGHT_INTRINSIC(V, instruction, instruction, b, a)                  \
  }
OPWRIGHT_EXTREME(smaller, min, <)
OPWRIGHT_EXTREME(larger, max, >)
#undef OPWRIGHT_EXTREME

// --- Masks
// ----------------------------------------------------------------------------------------

// Every lane. Where a loop's mask has this type, masking compiles to nothing.
struct All {};

template <Vector V>
OPWRIGHT_INLINE V operator&(All /*all*/, V v) {
  return v;
}

template <Vector V>
OPWRIGHT_INLINE Mask<kCount<V>> mask(V comparison) {
  return convert<Signed<64 / kCount<V>>>(comparison);
}

template <Vector M, Vector V>
OPWRIGHT_INLINE V select(M condition, V a, V b) {
  const auto own = convert<Signed<sizeof(Element<V>)>>(condition);
  if constexpr (Register<V>) {
    return own < 0 ? a : b;
  } else {
    return {select(own.low, a.low, b.low), select(own.high, a.high, b.high)};
  }
}
template <Vector V>
OPWRIGHT_INLINE V select(All /*all*/, V a, V /*b*/) {
  return a;
}

// One bit for each lane.
template <Vector M>
OPWRIGHT_INLINE uint32_t bits_of(M m) {
  if constexpr (!Register<M>) {
    return bits_of(m.low) | bits_of(m.high) << kCount<M> / 2;
  } else if constexpr (sizeof(Element<M>) == 4) {
    OPWRIGHT_WIDEST(M, _mm512_movepi32_mask(reinterpret_cast<__m512i>(m)))
    return _mm256_movemask_ps(reinterpret<float>(m));
  } else {
    OPWRIGHT_WIDEST(M, _mm512_movepi64_mask(reinterpret_cast<__m512i>(m)))
    return _mm256_movemask_pd(reinterpret<double>(m));
  }
}
OPWRIGHT_INLINE uint32_t bits_of(All /*all*/) { return ~0U; }

template <Vector M>
OPWRIGHT_INLINE bool any(M m) {
  if constexpr (Register<M>) {
    return bits_of(m) != 0;
  } else {
    return any(m.low | m.high);
  }
}

template <class T, int N>
OPWRIGHT_INLINE Lanes<T, N> lane_numbers() {
  if constexpr (Register<Lanes<T, N>>) {
    return []<size_t... I>(std::index_sequence<I...>)
               OPWRIGHT_LAMBDA { return Lanes<T, N>{I...}; }(std::make_index_sequence<N>{});
  } else {
    return {lane_numbers<T, N / 2>(), lane_numbers<T, N / 2>() + fill<Lanes<T, N / 2>>(N / 2)};
  }
}

template <int N>
OPWRIGHT_INLINE Mask<N> first_lanes(int64_t count) {
  return lane_numbers<Signed<64 / N>, N>() < fill<Mask<N>>(count < N ? count : N);
}

template <int N>
OPWRIGHT_INLINE Lanes<int64_t, N> ramp(int64_t first, int64_t step) {
  return splat<N>(first) + lane_numbers<int64_t, N>() * splat<N>(step);
}

template <class T, Vector M>
OPWRIGHT_INLINE With<T, M> zero_or_one(M m) {
  return select(m, fill<With<T, M>>(1), With<T, M>{});
}

// Calls `body(index, active)` for each group of lanes. Only the last one needs a mask.
template <int N, class Body>
OPWRIGHT_INLINE void for_lanes(int64_t first, int64_t last, const Body& body) {
  int64_t index = first;
  for (; index + N <= last; index += N) body(index, All{});
  if (index < last) body(index, first_lanes<N>(last - index));
}

// --- Across the lanes
// -----------------------------------------------------------------------------

template <Vector V, class Combine>
OPWRIGHT_INLINE Element<V> reduce(V v, Combine combine) {
  if constexpr (kCount<V> == 2) {
    return combine(v[0], v[1]);
  } else {
    return reduce(combine(half<0>(v), half<1>(v)), combine);
  }
}

template <Vector V, class Active>
OPWRIGHT_INLINE int64_t greatest(V v, Active active) {
  return reduce(select(active, v, V{}),
                [](auto a, auto b) OPWRIGHT_LAMBDA { return larger(a, b); });
}

template <Vector V, Vector M>
OPWRIGHT_INLINE int64_t first_of(V v, M m) {
  return lane(v, __builtin_ctz(bits_of(m)));
}

}  // namespace opwright::bodies
