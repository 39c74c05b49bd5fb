// A pybind11 function holds the GIL, which its worker threads need for their stubs. So the linker
// sends the calls in which it waits for them through here, where it lets go.
#include <optional>

#include "opwright/porting/bridge/thread_state.h"

extern "C" int PyGILState_Check();  // Every Python has it, though its limited API does not.

namespace opwright::aten::internal {
namespace {

template <class... Parameters>
void wait_without_gil(void (*wait)(Parameters...), Parameters... arguments) {
  std::optional<python::WithoutGil> released;
  if (Py_IsInitialized() != 0 && PyGILState_Check() != 0) released.emplace();
  wait(arguments...);
}

// What each thread of an OpenMP region runs.
using Body = void (*)(void*);

template <class... Rest>
void run_region(void (*start)(Body, void*, Rest...), Body body, void* data, Rest... rest) {
  std::pair region(body, data);
  const Body on_each_thread = [](void* shared) {
    const KeptThreadState kept;
    const auto [run, with] = *static_cast<decltype(region)*>(shared);
    run(with);
  };
  wait_without_gil(start, on_each_thread, static_cast<void*>(&region), rest...);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker's names
#define OPWRIGHT_WAIT(name, run, parameters, ...) \
  extern "C" void __real_##name parameters;       \
  extern "C" void __wrap_##name parameters { run(__real_##name, __VA_ARGS__); }
#define OPWRIGHT_LOOP(name)                                                              \
  OPWRIGHT_WAIT(name, run_region,                                                        \
                (Body body, void* data, unsigned threads, long from, long to, long step, \
                 long chunk, unsigned flags),                                            \
                body, data, threads, from, to, step, chunk, flags)

OPWRIGHT_WAIT(_ZNSt6thread4joinEv, wait_without_gil, (void* thread), thread)
OPWRIGHT_WAIT(GOMP_parallel, run_region, (Body body, void* data, unsigned threads, unsigned flags),
              body, data, threads, flags)
OPWRIGHT_WAIT(GOMP_parallel_sections, run_region,
              (Body body, void* data, unsigned threads, unsigned count, unsigned flags), body, data,
              threads, count, flags)
OPWRIGHT_WAIT(GOMP_parallel_loop_maybe_nonmonotonic_runtime, run_region,
              (Body body, void* data, unsigned threads, long from, long to, long step,
               unsigned flags),
              body, data, threads, from, to, step, flags)
OPWRIGHT_LOOP(GOMP_parallel_loop_nonmonotonic_dynamic)
OPWRIGHT_LOOP(GOMP_parallel_loop_nonmonotonic_guided)
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

}  // namespace opwright::aten::internal
