// Releases what another library owns, without unbounded recursion.
#pragma once

namespace opwright {

// Calls `release(owner)`. An array that has gone back and forth between libraries is the end of a
// chain of owners, each of which releases the next. So a call made from within `release` is put off
// until the outermost one has returned.
void release_flat(void (*release)(void* owner), void* owner) noexcept;

namespace detail {
// Makes each of those calls. The Python runtime puts a more careful function here.
inline void (*run_release)(void (*)(void*), void*) = [](void (*release)(void*), void* owner) {
  release(owner);
};
}  // namespace detail

}  // namespace opwright
