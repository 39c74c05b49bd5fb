// Where a call's random seeds come from.
#pragma once

#include <cstdint>
#include <utility>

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

// Serves this thread's calls that are given no generator, for as long as it lives.
class DefaultSeeds {
 public:
  explicit DefaultSeeds(SeedSource& source) : previous_(std::exchange(active_, &source)) {}
  DefaultSeeds(const DefaultSeeds&) = delete;
  DefaultSeeds& operator=(const DefaultSeeds&) = delete;
  ~DefaultSeeds() { active_ = previous_; }

  static SeedSource* active() { return active_; }

 private:
  static inline thread_local SeedSource* active_ = nullptr;
  SeedSource* previous_;
};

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
