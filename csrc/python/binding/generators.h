// The converter of `Generator?`.
#pragma once

#include <optional>

#include "opwright/core/call/generator.h"
#include "opwright/python/binding/converters.h"

namespace opwright::python {

// Nothing is drawn from a generator until a kernel asks for a seed.
struct GeneratorOrNone {
  using Value = std::optional<Generator>;
  static bool accepts(PyObject* object);
  static Value load(PyObject* object, Context context);
  static constexpr ValueType type{.name = "a torch.Generator or a numpy.random.Generator",
                                  .accepts = accepts,
                                  .takes_none = true};
};

}  // namespace opwright::python
