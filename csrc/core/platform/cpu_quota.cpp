#include "opwright/core/platform/cpu_quota.h"

#include <cstdio>
#include <cstdlib>
#include <limits>

namespace opwright::detail {
namespace {

constexpr int64_t kNoQuota = std::numeric_limits<int64_t>::max();

// Empty for a file that cannot be read.
std::string text_of_file(const std::string& path) {
  std::string text;
  if (std::FILE* file = std::fopen(path.c_str(), "re")) {
    for (int c = std::fgetc(file); c != EOF; c = std::fgetc(file)) text += static_cast<char>(c);
    std::fclose(file);
  }
  return text;
}

// Version 2 has the time allowed and its period in one file, and version 1 in two. No limit is
// written "max" or -1.
int64_t quota_of_group(const std::string& folder) {
  std::string limit;
  for (const char* name : {"/cpu.max", "/cpu.cfs_quota_us", "/cpu.cfs_period_us"}) {
    limit += text_of_file(folder + name);
  }
  char* rest = nullptr;
  const int64_t allowed = std::strtoll(limit.c_str(), &rest, 10);
  const int64_t period = std::strtoll(rest, nullptr, 10);
  return allowed > 0 && period > 0 ? (allowed + period - 1) / period : kNoQuota;
}

}  // namespace

int64_t cpu_quota(const std::string& root) {
  // Each line is "number:controllers:group". Version 2 lists no controllers.
  const std::string lines = text_of_file(root + "/proc/self/cgroup");
  int64_t least = kNoQuota;
  for (size_t start = 0, end = 0; (end = lines.find('\n', start)) != lines.npos; start = end + 1) {
    const size_t first = lines.find(':', start) + 1;
    const size_t last = lines.find(':', first);
    const std::string controllers = ',' + lines.substr(first, last - first) + ',';
    if (controllers != ",," && controllers.find(",cpu,") == controllers.npos) continue;
    const std::string top = root + (controllers == ",," ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    // Every group above limits it too, and a container may see its own as the topmost.
    std::string group = lines.substr(last + 1, end - last - 1) + '/';
    for (size_t slash = 0; (slash = group.rfind('/')) != group.npos;) {
      group.resize(slash);
      if (const int64_t quota = quota_of_group(top + group); quota < least) least = quota;
    }
  }
  return least;
}

}  // namespace opwright::detail
