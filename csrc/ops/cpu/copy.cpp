// A first, plain copy: a row at a time.
#include "opwright/ops/cpu/copy.h"

#include "opwright/core/strided_loop.h"
#include "opwright/ops/cpu/kernels.h"

namespace opwright::cpu {

void copy(const TensorBase& dst, const TensorBase& src) {
  const Cast cast = OPWRIGHT_FOR_ACTIVE_ISA(find_cast)(dst.dtype(), src.dtype());
  const Move read = OPWRIGHT_FOR_ACTIVE_ISA(find_move)(src.element_size());
  const Move write = OPWRIGHT_FOR_ACTIVE_ISA(find_move)(dst.element_size());
  const StridedLoop<2> loop({&dst, &src});
  loop.for_each_run(0, loop.numel, [&](auto data, auto steps, int64_t count) {
    alignas(64) char buffers[2][4096];
    for (int64_t i = 0; i < count; i += 256) {
      const int64_t n = count - i < 256 ? count - i : 256;
      int at = 0;
      read({buffers[0], src.element_size(), 0}, {data[1] + i * steps[1], steps[1], 0}, 1, n);
      for (const CastRow step : {cast.first, cast.second}) {
        if (step == nullptr) break;
        step(buffers[1 - at], buffers[at], n);
        at = 1 - at;
      }
      write({data[0] + i * steps[0], steps[0], 0}, {buffers[at], dst.element_size(), 0}, 1, n);
    }
  });
}

}  // namespace opwright::cpu
