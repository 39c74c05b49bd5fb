// What a host lends to the runtime for one call, and how it hears of a failure.
#pragma once

#include <optional>

#include "opwright/core/stream.h"
#include "opwright/hosts/table.h"

namespace opwright::hosts {

// While one exists, work on a device uses the host's stream and memory, if it offers them.
class HostScope final : ForeignRuntime {
 public:
  explicit HostScope(OpwrightHost& host) : host_(host) {
    if (host.stream != nullptr) scope_.emplace(static_cast<ForeignRuntime*>(this));
  }

 private:
  StreamHandle current_stream(Device device) override;
  Storage allocate(Device device, size_t nbytes) override;

  OpwrightHost& host_;
  std::optional<ForeignScope> scope_;
};

// Tells the host about the exception that is being handled.
[[gnu::cold]] OpwrightStatus report_exception(OpwrightHost& host) noexcept;

}  // namespace opwright::hosts
