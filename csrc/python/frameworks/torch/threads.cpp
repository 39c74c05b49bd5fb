// PyTorch's threads are OpenMP's, which are reached through the runtime that it has loaded.
//
// GNU's runtime hangs in a forked child, waiting for threads that only the parent has. So a child
// never uses it, and a parent that has used it stops those threads first, lest a child's first
// PyTorch operator hang where it would not have without us.
#include "opwright/python/frameworks/torch/threads.h"

#include <pthread.h>

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <utility>

#include "opwright/core/loops/host_threads.h"
#include "opwright/core/platform/target.h"
#include "opwright/hosts/libtorch_shim.h"

namespace opwright::python::torch {
namespace {

struct OpenMp {
  void (*parallel)(void (*body)(void*), void* context, unsigned threads, unsigned flags);
  int (*thread_number)();
  int (*max_threads)();
  int (*in_parallel)();
  int (*pause)(int kind);
};

constinit OpenMp openmp{};
constinit bool is_openmp_usable = false;
thread_local bool has_started_team = false;

// The fork may have come before this library was loaded, so only the kernel knows.
bool may_be_forked() {
  constexpr unsigned kForkedWithoutExec = 0x40;
  char status[256] = {};
  if (FILE* file = std::fopen("/proc/self/stat", "re")) {
    status[std::fread(status, 1, sizeof(status) - 1, file)] = '\0';
    std::fclose(file);
  }
  const char* after_name = std::strrchr(status, ')');
  if (after_name == nullptr) return true;
  unsigned flags = kForkedWithoutExec;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the kernel wrote it
  std::sscanf(after_name, ") %*s %*s %*s %*s %*s %*s %u", &flags);
  return (flags & kForkedWithoutExec) != 0;
}

// PyTorch's own function also passes its setting on to a new thread's OpenMP, but 2.9 lacks it.
int count_threads() {
  uint32_t count = 1;
  if (libtorch::shim.torch_get_num_threads == nullptr) return openmp.max_threads();
  libtorch::shim.torch_get_num_threads(&count);
  return static_cast<int>(count);
}

bool run_on_team(void (*work)(void*, int), void* context) {
  if (!is_openmp_usable) return false;
  if (openmp.in_parallel() != 0) {
    work(context, 0);
    return true;
  }
  has_started_team = true;
  auto body = [&] { work(context, openmp.thread_number()); };
  // The whole team, as a smaller one would end the other threads, for PyTorch to start again.
  openmp.parallel([](void* shared) { (*static_cast<decltype(body)*>(shared))(); }, &body, 0, 0);
  return true;
}

void stop_team() {
  constexpr int kSoftPause = 1;
  if (std::exchange(has_started_team, false)) openmp.pause(kSoftPause);
}

}  // namespace

void share_threads() {
  using libtorch::find_function;
  static constexpr opwright::detail::HostThreads threads{count_threads, run_on_team};
  if (opwright::detail::has_host_threads()) return;
  if (!libtorch::load_shim()) return;
  const bool has_openmp = find_function(openmp.max_threads, "omp_get_max_threads");
  if (!has_openmp && libtorch::shim.torch_get_num_threads == nullptr) return;
  // ThreadSanitizer cannot see how OpenMP orders its threads.
  is_openmp_usable = find_function(openmp.parallel, "GOMP_parallel") &&
                     find_function(openmp.thread_number, "omp_get_thread_num") &&
                     find_function(openmp.in_parallel, "omp_in_parallel") &&
                     find_function(openmp.pause, "omp_pause_resource_all") &&
                     __tsan_acquire == nullptr && !may_be_forked() &&
                     pthread_atfork(stop_team, nullptr, [] { is_openmp_usable = false; }) == 0;
  opwright::detail::use_host_threads(threads);
}

}  // namespace opwright::python::torch
