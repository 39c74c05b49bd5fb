// Lets the process exit while a daemon thread is inside a call.
//
// Before 3.14, CPython ends a thread that asks for the GIL during shutdown with pthread_exit, which
// unwinds its stack. In C++ frames that would run destructors without the GIL, and abort at the
// first `noexcept` or `catch (...)`. Any call into Python can do this, so rather than guard each,
// the link routes the unwinder's visits to our frames through here (--wrap), and such a thread
// sleeps until the process ends, as it does from 3.14 on.
#include <Python.h>
#include <unistd.h>
#include <unwind.h>

#include <type_traits>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
extern "C" {

std::remove_pointer_t<_Unwind_Personality_Fn> __real___gxx_personality_v0;

[[gnu::used]] _Unwind_Reason_Code __wrap___gxx_personality_v0(int version, _Unwind_Action actions,
                                                              _Unwind_Exception_Class kind,
                                                              _Unwind_Exception* exception,
                                                              _Unwind_Context* context) {
  while ((actions & _UA_FORCE_UNWIND) != 0 && Py_IsInitialized() == 0) pause();
  return __real___gxx_personality_v0(version, actions, kind, exception, context);
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
