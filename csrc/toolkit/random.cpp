#include "opwright/toolkit/random.h"

#include "opwright/core/backend.h"
#include "opwright/core/call/context.h"

namespace opwright::toolkit {

Seed draw_seed(const std::optional<Generator>& generator) {
  const Device device = detail::call_context.device;
  if (Backend& owner = backend(device.type()); owner.is_capturing(owner.current_stream(device))) {
    fail(ErrorKind::Runtime, "a seed cannot be drawn while a CUDA graph is being captured: every ",
         "replay would give the same numbers. Call this operator outside the graph");
  }
  detail::SeedSource* source = generator.value_or(Generator()).source();
  if (source == nullptr) source = detail::DefaultSeeds::active();
  return {source != nullptr ? source->next() : detail::system_seed()};
}

uint64_t FixedSeeds::next() {
  if (drawn_++ == 0) return seed_;
  // A stream that no tensor has enough elements to reach.
  Philox numbers({seed_}, UINT64_MAX, drawn_);
  const uint64_t high = numbers.bits();
  return high << 32 | numbers.bits();
}

}  // namespace opwright::toolkit
