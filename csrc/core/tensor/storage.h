// A block of memory and the means to give it back.
#pragma once

#include <cstddef>
#include <utility>

#include "opwright/core/device/device.h"

namespace opwright {

// The plain description of a block.
struct Memory {
  void* data = nullptr;
  size_t nbytes = 0;
  Device device{};
  // Called once, on any thread, when the last tensor over the block is gone. Must not throw.
  void (*release)(const Memory&) = nullptr;
  void* context = nullptr;  // for `release`
  bool read_only = false;
  bool pinned = false;
  bool is_exposed = false;  // another library may be using it, in ways that we cannot see
  // A host wants it back when its call ends. `context` is then a handle, to which the new tensor is
  // assigned, so that it can be moved to other memory if the kernel keeps it.
  bool is_lent = false;
};

// Owns a block: `Storage({.data = p, .nbytes = n, .device = d, .release = f})`.
class Storage {
 public:
  Storage() = default;
  explicit Storage(const Memory& memory) : memory_(memory) {}
  Storage(Storage&& other) noexcept : memory_(other.memory_) { other.memory_.release = nullptr; }
  Storage& operator=(Storage&& other) noexcept {
    std::swap(memory_, other.memory_);
    return *this;
  }
  ~Storage() {
    if (memory_.release != nullptr) memory_.release(memory_);
  }

  const Memory& memory() const { return memory_; }
  Memory& memory() { return memory_; }
  // Makes an empty storage own a block, whose bounds are given apart. It is filled in place: copies
  // of a `Memory` that has just been written stall the CPU, and cost a third of a small borrow.
  void adopt(const Memory& memory, void* data, size_t nbytes) noexcept {
    memory_ = memory;
    memory_.data = data;
    memory_.nbytes = nbytes;
  }
  // Leaves the block for someone else to release.
  void disown() { memory_.release = nullptr; }

 private:
  Memory memory_;
};

}  // namespace opwright
