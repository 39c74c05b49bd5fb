// Turns what an operator returns into Python objects.
#pragma once

#include <concepts>
#include <tuple>
#include <vector>

#include "opwright/core/numeric/complex.h"
#include "opwright/python/binding/function.h"
#include "opwright/python/binding/tensor_arguments.h"
#include "opwright/python/types/values.h"

namespace opwright::python {

inline Ref from_value(bool value) { return from_bool(value); }
inline Ref from_value(int64_t value) { return from_int(value); }
inline Ref from_value(double value) { return own(PyFloat_FromDouble(value)); }
inline Ref from_value(Complex<double> value) {
  return own(PyComplex_FromDoubles(value.real, value.imag));
}
inline Ref from_value(std::string_view value) { return from_text(value); }
inline Ref from_value(const Scalar& value) { return from_scalar(value); }
inline Ref from_value(ScalarType value) { return from_dtype(value); }
inline Ref from_value(Device value) { return from_device(value); }
inline Ref from_value(Layout value) { return from_layout(value); }
inline Ref from_value(MemoryFormat value) { return from_memory_format(value); }

// Takes over the items. The tuple is a plain one if `named` is null.
Ref make_tuple(std::span<Ref> items, const NamedResult* named);

template <class T>
concept TensorResult = std::derived_from<std::remove_cvref_t<T>, TensorBase>;
template <class T>
concept OptionalResult = requires(T value) { value.has_value(); };
template <class T>
concept TupleResult = requires { std::tuple_size<std::remove_cvref_t<T>>::value; };
template <class T>
concept ListResult =
    requires(T value) { value.size(); } && !std::convertible_to<T, std::string_view>;

// Tensors are moved along, since a framework can only take over one that nothing else holds.
template <class Result>
Ref to_python(Result&& result, const TensorArguments& tensors, const NamedResult* named = nullptr) {
  if constexpr (TensorResult<Result>) {
    return tensors.to_python(std::forward<Result>(result));
  } else if constexpr (OptionalResult<Result>) {
    return result.has_value() ? to_python(*std::forward<Result>(result), tensors) : none();
  } else if constexpr (ListResult<Result>) {
    Ref list = own(PyList_New(0));
    using Item = typename std::remove_cvref_t<Result>::value_type;
    for (auto&& each : result) {
      checked(PyList_Append(list.get(), to_python(Item(std::move(each)), tensors).get()));
    }
    return list;
  } else if constexpr (TupleResult<Result>) {
    const auto convert = [&]<class... Items>(Items&&... each) {
      Ref items[] = {to_python(std::forward<Items>(each), tensors)...};
      return make_tuple(items, named);
    };
    return std::apply(convert, std::forward<Result>(result));
  } else {
    return from_value(result);
  }
}

template <class Result>
void collect_tensors(const Result& result, std::vector<TensorBase>& found) {
  if constexpr (TensorResult<Result>) {
    if (result.defined()) found.push_back(result);
  } else if constexpr (OptionalResult<Result>) {
    if (result.has_value()) collect_tensors(*result, found);
  } else if constexpr (ListResult<Result>) {
    for (const auto& each : result) collect_tensors(each, found);
  } else if constexpr (TupleResult<Result>) {
    std::apply([&](const auto&... each) { (collect_tensors(each, found), ...); }, result);
  }
}

template <class Result>
[[gnu::cold, gnu::noinline]] std::vector<TensorBase> tensors_in(const Result& result) {
  std::vector<TensorBase> found;
  collect_tensors(result, found);
  return found;
}

}  // namespace opwright::python
