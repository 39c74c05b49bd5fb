#include "opwright/core/results.h"

#include "opwright/core/backend.h"
#include "opwright/core/host_copy.h"
#include "opwright/core/overlap.h"
#include "opwright/core/strided_loop.h"

namespace opwright::detail {
namespace {

void require_strided(const TensorBase& tensor) {
  if (tensor.is_sparse() || tensor.is_quantized()) {
    fail(ErrorKind::NotImplemented, "a generated out= overload cannot copy ", tensor.key(),
         " tensors");
  }
}

void copy_on_host(const TensorBase& dst, const TensorBase& src) {
  const int64_t size = dst.element_size();
  const StridedLoop<2> loop({&dst, &src});
  loop.for_each_run(0, loop.numel, [&](const auto& data, const auto& steps, int64_t count) {
    const int64_t run = steps[0] == size && steps[1] == size ? count : 1;
    for (int64_t i = 0; i < count; i += run) {
      __builtin_memcpy(data[0] + i * steps[0], data[1] + i * steps[1], run * size);
    }
  });
}

// A backend copies only dense blocks, so anything else is rearranged on the host.
void copy_elements(const TensorBase& dst, const TensorBase& src) {
  require_strided(dst);
  require_strided(src);
  if (dst.numel() == 0 || dst.is_meta()) return;
  if (dst.is_cpu()) return copy_on_host(dst, to_host(src));
  Backend& owner = backend(dst.device().type());
  if (dst.is_contiguous() && src.is_contiguous()) return owner.copy(dst, src, true);
  const TensorBase staged = to_host(dst);
  copy_on_host(staged, to_host(src));
  owner.copy(spanned_elements(dst), spanned_elements(staged), false);
}

}  // namespace

TensorBase allocate_result(const ResultSpec& spec, Device device) {
  return allocate_tensor(spec.sizes, spec.dtype, device);
}

void check_result(const char* op, const char* name, const TensorBase& out, const ResultSpec& spec) {
  if (out.dtype() != spec.dtype) {
    fail(ErrorKind::Type, op, "(): ", name, " has dtype ", out.dtype(), ", expected ", spec.dtype);
  }
  const IntSpan sizes = spec.sizes;
  OPWRIGHT_CHECK(out.sizes() == sizes, op, "(): ", name, " has shape ", out.sizes(), ", expected ",
                 sizes);
  OPWRIGHT_CHECK(!repeats_elements(out), op, "(): ", name, " has strides ", out.strides(),
                 ", which put several elements in one place");
}

void check_result_count(const char* op, const char* name, size_t given, size_t produced) {
  OPWRIGHT_CHECK(given == produced, op, "(): ", name, " has ", given, " tensors, expected ",
                 produced);
}

void copy_result(const char* op, const char* name, const TensorBase& out,
                 const TensorBase& result) {
  check_result(op, name, out, {result.sizes(), result.dtype()});
  copy_elements(out, may_overlap(out, result) ? working_copy(result) : result);
}

TensorBase working_copy(const TensorBase& tensor) {
  require_strided(tensor);
  TensorBase copy = allocate_tensor(tensor.sizes(), tensor.dtype(), tensor.device());
  copy_elements(copy, tensor);
  return copy;
}

}  // namespace opwright::detail
