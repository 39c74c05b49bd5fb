// Where a call's random seeds come from.
#pragma once

#include <cstdint>

#include "opwright/core/call/context.h"

namespace opwright {
namespace detail {

class SeedSource {
 public:
  virtual uint64_t next() = 0;

 protected:
  ~SeedSource() = default;
};

// From the operating system, for a call that has neither a generator nor a framework.
uint64_t system_seed();

}  // namespace detail

// What a `Generator?` argument holds. Its copies draw from one source, which outlives the call.
class Generator {
 public:
  Generator() = default;
  Generator(detail::SeedSource& source) : source_(&source) {}

  // Null for the default one.
  detail::SeedSource* source() const { return source_; }

 private:
  detail::SeedSource* source_ = nullptr;
};

}  // namespace opwright
