// What a host is told of an exception.
#pragma once

#include "opwright/hosts/table.h"

namespace opwright::hosts {

struct Failure {
  OpwrightStatus status;
  const char* message;
};

// Of the exception that is being handled. The message lasts as long as that does.
[[gnu::cold]] Failure current_failure() noexcept;

}  // namespace opwright::hosts
