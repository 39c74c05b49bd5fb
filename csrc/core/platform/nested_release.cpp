#include "opwright/core/platform/nested_release.h"

#include <new>
#include <utility>

namespace opwright {
namespace {

struct PendingRelease {
  void (*release)(void*);
  void* owner;
  PendingRelease* next;
};

// The list of the outermost call on this thread.
thread_local PendingRelease** pending_releases = nullptr;

}  // namespace

void release_flat(void (*release)(void*), void* owner) noexcept {
  if (PendingRelease** list = pending_releases) {
    auto* deferred = new (std::nothrow) PendingRelease{release, owner, *list};
    if (deferred == nullptr) return detail::run_release(release, owner);
    *list = deferred;
    return;
  }
  PendingRelease* first = nullptr;
  pending_releases = &first;
  detail::run_release(release, owner);
  while (first != nullptr) {
    const PendingRelease next = *first;
    delete std::exchange(first, next.next);
    detail::run_release(next.release, next.owner);
  }
  pending_releases = nullptr;
}

}  // namespace opwright
