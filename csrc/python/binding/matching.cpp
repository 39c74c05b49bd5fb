#include "opwright/python/binding/matching.h"

#include "opwright/python/binding/converters.h"
#include "opwright/python/module/module.h"
#include "opwright/python/types/definition.h"

namespace opwright::python {
namespace {

bool takes(const ValueType& type, PyObject* value, StandIn may_stand) {
  if (value == nullptr || type.accepts(value)) return true;
  if (may_stand == nullptr) return false;
  if (type.element == nullptr || !detail::is_sequence(value)) return may_stand(type, value);
  const Ref items = detail::items_of(value);
  for (Py_ssize_t i = 0; i < Py_SIZE(items.get()); ++i) {
    if (!takes(*type.element, PyTuple_GetItem(items.get(), i), may_stand)) return false;
  }
  return true;
}

// `_match_overload(name, submodule, *arguments, **keywords)` gives the position of the overload
// that takes the call, and the arguments by the positions of their parameters. `...` fits any type.
PyObject* match_overload(PyObject* /*module*/, PyObject* const* values, Py_ssize_t count,
                         PyObject* keywords) {
  return guarded([&] {
    OPWRIGHT_CHECK(count >= 2);
    const Function& function = function_named(to_text(values[0]));
    const Places place = place_in(function, to_text(values[1]));
    Arguments arguments(nullptr, values + 2, count - 2, keywords);
    const StandIn may_stand = [](const ValueType&, PyObject* value) {
      return value == Py_Ellipsis;
    };
    const Overload& overload = match(function, place, arguments, may_stand);
    const Ref given = given_arguments(overload, arguments, Keys::Positions);
    return own(Py_BuildValue("(nO)", &overload - function.overloads.data(), given.get()));
  });
}

const ModuleHook matching_hook([](PyObject* module) {
  static PyMethodDef functions[] = {fastcall_definition("_match_overload", match_overload, nullptr),
                                    {}};
  checked(PyModule_AddFunctions(module, functions));
});

}  // namespace

Overload* find_match(const Function& function, Places place, Arguments& arguments,
                     StandIn may_stand) {
  for (Overload& overload : function.overloads) {
    bool fits = (overload.places & place) != 0 && arguments.fit(overload);
    for (size_t i = 0; fits && i < overload.parameters.size(); ++i) {
      fits = takes(overload.parameters[i].type, arguments[i], may_stand);
    }
    if (fits) return &overload;
  }
  return nullptr;
}

Overload& match(const Function& function, Places place, Arguments& arguments, StandIn may_stand) {
  if (Overload* overload = find_match(function, place, arguments, may_stand)) return *overload;
  fail(ErrorKind::Type, explain_mismatch(function, place, arguments));
}

Ref given_arguments(const Overload& overload, const Arguments& arguments, Keys keys) {
  Ref given = own(PyDict_New());
  for (size_t i = 0; i < overload.parameters.size(); ++i) {
    if (arguments[i] == nullptr) continue;
    const Ref key =
        keys == Keys::Names ? from_text(overload.parameters[i].name) : own(PyLong_FromSize_t(i));
    checked(PyDict_SetItem(given.get(), key.get(), arguments[i]));
  }
  return given;
}

Places place_in(const Function& function, std::string_view submodule) {
  for (const Binding& binding : function.bindings) {
    const std::string_view own = binding.submodule != nullptr ? binding.submodule : "";
    if (binding.place != kMethod && own == submodule) return binding.place;
  }
  fail(ErrorKind::Value, "'", function.name, "' is not in the submodule '", submodule, "'");
}

}  // namespace opwright::python
