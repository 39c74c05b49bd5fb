// A pybind11 function holds the GIL, which its worker threads need for their stubs. So the linker
// sends the calls in which it waits for them through here, where it lets go.
#include <optional>

#include "opwright/python/interpreter/ref.h"

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker's names
extern "C" int PyGILState_Check();

#define OPWRIGHT_WAIT(name, parameters, arguments)                              \
  extern "C" void __real_##name parameters;                                     \
  extern "C" void __wrap_##name parameters {                                    \
    std::optional<opwright::python::WithoutGil> released;                       \
    if (Py_IsInitialized() != 0 && PyGILState_Check() != 0) released.emplace(); \
    __real_##name arguments;                                                    \
  }
#define OPWRIGHT_LOOP(name)                                                                 \
  OPWRIGHT_WAIT(name,                                                                       \
                (void* body, void* data, unsigned threads, long start, long end, long step, \
                 long chunk, unsigned flags),                                               \
                (body, data, threads, start, end, step, chunk, flags))

OPWRIGHT_WAIT(_ZNSt6thread4joinEv, (void* thread), (thread))
OPWRIGHT_WAIT(GOMP_parallel, (void* body, void* data, unsigned threads, unsigned flags),
              (body, data, threads, flags))
OPWRIGHT_WAIT(GOMP_parallel_sections,
              (void* body, void* data, unsigned threads, unsigned count, unsigned flags),
              (body, data, threads, count, flags))
OPWRIGHT_WAIT(GOMP_parallel_loop_maybe_nonmonotonic_runtime,
              (void* body, void* data, unsigned threads, long start, long end, long step,
               unsigned flags),
              (body, data, threads, start, end, step, flags))
OPWRIGHT_LOOP(GOMP_parallel_loop_nonmonotonic_dynamic)
OPWRIGHT_LOOP(GOMP_parallel_loop_nonmonotonic_guided)
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
