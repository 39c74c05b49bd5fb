#include "opwright/python/interpreter/errors.h"

#include <new>
#include <stdexcept>

#include "opwright/core/platform/error.h"

namespace opwright::python {
namespace {

PyObject* out_of_memory_error = PyExc_MemoryError;

PyObject* exception_type(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::Value:
      return PyExc_ValueError;
    case ErrorKind::Type:
      return PyExc_TypeError;
    case ErrorKind::Index:
      return PyExc_IndexError;
    case ErrorKind::Overflow:
      return PyExc_OverflowError;
    case ErrorKind::NotImplemented:
      return PyExc_NotImplementedError;
    case ErrorKind::OutOfMemory:
      return out_of_memory_error;
    case ErrorKind::Buffer:
      return PyExc_BufferError;
    case ErrorKind::ZeroDivision:
      return PyExc_ZeroDivisionError;
    case ErrorKind::Assertion:
      return PyExc_AssertionError;
    default:
      return PyExc_RuntimeError;
  }
}

// A kernel's message need not be valid UTF-8, which %s tolerates.
void set_error(PyObject* type, const char* message) { PyErr_Format(type, "%s", message); }

}  // namespace

void raise_current_exception() noexcept {
  try {
    throw;
  } catch (const PythonError&) {
    if (PyErr_Occurred() == nullptr) {
      set_error(PyExc_RuntimeError, "a Python exception was raised on another thread");
    }
  } catch (const Error& error) {
    set_error(exception_type(error.kind()), error.what());
  } catch (const std::bad_alloc&) {
    set_error(out_of_memory_error, "out of memory");
  } catch (const std::invalid_argument& error) {
    set_error(PyExc_ValueError, error.what());
  } catch (const std::domain_error& error) {
    set_error(PyExc_ValueError, error.what());
  } catch (const std::out_of_range& error) {
    set_error(PyExc_IndexError, error.what());
  } catch (const std::overflow_error& error) {
    set_error(PyExc_OverflowError, error.what());
  } catch (const std::exception& error) {
    set_error(PyExc_RuntimeError, error.what());
  } catch (...) {
    set_error(PyExc_RuntimeError, "a C++ exception of unknown type was thrown");
  }
}

void raise(PyObject* exception_type, const std::string& message) {
  set_error(exception_type, message.c_str());
  throw PythonError{};
}

void install_error_handling(PyObject* module, const char* package) {
  const Ref bases = own(PyTuple_Pack(2, PyExc_RuntimeError, PyExc_MemoryError));
  out_of_memory_error =
      own(PyErr_NewExceptionWithDoc(concat(package, ".OutOfMemoryError").c_str(),
                                    "An allocation failed, on the host or on a device.",
                                    bases.get(), nullptr))
          .release();
  checked(PyModule_AddObjectRef(module, "OutOfMemoryError", out_of_memory_error));
  set_warning_handler([](const std::string& message) {
    const AcquireGil gil;
    checked(PyErr_WarnFormat(PyExc_UserWarning, 1, "%s", message.c_str()));
  });
}

}  // namespace opwright::python
