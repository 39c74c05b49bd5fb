// A pybind11 function holds the GIL, which other threads need for their stubs. So the linker sends
// each call in which it may wait for them through here, where it lets go.
#include <pthread.h>

#include <bit>
#include <cerrno>
#include <optional>

#include "opwright/porting/bridge/thread_state.h"
#include "opwright/porting/extension/boundary.h"
#include "opwright/porting/extension/wrap.h"

extern "C" int PyGILState_Check();  // Every Python has it, though its limited API does not.

namespace opwright::aten::internal {
namespace {

bool holds_gil() { return Py_IsInitialized() != 0 && PyGILState_Check() != 0; }

// While the library loads, a thread that got the GIL might wait for the loader, and never return
// it.
template <class... Words>
Word for_initialiser(Wrapped* wait, Words... arguments) {
  return is_library_loaded ? without_gil(wait, arguments...) : wait(arguments...);
}

template <class... Words>
Word for_mutex(Wrapped* lock, Word mutex, Words... rest) {
  const int status = pthread_mutex_trylock(std::bit_cast<pthread_mutex_t*>(mutex));
  return status != EBUSY ? status : without_gil(lock, mutex, rest...);
}

// The function that is called once may use Python, and so has the GIL if its caller did.
template <class... Words>
Word for_once(Wrapped* once, Word flag, Word function, Words... rest) {
  if (!is_library_loaded || !holds_gil()) return once(flag, function, rest...);
  thread_local void (*pending)();
  pending = std::bit_cast<void (*)()>(function);
  void (*const with_gil)() = [] {
    const python::AcquireGil gil;
    pending();
  };
  return without_gil(once, flag, std::bit_cast<Word>(with_gil), rest...);
}

// Each thread of an OpenMP region calls `body(data)`.
template <class... Words>
Word for_region(Wrapped* start, Word body, Word data, Words... rest) {
  std::pair region(std::bit_cast<void (*)(Word)>(body), data);
  void (*const on_each_thread)(decltype(region)*) = [](decltype(region)* shared) {
    const KeptThreadState kept;
    shared->first(shared->second);
  };
  return without_gil(start, std::bit_cast<Word>(on_each_thread), std::bit_cast<Word>(&region),
                     rest...);
}

}  // namespace

Word without_gil(Wrapped* wait, Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h) {
  std::optional<python::WithoutGil> released;
  if (holds_gil()) released.emplace();
  return wait(a, b, c, d, e, f, g, h);
}

OPWRIGHT_WRAP(for_mutex, pthread_mutex_lock)
OPWRIGHT_WRAP(for_once, pthread_once)
OPWRIGHT_WRAP(for_initialiser, __cxa_guard_acquire)
OPWRIGHT_WRAP(without_gil, pthread_join)
OPWRIGHT_WRAP(without_gil, pthread_barrier_wait)
OPWRIGHT_WRAP(without_gil, pthread_cond_wait)
OPWRIGHT_WRAP(without_gil, pthread_cond_timedwait)
OPWRIGHT_WRAP(without_gil, pthread_cond_clockwait)
OPWRIGHT_WRAP(without_gil, pthread_mutex_timedlock)
OPWRIGHT_WRAP(without_gil, pthread_mutex_clocklock)
OPWRIGHT_WRAP(without_gil, pthread_rwlock_rdlock)
OPWRIGHT_WRAP(without_gil, pthread_rwlock_wrlock)
OPWRIGHT_WRAP(without_gil, pthread_spin_lock)
OPWRIGHT_WRAP(without_gil, sem_wait)
OPWRIGHT_WRAP(without_gil, sem_timedwait)
OPWRIGHT_WRAP(without_gil, sched_yield)
OPWRIGHT_WRAP(without_gil, nanosleep)
OPWRIGHT_WRAP(without_gil, usleep)
OPWRIGHT_WRAP(without_gil, sleep)
// For the futex behind atomic waits, latches, barriers and semaphores.
OPWRIGHT_WRAP(without_gil, syscall)
OPWRIGHT_WRAP(for_region, GOMP_parallel)
OPWRIGHT_WRAP(for_region, GOMP_parallel_sections)
OPWRIGHT_WRAP(for_region, GOMP_parallel_loop_static)
OPWRIGHT_WRAP(for_region, GOMP_parallel_loop_dynamic)
OPWRIGHT_WRAP(for_region, GOMP_parallel_loop_guided)
OPWRIGHT_WRAP(for_region, GOMP_parallel_loop_runtime)
OPWRIGHT_WRAP(for_region, GOMP_parallel_loop_nonmonotonic_dynamic)
OPWRIGHT_WRAP(for_region, GOMP_parallel_loop_nonmonotonic_guided)
OPWRIGHT_WRAP(for_region, GOMP_parallel_loop_nonmonotonic_runtime)
OPWRIGHT_WRAP(for_region, GOMP_parallel_loop_maybe_nonmonotonic_runtime)
OPWRIGHT_WRAP(without_gil, GOMP_parallel_reductions)

}  // namespace opwright::aten::internal
