// Offers a package's operators to XLA.
#pragma once

#include <Python.h>

#include "opwright/hosts/table.h"

namespace opwright::python::jax {

// Adds `_xla_handlers()`, which gives capsules by platform, and the names in the table.
void add_handlers(PyObject* module, const OpwrightTable& table);

}  // namespace opwright::python::jax
