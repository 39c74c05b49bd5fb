// Kernels that report how parallel_for ran them.
#include <atomic>
#include <mutex>
#include <vector>

#include "ops/nested_sum.h"
#include "ops/quota_under.h"
#include "ops/ranges.h"
#include "ops/throw_at.h"
#include "opwright/core/parallel.h"
#include "opwright/core/platform/cpu_quota.h"

namespace cpukit::kernels {

std::vector<int64_t> ranges(int64_t begin, int64_t end, int64_t grain) {
  std::mutex mutex;
  std::vector<int64_t> bounds;
  parallel_for(begin, end, grain, [&](int64_t first, int64_t last) {
    const std::lock_guard lock(mutex);
    bounds.insert(bounds.end(), {first, last});
  });
  return bounds;
}

int64_t nested_sum(int64_t outer, int64_t inner) {
  std::atomic<int64_t> total = 0;
  parallel_for(0, outer, 1, [&](int64_t first, int64_t last) {
    parallel_for(first * inner, last * inner, 1, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) total += i;
    });
  });
  return total;
}

int64_t quota_under(std::string_view root) { return detail::cpu_quota(std::string(root)); }

void throw_at(int64_t index, int64_t count) {
  parallel_for(0, count, 1, [&](int64_t first, int64_t last) {
    OPWRIGHT_CHECK(last <= index, "reached ", index, " in a range from ", first);
  });
}

}  // namespace cpukit::kernels
