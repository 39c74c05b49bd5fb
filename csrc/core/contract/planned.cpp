// Works out a call's results, and holds to them the tensors that a caller or a kernel provides.
#include <cstdlib>

#include "opwright/core/backend.h"
#include "opwright/core/contract/check.h"
#include "opwright/core/host_copy.h"
#include "opwright/core/tensor/factory.h"

namespace opwright::contract {
namespace {

Dims channels_last_order(size_t rank) { return rank == 4 ? Dims{0, 2, 3, 1} : Dims{0, 2, 3, 4, 1}; }

// An axis of one element, or with a stride of zero, says nothing of the order, and tracers do not
// keep its stride. So the others decide, and it goes where a usual format would have it.
Dims order_of(const TensorBase& model) {
  if (model.is_contiguous() || !has_addresses(model)) return {};
  const auto counts = [&](int64_t axis) { return model.size(axis) > 1 && model.stride(axis) != 0; };
  const auto is_slower = [&](int64_t a, int64_t b) {
    return std::abs(model.stride(a)) > std::abs(model.stride(b));
  };
  Dims order;
  Dims sorted;
  for (int64_t axis = 0; axis < model.dim(); ++axis) {
    order.push_back(axis);
    if (!counts(axis)) continue;
    size_t at = sorted.size();
    for (sorted.push_back(axis); at > 0 && is_slower(axis, sorted[at - 1]); --at) {
      std::swap(sorted[at], sorted[at - 1]);
    }
  }
  const auto with_sorted = [&](Dims axes) {
    const int64_t* next = sorted.begin();
    for (int64_t& axis : axes) axis = counts(axis) ? *next++ : axis;
    return axes;
  };
  const auto fits = [&](const Dims& axes) { return IntSpan(with_sorted(axes)) == IntSpan(axes); };
  if (fits(order)) return {};
  const Dims usual = channels_last_order(order.size());
  return usual.size() == order.size() && fits(usual) ? usual : with_sorted(order);
}

bool has_planned_sizes(const Outline& result, IntSpan sizes) {
  if (sizes.size() != result.sizes.size()) return false;
  const int64_t* limit = result.limits.begin();
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (result.sizes[axis] != Outline::kUnknown) {
      if (sizes[axis] != result.sizes[axis]) return false;
    } else if (const int64_t most = *limit++; most != Outline::kUnknown && sizes[axis] > most) {
      return false;
    }
  }
  return true;
}

}  // namespace

void Check::allow_absence(const Planned& result, const Run& run) const {
  if (!run.is_argument_) measure(Value(), result.text);
}

void Check::append(Planned& result, const Anchored& item) const {
  item.run != nullptr ? append(result, *item.run) : append(result, item.size);
}

void Check::append(Planned& result, Unknown unknown) const {
  const bool is_bounded = !unknown.limit.is_absent();
  result.sizes.push_back(Outline::kUnknown);
  result.limits.push_back(is_bounded ? result_size(result, unknown.limit) : Outline::kUnknown);
}

void Check::fail_size(const Planned& result, Value size) const {
  fail(ErrorKind::Value, op_, "(): ", result.name, " would have a size of ",
       measure(size, result.text), ", which is negative, in ", result.text, where(result.text));
}

bool Check::is_present(Planned& result, Value condition, const char* text) const {
  check_computed(condition, text);
  result.is_present = condition.is_number() && condition.is_true();
  if (!result.is_present) result.text = text;
  return result.is_present;
}

void Check::order_like(Planned& result, Operand model) const {
  if (!result.is_present || model.tensor == nullptr) return;
  OPWRIGHT_CHECK(model.tensor->sizes().size() == result.sizes.size(), op_, "(): ", result.name,
                 " has ", result.sizes.size(), " dimensions, so it cannot be like ", model.label,
                 ", which has shape ", model.tensor->sizes());
  result.order = order_of(*model.tensor);
}

void Check::order_channels_last(Planned& result) const {
  if (!result.is_present) return;
  const size_t rank = result.sizes.size();
  OPWRIGHT_CHECK(rank == 4 || rank == 5, op_, "(): ", result.name,
                 " is channels_last, which needs 4 or 5 dimensions, not ", rank);
  result.order = channels_last_order(rank);
}

void Check::compare(const Planned& result, const Operand& actual) const {
  if (actual.tensor == nullptr) {
    OPWRIGHT_CHECK(!result.is_present, op_, "(): ", actual.label, " is None, expected a tensor");
    return;
  }
  OPWRIGHT_CHECK(result.is_present, op_, "(): ", actual.label,
                 " is a tensor, expected None: ", result.text, " is false", where(result.text));
  const TensorBase& tensor = *actual.tensor;
  if (tensor.dtype() != result.dtype) {
    const bool is_open = result.source.admits(tensor.dtype());
    fail(ErrorKind::Type, op_, "(): ", actual.label, " has dtype ", tensor.dtype(), ", expected ",
         is_open ? concat(result.dtype) : result.source.expectation());
  }
  if (tensor.is_sparse()) fail_layout(actual);
  OPWRIGHT_CHECK(has_planned_sizes(result, tensor.sizes()), op_, "(): ", actual.label,
                 " has shape ", tensor.sizes(), ", expected ", result.text, where(result.text));
  if (result.on_host) on_host(actual);
}

void Check::fail_order(const Planned& result, Operand actual) const {
  if (result.order.empty()) refuse(actual, {.contiguous = true});
  fail(ErrorKind::Value, op_, "(): ", actual.label, " has strides ", actual.tensor->strides(),
       ", expected ", IntSpan(result.strides_for(actual.tensor->sizes())));
}

void Check::supplied(const Planned& result, const Operand& out) const {
  compare(result, out);
  if (result.is_present && !result.is_order_of(*out.tensor)) fail_order(result, out);
}

void Check::zero(Operand result) {
  if (result.tensor != nullptr) backend(result.tensor->device().type()).zero(*result.tensor);
}

TensorBase Check::received(const Planned& result, Operand returned, Device device,
                           bool may_copy) const {
  if (returned.tensor == nullptr && result.is_present && device.is_meta() &&
      result.limits.empty()) {
    return result.allocate(device);
  }
  compare(result, returned);
  if (!result.is_present) return {};
  const TensorBase& tensor = *returned.tensor;
  if (result.is_order_of(tensor) && tensor.storage_offset() == 0) return tensor;
  if (!may_copy && !result.is_order_of(tensor)) fail_order(result, returned);
  TensorBase copy = allocate_strided(tensor.sizes(), result.strides_for(tensor.sizes()),
                                     tensor.dtype(), tensor.device());
  copy_elements(copy, tensor);
  return copy;
}

void Check::receive_into(const Planned& result, Operand returned, Device device,
                         Operand out) const {
  const TensorBase tensor = received(result, returned, device, /*may_copy=*/true);
  if (result.is_present) copy_elements(*out.tensor, tensor);
}

}  // namespace opwright::contract
