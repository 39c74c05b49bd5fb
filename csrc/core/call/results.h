// Making and filling the results of structured operators and of `autogen`'s out variants.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "opwright/core/call/kernel.h"
#include "opwright/core/call/outline.h"

namespace opwright::detail {

// Makes a call for another overload, which a missing kernel's error then names as well.
template <class Call>
decltype(auto) on_behalf_of(const char* overload, const Call& call) {
  try {
    return call();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::NotImplemented) throw;
    fail(error.kind(), overload, ": ", error.what());
  }
}

Outline outline_of(const ResultSpec& spec);

// Refuses an output that is not exactly what the operator produces. Outputs are never resized.
void check_result(const char* op, const char* name, const TensorBase& out, const ResultSpec& spec);

void check_result_count(const char* op, const char* name, size_t given, size_t produced);

// Checks `out` as `check_result` does, then gives it the values of `result`.
void copy_result(const char* op, const char* name, const TensorBase& out, const TensorBase& result);

template <class Tensor>
void copy_result(const char* op, const char* name, std::span<const Tensor> outs,
                 const std::vector<Tensor>& results) {
  check_result_count(op, name, outs.size(), results.size());
  for (size_t i = 0; i < outs.size(); ++i) {
    check_result(op, name, outs[i], {results[i].sizes(), results[i].dtype()});
  }
  for (size_t i = 0; i < outs.size(); ++i) copy_result(op, name, outs[i], results[i]);
}

// A contiguous copy for an in-place operator to work on, which no other argument can alias.
TensorBase working_copy(const TensorBase& tensor);

template <class Tensor>
std::vector<Tensor> working_copy(std::span<const Tensor> tensors) {
  std::vector<Tensor> copies;
  copies.reserve(tensors.size());
  for (const Tensor& tensor : tensors) copies.emplace_back(working_copy(tensor));
  return copies;
}

}  // namespace opwright::detail
