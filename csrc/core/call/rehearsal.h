// Asks an entry point what a call would give, without making it.
//
// This is how a tracer or a host gets the verdict and the message of the real call. It is only for
// operators that have a contract or a shape function: any other would run its kernel.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "opwright/core/tensor/tensor_base.h"

namespace opwright {

// All that is known of a new result before the kernel has run.
struct Outline {
  static constexpr int64_t kUnknown = -1;

  Dims sizes;   // kUnknown where the data decides
  Dims limits;  // for each such size in turn, its bound or kUnknown
  Dims order;   // the axes from slowest to fastest; empty if that is row-major
  ScalarType dtype{};
  bool is_present = true;
  bool on_host = false;  // it is on the CPU, whichever device the call is on

  // Of a dense tensor that has these sizes in `order`.
  Dims strides_for(IntSpan actual) const;
};

// While one exists, an entry point on this thread makes its checks, leaves the outlines of its new
// results here, and throws `Over`. It reads no element, and needs no device and no kernel.
class Rehearsal {
 public:
  struct Over : Error {
    Over() : Error(ErrorKind::Runtime, "the rehearsal is over") {}
  };

  Rehearsal();
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;
  ~Rehearsal();

  // Lets the author's own code call operators in earnest, without ending the rehearsal.
  class Pause {
   public:
    Pause() : paused_(std::exchange(current(), nullptr)) {}
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause() { current() = paused_; }

   private:
    Rehearsal* paused_;
  };

  // Absent until an entry point has accepted its call.
  const std::optional<std::vector<Outline>>& results() const { return results_; }

  // Thread-local storage is slow in a shared library, and every call asks.
  static bool is_active() {
    return count_.load(std::memory_order_relaxed) != 0 && current() != nullptr;
  }
  [[noreturn]] static void finish(std::initializer_list<const Outline*> results);
  [[noreturn]] static void finish_with(std::vector<Outline> results);

 private:
  static Rehearsal*& current();

  static inline std::atomic<int> count_{0};  // on all threads
  Rehearsal* outer_;
  std::optional<std::vector<Outline>> results_;
};

// A storage with no memory and room for anything. Its views stand for a rehearsal's arguments, and
// only views of the same one can overlap.
TensorBase placeholder_storage(Device device);

}  // namespace opwright
