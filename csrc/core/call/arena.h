// Holds what one call's arguments need while it lasts. Most calls never touch the heap.
#pragma once

#include <cstddef>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace opwright::detail {

class Arena {
 public:
  Arena() noexcept {}  // NOLINT: `= default` would have the buffer zeroed on every call
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() {
    for (const Cleanup* each = cleanups_; each != nullptr;) {
      const Cleanup cleanup = *each;
      cleanup.run(cleanup.objects, cleanup.count);
      each = cleanup.next;
    }
  }

  // Uninitialised, and never destroyed.
  template <class T>
  T* take(size_t count = 1) {
    static_assert(alignof(T) <= kAlignment);
    return static_cast<T*>(allocate(count * sizeof(T)));
  }

  template <class T, class... Arguments>
  T& make(Arguments&&... arguments) {
    Cleanup* cleanup = reserve_cleanup<T>();
    T* object = new (take<T>()) T{std::forward<Arguments>(arguments)...};
    destroy_later(cleanup, object, 1);
    return *object;
  }

  template <class T>
  std::span<T> make_array(size_t count) {
    Cleanup* cleanup = reserve_cleanup<T>();
    T* objects = take<T>(count);
    for (size_t i = 0; i < count; ++i) new (objects + i) T();
    destroy_later(cleanup, objects, count);
    return {objects, count};
  }

 private:
  struct Cleanup {
    void (*run)(void* objects, size_t count);
    void* objects;
    size_t count;
    const Cleanup* next;
  };

  static constexpr size_t kAlignment = alignof(Cleanup);
  static constexpr size_t kBlockSize = 2048;

  // Room is taken before the object is built, so that nothing can fail once it exists.
  template <class T>
  Cleanup* reserve_cleanup() {
    if constexpr (std::is_trivially_destructible_v<T>) return nullptr;
    return take<Cleanup>();
  }

  template <class T>
  void destroy_later(Cleanup* cleanup, T* objects, size_t count) noexcept {
    if constexpr (!std::is_trivially_destructible_v<T>) {
      const auto destroy = [](void* erased, size_t size) {
        for (T& each : std::span(static_cast<T*>(erased), size)) each.~T();
      };
      cleanups_ = new (cleanup) Cleanup{destroy, objects, count, cleanups_};
    }
  }

  void* allocate(size_t size) {
    size = (size + kAlignment - 1) / kAlignment * kAlignment;
    if (size > static_cast<size_t>(end_ - next_)) add_block(size);
    return std::exchange(next_, next_ + size);
  }

  // A block begins with the record that frees it, which runs after those of all that it holds.
  [[gnu::cold, gnu::noinline]] void add_block(size_t size) {
    size += kBlockSize;
    auto* block = static_cast<std::byte*>(::operator new(sizeof(Cleanup) + size));
    const auto free = [](void* memory, size_t /*count*/) { ::operator delete(memory); };
    cleanups_ = new (block) Cleanup{free, block, 1, cleanups_};
    next_ = block + sizeof(Cleanup);
    end_ = next_ + size;
  }

  const Cleanup* cleanups_ = nullptr;
  std::byte* next_ = buffer_;
  std::byte* end_ = buffer_ + kBlockSize;
  alignas(kAlignment) std::byte buffer_[kBlockSize];
};

}  // namespace opwright::detail
