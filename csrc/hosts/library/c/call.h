// A C program as the host of a call. A generated function reads:
//
//   return c::run(gain, {c::value(x), c::value(by)}, {result});
#pragma once

#include <variant>

#include "opwright/hosts/library/c/values.h"
#include "opwright/hosts/library/exports.h"

namespace opwright::library::c {

// Where the caller wants one result. A written argument that is returned has no place.
using Place = std::variant<std::monostate,
                           const DLTensor*,  // their memory
                           DLTensor**,       // ours, until they free it
                           OpwrightValue**, bool*, int64_t*, double*>;

OpwrightStatus run(const Export& callee, std::initializer_list<OpwrightValue> arguments,
                   std::initializer_list<Place> places);
OpwrightStatus infer(const Export& callee, std::initializer_list<OpwrightValue> arguments,
                     std::initializer_list<OpwrightOutline*> outlines);

// In streams.cpp.
void use_stream(DLDevice device, void* stream);

void free_result(void* result) noexcept;

// Keeps the message of the exception that is being handled, for `last_error`.
OpwrightStatus report() noexcept;
const char* last_error() noexcept;

}  // namespace opwright::library::c
