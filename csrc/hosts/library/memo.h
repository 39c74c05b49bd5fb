// Checks a call once, for as long as only its addresses change.
//
// A server makes the same calls again and again. Where the verdict cannot depend on an address, a
// call that is like a recent one on the CPU goes straight to the kernel.
#pragma once

#include <bit>
#include <memory>
#include <vector>

#include "opwright/core/call/launch.h"
#include "opwright/hosts/library/exports.h"

namespace opwright::library {

class Memo {
 public:
  // This thread's record for such a call. It may be that of another.
  static Memo& of(const Export& callee, const OpwrightValue* arguments) {
    auto key = reinterpret_cast<uint64_t>(&callee);
    if (callee.parameters.size() != 0 && arguments->tag == OPWRIGHT_TENSOR) {
      const OpwrightTensor& first = *arguments->as.tensor;
      if (first.ndim > 0 && first.ndim <= kMostDims && first.shape != nullptr) {
        key += static_cast<uint64_t>(first.shape[0]) +
               (static_cast<uint64_t>(first.shape[first.ndim - 1]) << 20);
      }
    }
    return (memos_ != nullptr ? memos_ : make_memos())[key * kSpreader >> (64 - kBits)];
  }

  // Whether these are the recorded call's arguments. If so, the kernel's now have their memory.
  bool take_arguments(const Export& callee, const OpwrightValue* arguments) {
    if (callee_ != &callee || is_running_) return false;
    Operand* operand = operands_.data();
    for (const OpwrightValue& kept : values_) {
      const OpwrightValue& given = *arguments++;
      if (given.tag != kept.tag) return false;
      const bool agrees =
          kept.tag == OPWRIGHT_TENSOR ? operand++->take(given.as.tensor) : are_equal(given, kept);
      if (!agrees) return false;
    }
    return true;
  }

  // Likewise for a result's memory, which must also lie apart from all that came before it.
  bool take_result(size_t index, const OpwrightTensor* buffer) {
    Operand& result = operands_[first_result_ + index];
    if (!result.take(buffer)) return false;
    for (const Operand* other = operands_.data(); other != &result; ++other) {
      if (other->begin < result.begin + result.bytes &&
          result.begin < other->begin + other->bytes) {
        return false;
      }
    }
    return true;
  }

  // Once it has taken everything. A kernel that calls the library must not disturb this record.
  void launch() {
    misses_ = 1;
    const Running running(*this);
    launch_->run();
  }

  // Hosts differ in the layouts that they give to results.
  bool was_made_by(const OpwrightHost& host) const { return host.place == place_; }

  // Makes a call whose arguments it has taken, with results from a host that allocates them.
  OpwrightStatus repeat(OpwrightHost& host) noexcept;

  // Makes a call in full, and now and then records it.
  OpwrightStatus run(const Export& callee, const OpwrightValue* arguments, OpwrightHost& host);

 private:
  class Recorder;

  static constexpr int kBits = 8;
  static constexpr int32_t kMostDims = 6;
  static constexpr uint64_t kSpreader = 0x9E3779B97F4A7C15;
  // Calls that share a record, and those that cannot be kept, would otherwise pay every time.
  static constexpr unsigned kPatience = 64;

  // One of the kernel's tensors. It has elements, and no negative stride.
  struct Operand {
    bool take(const OpwrightTensor* view) {
      if (view == nullptr || view->data == nullptr || view->ndim != ndim ||
          std::bit_cast<uint32_t>(view->dtype) != std::bit_cast<uint32_t>(dtype) ||
          view->device.type != kCpu.type) {
        return false;
      }
      if (ndim != 0 && (view->shape == nullptr || (view->strides == nullptr && !is_dense)))
        return false;
      const int64_t* given_strides = view->strides != nullptr ? view->strides : strides;
      for (int32_t d = 0; d < ndim; ++d) {
        if (view->shape[d] != shape[d] || given_strides[d] != strides[d]) return false;
      }
      char* data = static_cast<char*>(view->data) + view->byte_offset;
      begin = reinterpret_cast<uintptr_t>(data);
      impl->storage.memory().data = impl->data = data;
      return (begin & misalignment) == 0;
    }

    static constexpr OpwrightDevice kCpu{1, 0};

    detail::TensorImpl* impl;
    uintptr_t begin;
    uintptr_t bytes;
    uintptr_t misalignment;
    OpwrightDtype dtype;
    int32_t ndim;
    bool is_dense;
    int64_t shape[kMostDims];
    int64_t strides[kMostDims];
  };

  struct Running {
    explicit Running(Memo& running) : memo(running) { memo.is_running_ = true; }
    ~Running() { memo.is_running_ = false; }
    Memo& memo;
  };

  // Only these kinds are ever kept.
  static bool are_equal(const OpwrightValue& a, const OpwrightValue& b) {
    if (a.tag == OPWRIGHT_NONE) return true;
    if (a.tag == OPWRIGHT_DTYPE) {
      return std::bit_cast<uint32_t>(a.as.dtype) == std::bit_cast<uint32_t>(b.as.dtype);
    }
    return a.tag == OPWRIGHT_FLOAT
               ? std::bit_cast<uint64_t>(a.as.real[0]) == std::bit_cast<uint64_t>(b.as.real[0])
               : a.as.integer == b.as.integer;
  }

  [[gnu::cold]] static Memo* make_memos();

  // A `thread_local` with a destructor costs a second look-up on every use.
  static inline constinit thread_local Memo* memos_ = nullptr;

  const Export* callee_ = nullptr;
  decltype(OpwrightHost::place) place_ = nullptr;
  std::vector<OpwrightValue> values_;
  std::vector<Operand> operands_;
  size_t first_result_ = 0;
  std::unique_ptr<detail::Launch> launch_;
  unsigned misses_ = 0;
  bool is_running_ = false;
};

// Makes a call for a host that allocates the results, by the quickest way.
inline OpwrightStatus run_operator(const Export& callee, const OpwrightValue* arguments,
                                   OpwrightHost& host) {
  if (!callee.row.is_repeatable) return callee.run(arguments, host);
  Memo& memo = Memo::of(callee, arguments);
  const bool is_repeat = memo.was_made_by(host) && memo.take_arguments(callee, arguments);
  return is_repeat ? memo.repeat(host) : memo.run(callee, arguments, host);
}

}  // namespace opwright::library
