// Plans a body's launch, finds memory for its arrays, and launches it.
#pragma once

#include "opwright/bodies/gpu/plan.h"
#include "opwright/bodies/words.h"
#include "opwright/cuda/launch.h"
#include "opwright/cuda/properties.h"
#include "opwright/toolkit/tensors.h"

namespace opwright::bodies {

inline bool spans_2_to_the_31(const Slot& slot) {
  if (slot.tensor == nullptr) return false;
  int64_t span = 0;
  for (int64_t axis = 0; axis < slot.tensor->dim(); ++axis)
    span += (slot.tensor->sizes()[axis] - 1) * std::abs(slot.tensor->strides()[axis]);
  return span >= INT32_MAX / slot.parts();
}

// How many blocks can run at once matters only to teams of several, and depends on the plan.
inline void choose(GpuPlan& plan, const DeviceCompiled& compiled, bool is_vast) {
  for (int assumed = 4, resident = 0;; assumed = resident) {
    plan.choose(assumed);
    if (!plan.cooperates()) return;
    OPWRIGHT_CUDA_CHECK(compiled.resident_blocks(&resident, plan.shared_bytes, is_vast));
    if (resident >= assumed || resident == 0) return;
  }
}

// One allocation has the board, each level's arrays that are not in shared memory, and the heap.
inline TensorBase make_workspace(GpuPlan& plan, Grid& grid, cudaStream_t stream) {
  grid.heap_bytes = plan.heap_bytes();
  const bool has_board = plan.cooperates() || grid.heap_bytes > 0;
  const auto bytes_of = [&](const LevelPlan& level) {
    const uint64_t teams = uint64_t{plan.blocks} * plan.threads_in_block >> level.shift;
    return level.shared_offset < 0 ? static_cast<double>(level.stride) * static_cast<double>(teams)
                                   : 0;
  };
  double bytes = static_cast<double>(grid.heap_bytes + (has_board ? sizeof(Board) : 0));
  for (const LevelPlan& level : plan.levels) bytes += bytes_of(level);
  if (bytes == 0) return {};

  TensorBase workspace = toolkit::empty({static_cast<int64_t>(std::min(bytes, 0x1p62))}, kUInt8);
  char* next = static_cast<char*>(workspace.data_ptr());
  if (has_board) {
    grid.board = reinterpret_cast<Board*>(next);
    OPWRIGHT_CUDA_CHECK(cudaMemsetAsync(next, 0, offsetof(Board, offers), stream));
    next += sizeof(Board);
  }
  for (LevelPlan& level : plan.levels) {
    level.start = level.shared_offset < 0 ? next : nullptr;
    next += static_cast<size_t>(bytes_of(level));
  }
  grid.heap = next;
  return workspace;
}

inline void launch_positions(cudaStream_t stream, const DeviceCompiled& compiled, const Run& run,
                             Grid grid, bool is_vast) {
  std::vector<LevelEstimate> levels(compiled.levels);
  std::vector<SumEstimate> sums(compiled.sums);
  compiled.estimate(run, levels.data(), sums.data());
  GpuPlan plan(levels, sums, cuda::device_properties().multiprocessor_count);
  is_vast = is_vast || plan.has_vast_array();
  choose(plan, compiled, is_vast);
  grid.teams = static_cast<int>(plan.teams);
  const TensorBase workspace = make_workspace(plan, grid, stream);
  const Launch launch{run,         plan.levels.data(),    plan.copies.data(), grid,
                      plan.blocks, plan.threads_in_block, plan.shared_bytes,  is_vast};
  OPWRIGHT_CUDA_CHECK(compiled.launch(launch, stream));
}

// A kernel finds a position's place along the last axes of `...` by 32-bit division.
inline constexpr int64_t kMostInLaunch = int64_t{1} << 30;

// The last axis is 1, and one that is missing has size 1.
inline int64_t size_from_end(const Positions& positions, int back) {
  return back <= positions.axes() ? positions.size(positions.axes() - back) : 1;
}

// A launch takes whole rows of as many last axes as it can, and ends where the next axis does.
inline int64_t positions_in_launch(const Positions& positions, int64_t first) {
  int64_t row = 1;
  int64_t all_rows = size_from_end(positions, 1);
  for (int back = 2; back <= kLeadingAxes && all_rows <= kMostInLaunch; ++back) {
    row = all_rows;
    all_rows *= size_from_end(positions, back);
  }
  return std::min(all_rows - first % all_rows, kMostInLaunch / row * row);
}

[[gnu::noinline]] inline void run_on_gpu(cudaStream_t stream, const DeviceCompiled& compiled,
                                         std::span<const Slot> slots, std::span<int64_t> words) {
  const Positions positions(slots, words.data());
  const Totals totals(slots, words.data());
  if (positions.count() == 0) return totals.finish();

  const auto divisor = [&](int back) {
    return cuda::detail::Divisor(std::min(size_from_end(positions, back), kMostInLaunch));
  };
  const Grid grid{divisor(1), divisor(2)};
  const bool is_vast = std::ranges::any_of(slots, spans_2_to_the_31);
  std::vector<int64_t> moved(words.begin(), words.end());
  for (int64_t first = 0, count = 0; first < positions.count(); first += count) {
    count = positions_in_launch(positions, first);
    positions.move(moved.data(), words.data(), first);
    launch_positions(stream, compiled, {{moved.data()}, count}, grid, is_vast);
  }
  totals.finish();
}

}  // namespace opwright::bodies
