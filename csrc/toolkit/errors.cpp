// The refusals of the toolkit's templates, which are kept out of the kernels that use them.
#include <string>

#include "opwright/toolkit/accessor.h"
#include "opwright/toolkit/dtypes.h"

namespace opwright::detail {

void fail_dtype(ScalarType given, std::initializer_list<ScalarType> allowed) {
  std::string names;
  for (const ScalarType type : allowed) names += concat(names.empty() ? "" : ", ", type);
  fail(ErrorKind::Type, "the kernel does not take dtype ", given, ", only ", names);
}

void fail_rank(const TensorBase& tensor, int rank) {
  fail(ErrorKind::Value, "the kernel's accessor has rank ", rank, ", but the tensor has shape ",
       tensor.sizes());
}

void fail_index(int64_t index, int64_t size) {
  fail(ErrorKind::Index, "the kernel's index ", index, " is outside a dimension of size ", size);
}

}  // namespace opwright::detail
