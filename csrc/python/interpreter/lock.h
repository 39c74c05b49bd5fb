// What guards the runtime's caches where Python has no GIL.
#pragma once

#include <Python.h>

#include "opwright/core/platform/target.h"

namespace opwright::python {

// Without it, another thread may drop a list's item while we hold only a borrowed pointer.
#ifdef Py_GIL_DISABLED
inline constexpr bool kHasGil = false;
#else
inline constexpr bool kHasGil = true;
#endif

// Held wherever Python enters this extension. It is a critical section, so Python suspends it
// exactly where it would have released the GIL: long kernels run side by side, it cannot deadlock,
// and code that is right under the GIL is right under this. Other threads never wait for it unless
// they call the same extension. With a GIL, it is nothing.
class ExtensionLock {
 public:
  ExtensionLock(const ExtensionLock&) = delete;
  ExtensionLock& operator=(const ExtensionLock&) = delete;

#ifdef Py_GIL_DISABLED
  ExtensionLock() noexcept {
    PyCriticalSection_BeginMutex(&section_, &mutex_);
    note_taken();
  }
  ~ExtensionLock() {
    note_leaving();
    PyCriticalSection_End(&section_);
  }

  static void declare_to(PyObject* module) {
    PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED);
  }

  // ThreadSanitizer cannot see inside an ordinary build of Python, where the locking is.
  static void note_taken() noexcept {
    if (__tsan_acquire != nullptr) __tsan_acquire(&mutex_);
  }
  static void note_leaving() noexcept {
    if (__tsan_release != nullptr) __tsan_release(&mutex_);
  }

 private:
  static inline PyMutex mutex_{};
  PyCriticalSection section_;
#else
  ExtensionLock() noexcept {
  }  // NOLINT(modernize-use-equals-default): so that none counts as unused
  static void declare_to(PyObject* /*module*/) {}
  static void note_taken() noexcept {}
  static void note_leaving() noexcept {}
#endif
};

// Lets go of the GIL, or of the lock above, until `attach`.
inline PyThreadState* detach() noexcept {
  ExtensionLock::note_leaving();
  return PyEval_SaveThread();
}

inline void attach(PyThreadState* thread) noexcept {
  PyEval_RestoreThread(thread);
  ExtensionLock::note_taken();
}

}  // namespace opwright::python
