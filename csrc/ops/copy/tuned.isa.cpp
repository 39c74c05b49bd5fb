#include "opwright/ops/copy/tuned.h"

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

  template <class To, class From, class Function>
  static void map(To* to, const From* from, int64_t count, Function function) {
    map_row(to, from, count, function);
  }
};

}  // namespace

Kernels kernels() { return {routes::find_cast<VectorRows>, move, stream}; }

}  // namespace opwright::cpu::OPWRIGHT_ISA
