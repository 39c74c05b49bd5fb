// Chooses how many threads each position gets, finds memory for its arrays, and launches a body.
#pragma once

#include <algorithm>
#include <vector>

#include "opwright/bodies/launch.h"
#include "opwright/bodies/words.h"
#include "opwright/cuda/launch.h"
#include "opwright/cuda/properties.h"
#include "opwright/toolkit/tensors.h"

namespace opwright::bodies {

inline void run_on_gpu(cudaStream_t stream, const DeviceCompiled& compiled,
                       std::span<const Slot> slots, std::span<int64_t> words) {
  // Fewer teams run at once if their arrays would take more than this.
  constexpr double kUsualBytes = 1 << 28;
  const Positions positions(slots, words.data());
  const Totals totals(slots, words.data());
  if (positions.count() == 0) return totals.finish();

  Grid grid{};
  int64_t count = 1;
  for (int back = 1; back <= kLeadingAxes; ++back) {
    count *= grid.sizes[kLeadingAxes - back] =
        back <= positions.axes() ? positions.size(positions.axes() - back) : 1;
  }
  const DeviceEstimate estimate = compiled.estimate({words.data()});
  grid.team_size = estimate.width < 16 ? 1 : estimate.width < 512 ? 32 : 256;
  const double bytes = estimate.team_bytes + estimate.thread_bytes * grid.team_size;
  // An array that grows leaves its earlier memory behind, and a guess may be far too small.
  const double each = estimate.is_guessed != 0 ? std::max(8 * bytes, 1024.0 * 64) : bytes;
  const double resident =
      cuda::device_properties().multiprocessor_count * (grid.team_size == 1 ? 2048.0 : 32.0);
  grid.teams = static_cast<int>(std::max(
      1.0, std::min({static_cast<double>(count), resident, kUsualBytes / std::max(each, 1.0)})));

  TensorBase workspace;
  if (each > 0) {
    const double size =
        std::max(each * grid.teams, estimate.is_guessed != 0 ? kUsualBytes : 0) + 16;
    workspace = toolkit::empty({static_cast<int64_t>(std::min(size, 0x1p62))}, kUInt8);
    grid.workspace = {static_cast<char*>(workspace.data_ptr()),
                      static_cast<size_t>(workspace.numel())};
  }
  std::vector<int64_t> own(words.begin(), words.end());
  for (int64_t first = 0; first < positions.count(); first += count) {
    positions.move(own.data(), words.data(), first);
    if (each > 0) OPWRIGHT_CUDA_CHECK(cudaMemsetAsync(grid.workspace.data, 0, 16, stream));
    OPWRIGHT_CUDA_CHECK(compiled.launch(own.data(), grid, stream));
  }
  totals.finish();
}

}  // namespace opwright::bodies
