// How much CPU time a container allows.
#pragma once

#include <cstdint>
#include <string>

namespace opwright::detail {

// The CPUs that the process's control groups let it keep busy, rounded up, or the largest integer
// if they set no limit. `root` is where the file system starts.
int64_t cpu_quota(const std::string& root = "");

}  // namespace opwright::detail
