// Turns C++ exceptions and warnings into Python's.
#pragma once

#include "opwright/python/interpreter/ref.h"

namespace opwright::python {

// Sets Python's error indicator from the exception being handled. Call it inside `catch (...)`.
void raise_current_exception() noexcept;

// Runs `body`, which returns a Ref, at the boundary where CPython calls us.
template <class Body>
PyObject* guarded(const Body& body) noexcept {
  const ExtensionLock lock;
  try {
    return body().release();
  } catch (...) {
    raise_current_exception();
    return nullptr;
  }
}

// The same for a slot that returns a number, and -1 on failure.
template <class Body>
auto guarded_status(const Body& body) noexcept -> decltype(body()) {
  const ExtensionLock lock;
  try {
    return body();
  } catch (...) {
    raise_current_exception();
    return -1;
  }
}

// Takes Python's error, which is dropped unless it is restored.
class PendingError {
 public:
  PendingError() { PyErr_Fetch(&parts_[0], &parts_[1], &parts_[2]); }
  PendingError(const PendingError&) = delete;
  PendingError& operator=(const PendingError&) = delete;
  ~PendingError() {
    for (PyObject* part : parts_) Py_XDECREF(part);
  }

  void restore() {
    PyErr_Restore(parts_[0], parts_[1], parts_[2]);
    for (PyObject*& part : parts_) part = nullptr;
  }

 private:
  PyObject* parts_[3] = {};
};

[[noreturn]] void raise(PyObject* exception_type, const std::string& message);

// Adds OutOfMemoryError, which is both a RuntimeError (as PyTorch's is) and a MemoryError, and
// sends core's `warn` to Python's `warnings`, whether or not its caller holds the GIL.
void install_error_handling(PyObject* module, const char* package);

}  // namespace opwright::python
