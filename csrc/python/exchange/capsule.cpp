#include "opwright/python/exchange/capsule.h"

#include "opwright/core/tensor/factory.h"
#include "opwright/python/types/duplicate.h"

namespace opwright::python {
namespace {

constexpr char kLegacyName[] = "dltensor";
constexpr char kVersionedName[] = "dltensor_versioned";

template <class Struct, const char* kName>
Ref capsule_of(Struct* exported) {
  // A consumer renames the capsule, and calls the deleter itself.
  const auto delete_if_unused = [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, kName) == 0) return;
    auto* unused = static_cast<Struct*>(PyCapsule_GetPointer(capsule, kName));
    unused->deleter(unused);
  };
  PyObject* capsule = PyCapsule_New(exported, kName, delete_if_unused);
  if (capsule == nullptr) exported->deleter(exported);
  return own(capsule);
}

template <class Struct>
Struct* take_from(PyObject* capsule, const char* name, const char* used_name) {
  if (PyCapsule_IsValid(capsule, name) == 0) return nullptr;
  auto* taken = static_cast<Struct*>(PyCapsule_GetPointer(capsule, name));
  checked(PyCapsule_SetName(capsule, used_name));
  return taken;
}

const char* hazard_of(const TensorBase& tensor, IntSpan strides, bool knows_read_only) {
  for (const int64_t stride : strides) {
    if (stride < 0) return "has negative strides";
  }
  if (reinterpret_cast<uintptr_t>(tensor.data_ptr()) % tensor.element_size() != 0) {
    return "is not aligned to its element size";
  }
  return tensor.is_read_only() && !knows_read_only ? "is read-only" : nullptr;
}

}  // namespace

Ref versioned_capsule(TensorBase tensor, bool is_copy) {
  dlpack::Managed* managed = dlpack::to_managed(std::move(tensor));
  if (is_copy) managed->flags |= dlpack::kIsCopy;
  return capsule_of<dlpack::Managed, kVersionedName>(managed);
}

Ref legacy_capsule(TensorBase tensor) {
  return capsule_of<dlpack::Legacy, kLegacyName>(dlpack::to_legacy(std::move(tensor)));
}

TensorBase consume_capsule(PyObject* capsule, Access access, bool is_immutable) {
  if (auto* managed =
          take_from<dlpack::Managed>(capsule, kVersionedName, "used_dltensor_versioned")) {
    if (managed->version.major == dlpack::kVersion.major) {
      // Writing to a copy that the producer made would be lost.
      const bool is_copy = (managed->flags & dlpack::kIsCopy) != 0;
      if (is_immutable || (is_copy && access == Access::Write)) managed->flags |= dlpack::kReadOnly;
    }
    return dlpack::from_managed(managed, if_misaligned(access));
  }
  if (auto* legacy = take_from<dlpack::Legacy>(capsule, kLegacyName, "used_dltensor")) {
    return dlpack::from_legacy(legacy, is_immutable, if_misaligned(access));
  }
  fail(ErrorKind::Buffer, "gave no DLPack capsule, or one that has been used already");
}

const dlpack::View& peek_legacy_capsule(PyObject* capsule) {
  const auto* legacy = static_cast<dlpack::Legacy*>(PyCapsule_GetPointer(capsule, kLegacyName));
  if (legacy == nullptr) throw PythonError{};
  return legacy->view;
}

const dlpack::View& peek_capsule(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, kVersionedName) == 0) return peek_legacy_capsule(capsule);
  return static_cast<dlpack::Managed*>(PyCapsule_GetPointer(capsule, kVersionedName))->view;
}

TensorBase fit_for_any_consumer(TensorBase tensor, bool knows_read_only, MayCopy may_copy) {
  const Dims strides = tidy_strides(tensor);
  if (const char* hazard = hazard_of(tensor, strides, knows_read_only)) {
    if (may_copy == MayCopy::IfNeeded) return duplicate(tensor);
    fail(ErrorKind::Buffer, "the tensor ", hazard, ", so it can only be exported as a copy");
  }
  if (tensor.strides() == strides) return tensor;
  return make_view(tensor, tensor.sizes(), strides, tensor.storage_offset());
}

}  // namespace opwright::python
