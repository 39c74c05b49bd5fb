// All that a body needs on a GPU.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>

#include "opwright/bodies/launch.h"
#include "opwright/bodies/sines.h"
#include "opwright/toolkit/atomics.h"

namespace opwright::bodies {

inline constexpr int kLargestTeam = 256;
inline constexpr int kLoneThreadsInBlock = 64;

// One position of a launch.
struct DeviceCall : Arguments {
  template <class T, int Rank>
  __device__ Strided<T, Rank> operand(int offset) const {
    int64_t shift = 0;
    for (int axis = 0; axis < kLeadingAxes; ++axis)
      shift += position[axis] * words[offset + 1 + axis];
    return own_axes<T, Rank>(offset, shift, 0);
  }

  __device__ static void fail(Fault /*fault*/, const char* format, long long first = 0,
                              long long second = 0) {
    printf(format, first, second);
    printf("\n");
    __trap();
  }

  int64_t position[kLeadingAxes];
};

// Memory for one thread's own arrays.
struct Thread {
  __device__ void* allocate(size_t bytes) const {
    const unsigned long long size = (bytes + 15) / 16 * 16;
    const unsigned long long end =
        16 + size + atomicAdd(reinterpret_cast<unsigned long long*>(workspace.data), size);
    if (end > workspace.bytes || end < size)
      DeviceCall::fail(Fault::Runtime,
                       "a body's arrays need more than %lld bytes of the GPU's memory",
                       static_cast<long long>(workspace.bytes));
    return workspace.data + (end - size);
  }
  __device__ static void release(void* /*data*/) {}
  __device__ static void zero(void* data, size_t bytes) { memset(data, 0, bytes); }
  __device__ static void copy(void* to, const void* from, size_t bytes) { memcpy(to, from, bytes); }

  Workspace workspace;
};

// The threads that compute a position: one, or a whole block. All of them must make each call.
struct Team {
  __device__ void wait() const {
    if (size > 1) __syncthreads();
  }

  template <class Write>
  __device__ void once(const Write& write) const {
    wait();
    if (rank == 0) write();
    wait();
  }

  template <class T, class Combine>
  __device__ T reduce(T value, const Combine& combine) const {
    if (size == 1) return value;
    __shared__ T values[kLargestTeam];
    wait();
    values[rank] = value;
    for (int distance = size / 2; distance > 0; distance /= 2) {
      wait();
      if (rank < distance) values[rank] = combine(values[rank], values[rank + distance]);
    }
    wait();
    return values[0];
  }

  __device__ void* allocate(size_t bytes) const {
    void* const own = rank == 0 ? thread.allocate(bytes) : nullptr;
    return reduce(own, [](void* first, void* /*other*/) { return first; });
  }
  __device__ static void release(void* /*data*/) {}
  __device__ void zero(void* data, size_t bytes) const {
    each_byte(bytes, [&](size_t i) { static_cast<char*>(data)[i] = 0; });
  }
  __device__ void copy(void* to, const void* from, size_t bytes) const {
    each_byte(bytes,
              [&](size_t i) { static_cast<char*>(to)[i] = static_cast<const char*>(from)[i]; });
  }

  template <class Visit>
  __device__ void each_byte(size_t bytes, const Visit& visit) const {
    wait();
    for (size_t i = rank; i < bytes; i += size) visit(i);
    wait();
  }

  int rank;
  int size;
  Thread thread;
};

template <class T>
__device__ void add_atomically(T& element, T term) {
  toolkit::atomic_add(&element, term);
}

// The positions that one team takes.
struct Turns {
  __device__ bool next(DeviceCall& call) {
    int64_t left = position;
    for (int axis = kLeadingAxes - 1; axis >= 0; left /= grid.sizes[axis--])
      call.position[axis] = left % grid.sizes[axis];
    position += grid.teams;
    return left == 0;
  }

  const Grid& grid;
  int64_t position;
};

template <int Size>
struct Words {
  int64_t words[Size];
};

// `Body::run(call, turns, team)` declares its arrays and then takes its turns, so that the arrays'
// memory serves them all.
template <class Body, int Size>
__global__ void __launch_bounds__(kLargestTeam)
    body_kernel(const __grid_constant__ Words<Size> given, const Grid grid) {
  const bool is_alone = grid.team_size == 1;
  const int64_t first = is_alone ? int64_t{blockIdx.x} * blockDim.x + threadIdx.x : blockIdx.x;
  if (first >= grid.teams) return;
  const Team team{is_alone ? 0 : static_cast<int>(threadIdx.x), grid.team_size, {grid.workspace}};
  Body::run({{given.words}, {}}, {grid, first}, team);
}

template <class Body, int Size>
cudaError_t launch(const int64_t* words, const Grid& grid, cudaStream_t stream) {
  Words<Size> given;
  memcpy(given.words, words, sizeof(given));
  const int threads = grid.team_size == 1 ? kLoneThreadsInBlock : grid.team_size;
  const int blocks = grid.team_size == 1 ? (grid.teams - 1) / threads + 1 : grid.teams;
  body_kernel<Body, Size><<<blocks, threads, 0, stream>>>(given, grid);
  return cudaGetLastError();
}

}  // namespace opwright::bodies
