#include "opwright/core/device_guard.h"

#include <utility>

#include "opwright/core/call/context.h"

namespace opwright {
namespace {

template <class Body>
void unless_device_is_lost(const Body& body) noexcept {
  try {
    body();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next call reports it
  }
}

}  // namespace

void DeviceGuard::enter(Device device) {
  if (device.is_meta() || (!device.has_index() && !has_backend(device.type()))) return;
  Backend& owner = backend(device.type());
  const int index = resolve_device(device).index();
  previous_ = owner.save_device();
  owner.enter_device(index);
  owner_ = &owner;
  outer_ = std::exchange(detail::call_context.guard, this);
}

void DeviceGuard::leave() noexcept {
  // A guard on the heap need not be the innermost when it goes.
  DeviceGuard** link = &detail::call_context.guard;
  while (*link != nullptr && *link != this) link = &(*link)->outer_;
  if (*link == this) *link = outer_;
  unless_device_is_lost([&] { owner_->restore_device(previous_); });
}

DeviceGuard* DeviceGuard::outermost(const Backend& owner) {
  DeviceGuard* found = nullptr;
  for (DeviceGuard* each = detail::call_context.guard; each != nullptr; each = each->outer_) {
    if (each->owner_ == &owner) found = each;
  }
  return found;
}

detail::Unguarded::Unguarded(Backend& owner) : outermost_(DeviceGuard::outermost(owner)) {
  if (outermost_ == nullptr) return;
  inside_ = owner.save_device();
  owner.restore_device(outermost_->previous_);
  innermost_ = std::exchange(detail::call_context.guard, nullptr);
}

detail::Unguarded::~Unguarded() {
  if (outermost_ == nullptr) return;
  detail::call_context.guard = innermost_;
  unless_device_is_lost([&] {
    outermost_->previous_ = outermost_->owner_->save_device();
    outermost_->owner_->restore_device(inside_);
  });
}

}  // namespace opwright
