// Python's and NumPy's numbers as Scalars, and back.
#include "opwright/python/frameworks/roles.h"
#include "opwright/python/types/values.h"

namespace opwright::python {
namespace {

double checked_double(double value) {
  if (value == -1 && PyErr_Occurred() != nullptr) throw PythonError{};
  return value;
}

Scalar integer_scalar(PyObject* integer) {
  int overflow = 0;
  const long long value = PyLong_AsLongLongAndOverflow(integer, &overflow);
  if (overflow == 0) return value;
  const unsigned long long large = PyLong_AsUnsignedLongLong(integer);
  if (PyErr_Occurred() == nullptr) return large;
  PyErr_Clear();
  return Scalar::huge_integer(checked_double(PyLong_AsDouble(integer)));
}

}  // namespace

NumberKind number_kind(PyObject* object) noexcept {
  if (PyFloat_CheckExact(object)) return NumberKind::Float;
  if (PyLong_CheckExact(object)) return NumberKind::Int;
  if (PyBool_Check(object)) return NumberKind::Bool;
  switch (role_of(object)) {
    case TypeRole::BoolScalar:
      return NumberKind::Bool;
    case TypeRole::IntScalar:
      return NumberKind::Int;
    case TypeRole::FloatScalar:
      return NumberKind::Float;
    case TypeRole::ComplexScalar:
      return NumberKind::Complex;
    case TypeRole::Other:
      break;
    default:
      return NumberKind::None;
  }
  if (PyIndex_Check(object) != 0) return NumberKind::Int;
  if (PyFloat_Check(object)) return NumberKind::Float;
  return PyComplex_Check(object) ? NumberKind::Complex : NumberKind::None;
}

Scalar to_scalar(PyObject* object) {
  switch (number_kind(object)) {
    case NumberKind::Bool:
      return checked(PyObject_IsTrue(object)) != 0;
    case NumberKind::Int:
      if (PyLong_CheckExact(object)) return integer_scalar(object);
      // The small integers of ml_dtypes have __int__ only.
      return integer_scalar(
          own(PyIndex_Check(object) != 0 ? PyNumber_Index(object) : PyNumber_Long(object)).get());
    case NumberKind::Complex: {
      const Ref value = call(as_object(&PyComplex_Type), object);
      return Scalar::complex(PyComplex_RealAsDouble(value.get()),
                             PyComplex_ImagAsDouble(value.get()));
    }
    default:
      return checked_double(PyFloat_AsDouble(object));
  }
}

Ref from_scalar(const Scalar& value) {
  switch (value.kind()) {
    case Scalar::Kind::Bool:
      return from_bool(value.to<bool>());
    case Scalar::Kind::Int:
      return from_int(value.to<int64_t>());
    case Scalar::Kind::UInt:
      return own(PyLong_FromUnsignedLongLong(value.to<uint64_t>()));
    case Scalar::Kind::HugeInt:
      return own(PyLong_FromDouble(value.real()));
    case Scalar::Kind::Complex:
      return own(PyComplex_FromDoubles(value.real(), value.imag()));
    default:
      return own(PyFloat_FromDouble(value.real()));
  }
}

}  // namespace opwright::python
