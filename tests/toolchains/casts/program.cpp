// Answers each request on stdin, which the elements follow. The answer is the
// elements cast as they lie, and then transposed.
#include <cstdio>

#include "opwright/core/platform/target.h"
#include "opwright/core/tensor/factory.h"
#include "opwright/toolkit/copy_steps.h"
#include "opwright/toolkit/tuned/tuned.h"
#include "opwright/toolkit/views.h"

using namespace opwright;

struct Request {
  char from[24];
  char to[24];
  int64_t rows;
  int64_t columns;
};

int main() {
#ifdef __aarch64__
  // Flushing subnormals and rounding towards zero, which the casts must ignore.
  detail::set_float_control(0x1c00000);
#endif
  for (Request request{}; std::fread(&request, sizeof(request), 1, stdin) == 1;) {
    const TensorBase source =
        allocate_tensor({request.rows, request.columns}, *parse_scalar_type(request.from));
    if (std::fread(source.data_ptr(), source.nbytes(), 1, stdin) != 1) return 1;
    for (const TensorBase& view : {source, toolkit::transpose(source, 0, 1)}) {
      const TensorBase result = allocate_tensor(view.sizes(), *parse_scalar_type(request.to));
      detail::copy_with(result, view, false, cpu::tuned_kernels());
      std::fwrite(result.data_ptr(), result.nbytes(), 1, stdout);
    }
  }
}
