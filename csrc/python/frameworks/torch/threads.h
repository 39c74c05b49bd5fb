// Runs this library's loops on PyTorch's threads, and at its setting.
#pragma once

namespace opwright::python::torch {

// Call once PyTorch has been imported. Later calls do nothing.
[[gnu::cold]] void share_threads();

}  // namespace opwright::python::torch
