#include "opwright/core/loops/patches/patch.h"

#include <type_traits>

#include "opwright/core/numeric/convert_row.h"
#include "opwright/core/numeric/element_types.h"

namespace opwright::elementwise::OPWRIGHT_ISA {
namespace {

using opwright::OPWRIGHT_ISA::convert_row;

// An element that is only moved, of any dtype of this size. A complex one is aligned as its parts.
template <class Word>
using Unaligned [[gnu::aligned(1), gnu::may_alias]] = Word;

// Each constant step gets a loop of its own, which vectorises.
template <class Element, class Body>
void for_each_element(const Patch patch, const Body& body) {
  const auto walk = [&](int64_t step) {
    for (int64_t row = 0; row < patch.rows; ++row) {
      char* const start = patch.data + row * patch.row_step;
      for (int64_t i = 0; i < patch.columns; ++i) body(row * patch.columns + i, start + i * step);
    }
  };
  if (patch.step == 0) {
    walk(0);
  } else if (patch.step == sizeof(Element) && patch.columns >= 8) {
    walk(sizeof(Element));
  } else {
    walk(patch.step);
  }
}

template <class Word>
[[gnu::flatten, gnu::noinline]] void gather(void* __restrict values, const Patch& patch) {
  for_each_element<Word>(patch, [&](int64_t i, const char* from) {
    static_cast<Word*>(values)[i] = *reinterpret_cast<const Unaligned<Word>*>(from);
  });
}

template <class Word>
[[gnu::flatten, gnu::noinline]] void scatter(const Patch& patch, const void* __restrict values) {
  for_each_element<Word>(patch, [&](int64_t i, char* to) {
    *reinterpret_cast<Unaligned<Word>*>(to) = static_cast<const Word*>(values)[i];
  });
}

template <class Word>
constexpr PatchAccess kMoved{gather<Word>, scatter<Word>, sizeof(Word)};

// `Word` is the integer as wide as an element.
template <class Element, class Word>
void read_converted(void* values, const Patch& patch) {
  Element gathered[kPatchElements];
  const bool is_dense = patch.is_dense(sizeof(Element));
  if (!is_dense) gather<Word>(gathered, patch);
  convert_row(static_cast<std::conditional_t<SmallFloat<Element>, float, bool>*>(values),
              is_dense ? reinterpret_cast<const Element*>(patch.data) : gathered, patch.count());
}

template <class Element>
void write_rounded(const Patch& patch, const void* values) {
  Element rounded[kPatchElements];
  const bool is_dense = patch.is_dense(sizeof(Element));
  convert_row(is_dense ? reinterpret_cast<Element*>(patch.data) : rounded,
              static_cast<const float*>(values), patch.count());
  if (!is_dense) scatter<typename Element::Bits>(patch, rounded);
}

template <class Element>
constexpr PatchAccess kWidened{read_converted<Element, typename Element::Bits>,
                               write_rounded<Element>, 0};

}  // namespace

PatchAccess access_to(ScalarType dtype) {
  // Other frameworks let a bool hold any byte.
  if (dtype == kBool) return {read_converted<uint8_t, uint8_t>, scatter<uint8_t>, 0};
  if (dtype == kFloat16) return kWidened<Half>;
  if (dtype == kBFloat16) return kWidened<BFloat16>;
  if (dtype == kScalarTypeOf<Float8_e4m3fn>) return kWidened<Float8_e4m3fn>;
  if (dtype == kScalarTypeOf<Float8_e5m2>) return kWidened<Float8_e5m2>;
  static constexpr PatchAccess kBySize[] = {kMoved<uint8_t>, kMoved<uint16_t>, kMoved<uint32_t>,
                                            kMoved<uint64_t>, kMoved<__uint128_t>};
  return kBySize[__builtin_ctzll(element_size(dtype))];
}

}  // namespace opwright::elementwise::OPWRIGHT_ISA
