// What a body that was compiled for a GPU is launched with.
#pragma once

#include <cuda_runtime_api.h>

#include "opwright/bodies/call.h"

namespace opwright::bodies {

// For one position: how many threads could share its loops, the bytes of its arrays, and those of
// each thread's. If `is_guessed`, some size depends on the data.
struct DeviceEstimate {
  double width;
  double team_bytes;
  double thread_bytes;
  double is_guessed;
};

// The memory that a launch's arrays come from. Its first word counts the bytes that are taken.
struct Workspace {
  char* data;
  size_t bytes;
};

struct Grid {
  int64_t sizes[kLeadingAxes];
  Workspace workspace;
  int teams;
  int team_size;
};

struct DeviceCompiled {
  DeviceEstimate (*estimate)(const Arguments& call);
  cudaError_t (*launch)(const int64_t* words, const Grid& grid, cudaStream_t stream);
};

}  // namespace opwright::bodies
