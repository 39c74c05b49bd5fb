// DLPack's capsules, in both directions.
#pragma once

#include "opwright/core/dlpack.h"
#include "opwright/python/frameworks/arrays.h"

namespace opwright::python {

inline dlpack::IfMisaligned if_misaligned(Access access) {
  return access == Access::ReadOrCopy ? dlpack::IfMisaligned::Copy : dlpack::IfMisaligned::Refuse;
}

Ref versioned_capsule(TensorBase tensor, bool is_copy);
Ref legacy_capsule(TensorBase tensor);

// Takes over what a capsule of either kind holds. A legacy one cannot say that it is read-only.
TensorBase consume_capsule(PyObject* capsule, Access access, bool is_immutable = false);

// Valid for as long as the capsule lives.
const dlpack::View& peek_legacy_capsule(PyObject* capsule);
const dlpack::View& peek_capsule(PyObject* capsule);  // of either kind

enum class MayCopy : uint8_t { Never, IfNeeded };

// The tensor, or a copy of one that some consumers crash on (negative strides, complex numbers
// aligned only to their parts) or would write to although it is read-only.
TensorBase fit_for_any_consumer(TensorBase tensor, bool knows_read_only, MayCopy may_copy);

}  // namespace opwright::python
