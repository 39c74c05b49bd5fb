// XLA's stream and allocator, for one call on a GPU.
#pragma once

#include "opwright/hosts/lent_memory.h"
#include "opwright/hosts/xla/abi.h"

namespace opwright::xla {

class Runtime final : hosts::LentMemory {
 public:
  explicit Runtime(const CallFrame& frame) : api_(*frame.api), context_(frame.context) {}
  ~Runtime() { end(); }

 private:
  StreamHandle current_stream(Device device) override;
  Block take(Device device, size_t nbytes) override;
  void give_back(const Block& block) noexcept override;

  // Raises with XLA's own message, unless `failure` is null.
  void check(Failure* failure, ErrorKind kind) const;
  void destroy(Failure* failure) const noexcept;

  const Api& api_;
  Context* context_;
};

}  // namespace opwright::xla
