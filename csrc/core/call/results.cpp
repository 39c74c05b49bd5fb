#include "opwright/core/call/results.h"

#include "opwright/core/host_copy.h"
#include "opwright/core/tensor/overlap.h"

namespace opwright::detail {
namespace {

void require_strided(const TensorBase& tensor) {
  if (tensor.is_sparse() || tensor.is_quantized()) {
    fail(ErrorKind::NotImplemented, "a generated out= overload cannot copy ", tensor.key(),
         " tensors");
  }
}

}  // namespace

Outline outline_of(const ResultSpec& spec) {
  checked_numel(spec.sizes);
  Outline result;
  result.sizes = spec.sizes;
  result.dtype = spec.dtype;
  return result;
}

void check_result(const char* op, const char* name, const TensorBase& out, const ResultSpec& spec) {
  if (out.dtype() != spec.dtype) {
    fail(ErrorKind::Type, op, "(): ", name, " has dtype ", out.dtype(), ", expected ", spec.dtype);
  }
  const IntSpan sizes = spec.sizes;
  OPWRIGHT_CHECK(out.sizes() == sizes, op, "(): ", name, " has shape ", out.sizes(), ", expected ",
                 sizes);
  OPWRIGHT_CHECK(!overlaps_itself(out), op, "(): ", name, " has strides ", out.strides(),
                 ", which put several elements in one place");
}

void check_result_count(const char* op, const char* name, size_t given, size_t produced) {
  OPWRIGHT_CHECK(given == produced, op, "(): ", name, " has ", given, " tensors, expected ",
                 produced);
}

void copy_result(const char* op, const char* name, const TensorBase& out,
                 const TensorBase& result) {
  check_result(op, name, out, {result.sizes(), result.dtype()});
  require_strided(out);
  require_strided(result);
  copy_elements(out, may_overlap(out, result) ? working_copy(result) : result);
}

TensorBase working_copy(const TensorBase& tensor) {
  require_strided(tensor);
  TensorBase copy = allocate_tensor(tensor.sizes(), tensor.dtype(), tensor.device());
  copy_elements(copy, tensor);
  return copy;
}

}  // namespace opwright::detail
