// Checks each call site of a compiled program once.
//
// XLA's shapes and attributes are fixed, so only the addresses differ from one run of a site to the
// next. Where the verdict cannot depend on those, later runs go straight to the kernel.
#pragma once

#include <memory>
#include <vector>

#include "opwright/core/call/launch.h"
#include "opwright/hosts/xla/abi.h"

namespace opwright::xla {

class Site {
 public:
  // This thread's record for a call on the CPU. It may be that of another call.
  static Site& of(const CallFrame& frame);

  // Runs the kernel and returns true, if this is the call that was recorded.
  bool repeat(const CallFrame& frame);

  // While one exists, the entry point that is called leaves its launch in the site.
  class Recorder final : detail::LaunchRecorder {
   public:
    Recorder(Site& site, const CallFrame& frame) : site_(site), frame_(frame) {}

   private:
    void keep(detail::Launch* launch, std::initializer_list<const TensorBase*> arguments) override;

    Site& site_;
    const CallFrame& frame_;
  };

  // Whether to record a call that could not be repeated. Sites that share a record, and those
  // whose launch cannot be kept, would otherwise pay for it every time.
  bool is_due() { return misses_++ % kPatience == 0; }

 private:
  static constexpr unsigned kPatience = 64;

  std::vector<int64_t> words_;                // all of the call but its addresses
  std::vector<detail::TensorImpl*> tensors_;  // the launch's, one for each of the call's buffers
  std::unique_ptr<detail::Launch> launch_;
  unsigned misses_ = 0;
};

}  // namespace opwright::xla
