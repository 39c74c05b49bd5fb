// One converter for each type of parameter. `accepts` chooses among overloads and has no side
// effect; `load` gives the C++ `Value`, and throws where the value itself is at fault.
#pragma once

#include <optional>
#include <string_view>
#include <tuple>

#include "opwright/core/numeric/complex.h"
#include "opwright/core/tensor/subscript.h"
#include "opwright/python/binding/function.h"
#include "opwright/python/binding/tensor_arguments.h"
#include "opwright/python/types/values.h"

namespace opwright::python {

struct Context {
  Arena& arena;
  TensorArguments& tensors;
};

namespace detail {
using Sort = ValueType::Sort;

// CPython keeps its small ints in one array, so their addresses tell their values, with no call.
// That takes a tenth off a call with two of them.
// `extent` stays zero unless the module has seen, on import, that this interpreter does.
struct SmallInts {
  static constexpr int kLowest = -5;
  static constexpr int kCount = 262;
  static constexpr uintptr_t kSpacing = 32;

  uintptr_t first = 0;
  uintptr_t extent = 0;
};
inline SmallInts small_ints;

bool is_integer(PyObject* object) noexcept;
int64_t load_int(PyObject* object);
double load_unusual_float(PyObject* object);

bool is_sequence(PyObject* object) noexcept;
// A list's or tuple's items, as a tuple: a list could change while they are being converted.
Ref items_of(PyObject* sequence);
bool accepts_each(PyObject* object, bool (*accepts)(PyObject*));
}  // namespace detail

struct Bool {
  using Value = bool;
  static bool accepts(PyObject* object) {
    return PyBool_Check(object) || number_kind(object) == NumberKind::Bool;
  }
  static bool load(PyObject* object, Context /*context*/) {
    return PyBool_Check(object) ? object == Py_True : checked(PyObject_IsTrue(object)) != 0;
  }
  static constexpr ValueType type{"bool", accepts, detail::Sort::Bool};
};

struct Int {
  using Value = int64_t;
  static bool accepts(PyObject* object) {
    return __builtin_expect(PyLong_CheckExact(object), 1) || detail::is_integer(object);
  }
  static int64_t load(PyObject* object, Context /*context*/) {
    const uintptr_t offset = reinterpret_cast<uintptr_t>(object) - detail::small_ints.first;
    if (offset >= detail::small_ints.extent) return detail::load_int(object);
    return static_cast<int64_t>(offset / detail::SmallInts::kSpacing) + detail::SmallInts::kLowest;
  }
  static constexpr ValueType type{"int", accepts, detail::Sort::Int};
};

struct Float {
  using Value = double;
  static bool accepts(PyObject* object) {
    return __builtin_expect(PyFloat_CheckExact(object), 1) || Int::accepts(object) ||
           number_kind(object) == NumberKind::Float;
  }
  static double load(PyObject* object, Context /*context*/) {
    return PyFloat_CheckExact(object) ? PyFloat_AsDouble(object)
                                      : detail::load_unusual_float(object);
  }
  static constexpr ValueType type{"float", accepts, detail::Sort::Float};
};

struct Number {
  using Value = Scalar;
  static bool accepts(PyObject* object) { return number_kind(object) != NumberKind::None; }
  static Scalar load(PyObject* object, Context /*context*/) { return to_scalar(object); }
  static constexpr ValueType type{"a number", accepts, detail::Sort::Number};
};

struct ComplexNumber {
  using Value = Complex<double>;
  static bool accepts(PyObject* object) { return number_kind(object) > NumberKind::Bool; }
  static Value load(PyObject* object, Context /*context*/) {
    const Scalar number = to_scalar(object);
    return {number.real(), number.imag()};
  }
  static constexpr ValueType type{"complex", accepts, detail::Sort::Complex};
};

struct Str {
  using Value = std::string_view;
  static bool accepts(PyObject* object) { return PyUnicode_Check(object); }
  static Value load(PyObject* object, Context /*context*/) { return to_text(object); }
  static constexpr ValueType type{"str", accepts};
};

struct Dtype {
  using Value = ScalarType;
  static bool accepts(PyObject* object) { return is_dtype(object); }
  static Value load(PyObject* object, Context /*context*/) { return to_dtype(object); }
  static constexpr ValueType type{"a dtype", accepts, detail::Sort::Dtype};
};

struct DeviceLike {
  using Value = Device;
  static bool accepts(PyObject* object) { return is_device(object); }
  static Value load(PyObject* object, Context context) {
    const Device device = to_device(object);
    context.tensors.add(device);
    return device;
  }
  static constexpr ValueType type{"a device", accepts, detail::Sort::Device};
};

struct LayoutLike {
  using Value = Layout;
  static bool accepts(PyObject* object) { return is_layout(object); }
  static Value load(PyObject* object, Context /*context*/) { return to_layout(object); }
  static constexpr ValueType type{"a layout", accepts, detail::Sort::Layout};
};

struct FormatLike {
  using Value = MemoryFormat;
  static bool accepts(PyObject* object) { return is_memory_format(object); }
  static Value load(PyObject* object, Context /*context*/) { return to_memory_format(object); }
  static constexpr ValueType type{"a memory format", accepts, detail::Sort::MemoryFormat};
};

// What stands between the brackets of an indexing expression.
struct Subscripts {
  using Value = std::span<const Subscript>;
  static bool accepts(PyObject* /*object*/) { return true; }
  static Value load(PyObject* object, Context context);
  static constexpr ValueType type{"an index", accepts, detail::Sort::Array};
};

// `Tensor` is a package's own, which adds methods to TensorBase and no data.
template <class Tensor, Use use>
struct ArrayOf {
  static_assert(sizeof(Tensor) == sizeof(TensorBase));
  using Value = Tensor;

  static bool accepts(PyObject* object) {
    if constexpr (use == Use::NumPyData) return array_kind(object) == ArrayKind::NumPy;
    // Data is judged as it is converted, which can say what is wrong with it.
    if constexpr (use == Use::Data) return object != Py_None;
    return is_tensor(object) || array_kind(object) != ArrayKind::None;
  }
  static const Tensor& load(PyObject* object, Context context,
                            std::optional<ScalarType> dtype = {}) {
    return static_cast<const Tensor&>(context.tensors.add(object, use, dtype));
  }
  static constexpr ValueType type{use == Use::NumPyData ? "a NumPy array"
                                  : use == Use::Data    ? "an array, a number or a sequence"
                                                        : "an array",
                                  accepts,
                                  use == Use::Data      ? detail::Sort::Data
                                  : use == Use::Mutated ? detail::Sort::WrittenArray
                                                        : detail::Sort::Array};
};

template <class Inner>
struct Optional {
  using Value = std::optional<typename Inner::Value>;
  static bool accepts(PyObject* object) { return object == Py_None || Inner::accepts(object); }
  template <class... Hints>
  static Value load(PyObject* object, Context context, Hints... hints) {
    if (object == nullptr || object == Py_None) return std::nullopt;
    return Value(std::in_place, Inner::load(object, context, hints...));
  }
  static constexpr ValueType type{Inner::type.name,    accepts, Inner::type.sort,
                                  Inner::type.element, true,    Inner::type.repeats};
};

template <class Element>
struct List {
  using Value = std::span<const typename Element::Value>;
  static bool accepts(PyObject* object) { return detail::accepts_each(object, Element::accepts); }
  template <class... Hints>
  static Value load(PyObject* object, Context context, Hints... hints) {
    PyObject* items = context.arena.make<Ref>(detail::items_of(object)).get();
    const auto values = context.arena.make_array<typename Element::Value>(Py_SIZE(items));
    for (Py_ssize_t i = 0; i < Py_SIZE(items); ++i) {
      values[i] = Element::load(PyTuple_GetItem(items, i), context, hints...);
    }
    return values;
  }
  static constexpr ValueType type{"a list or tuple", accepts, Element::type.sort, &Element::type};
};

// `int[2]`: a list, or one value that stands for `size` of them.
template <class Element, size_t size>
struct Repeated {
  using Value = typename List<Element>::Value;
  static bool accepts(PyObject* object) {
    return Element::accepts(object) || List<Element>::accepts(object);
  }
  static Value load(PyObject* object, Context context) {
    if (detail::is_sequence(object)) return List<Element>::load(object, context);
    const auto value = Element::load(object, context);
    const auto values = context.arena.make_array<typename Element::Value>(size);
    for (auto& each : values) each = value;
    return values;
  }
  static constexpr ValueType type{
      "a number, or a list or tuple", accepts, Element::type.sort, &Element::type, false, size};
};

// The `out=` of an operator with several results.
template <class... Parts>
struct Tuple {
  using Value = std::tuple<typename Parts::Value...>;
  static bool accepts(PyObject* object) {
    if (!detail::is_sequence(object)) return false;
    const Ref items = detail::items_of(object);
    Py_ssize_t index = 0;
    return Py_SIZE(items.get()) == sizeof...(Parts) &&
           (Parts::accepts(PyTuple_GetItem(items.get(), index++)) && ...);
  }
  static Value load(PyObject* object, Context context) {
    PyObject* items = context.arena.make<Ref>(detail::items_of(object)).get();
    if (Py_SIZE(items) != sizeof...(Parts)) fail(ErrorKind::Value, "changed during the call");
    return [&]<size_t... index>(std::index_sequence<index...>) {
      return Value{Parts::load(PyTuple_GetItem(items, index), context)...};
    }(std::index_sequence_for<Parts...>());
  }
  static constexpr ValueType type{"a tuple with an array for each result", accepts,
                                  detail::Sort::WrittenArray};
};

// The dtype for data: that of the first of these arguments that is present.
inline std::optional<ScalarType> first_dtype() { return std::nullopt; }
template <class First, class... Rest>
std::optional<ScalarType> first_dtype(const First& first, const Rest&... rest) {
  if constexpr (requires { first.has_value(); }) {
    return first.has_value() ? first_dtype(*first) : first_dtype(rest...);
  } else if constexpr (requires { first.dtype(); }) {
    return first.dtype();
  } else {
    return first;
  }
}

}  // namespace opwright::python
