// The search for one alternative of each tensor with which the whole contract fits.
#pragma once

#include <cstddef>
#include <cstdint>

#include "opwright/core/tensor/dims.h"

namespace opwright::contract {

// A contract's steps are run again and again, with the choices in rising order. If every attempt
// fails, the one that came furthest is repeated, and is the one to say what is wrong.
class Choices {
 public:
  // Whether to run the steps once more.
  bool advance() {
    if (state_ == State::Trying) {
      state_ = State::Strict;
      return false;
    }
    state_ = state_ == State::Strict || step_back() ? State::Trying : State::Strict;
    depth_ = 0;
    progress_ = 0;
    return true;
  }

  bool has_failed() const { return state_ == State::Failed; }

  // Ends this attempt. False for the last one, whose fault is an error.
  bool give_up() {
    if (state_ == State::Strict) return false;
    state_ = State::Failed;
    return true;
  }

  void count_step() { ++progress_; }

  // The first alternative that the next tensor may have.
  size_t first_untried() const { return depth_ < path_.size() ? path_[depth_] : 0; }
  void take(size_t alternative) {
    if (depth_ == path_.size()) path_.push_back(0);
    path_[depth_++] = static_cast<int64_t>(alternative);
  }

 private:
  enum class State : uint8_t { Strict, Trying, Failed };

  // Moves the latest choice on or, if there is none, returns to the best attempt.
  bool step_back() {
    path_.resize(depth_);
    if (progress_ > best_progress_) {
      best_progress_ = progress_;
      best_ = path_;
    }
    if (path_.empty()) {
      path_ = best_;
      return false;
    }
    ++path_.back();
    return true;
  }

  State state_ = State::Strict;
  int progress_ = 0;
  int best_progress_ = -1;
  size_t depth_ = 0;
  Dims path_;
  Dims best_;
};

}  // namespace opwright::contract
