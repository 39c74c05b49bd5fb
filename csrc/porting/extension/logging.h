// CHECK and LOG, which take the rest of their message as a stream does.
#pragma once

#include <iostream>
#include <sstream>
#include <vector>

#include "opwright/toolkit/aten/errors.h"

namespace opwright::aten::internal {

enum class Severity : uint8_t { kINFO, kWARNING, kERROR, kFATAL };

inline std::string text_of(const std::ostream& message) {
  return static_cast<const std::ostringstream&>(message).str();
}

// Its `&` binds less tightly than `<<`, and so gets the whole message.
template <Severity kSeverity>
struct Log {
  void operator&(const std::ostream& message) const {
    if (kSeverity != Severity::kINFO) std::cerr << text_of(message) + '\n';
  }
};
template <>
struct Log<Severity::kFATAL> {
  [[noreturn]] void operator&(const std::ostream& message) const { AT_ERROR(text_of(message)); }
};

}  // namespace opwright::aten::internal

// NOLINTBEGIN(bugprone-std-namespace-modification): libraries print vectors, as PyTorch lets them
namespace std {
template <class... Types>
ostream& operator<<(ostream& text, const vector<Types...>& items) {
  for (size_t i = 0; i < items.size(); ++i) text << (i > 0 ? " " : "") << items[i];
  return text;
}
}  // namespace std
// NOLINTEND(bugprone-std-namespace-modification)

// NOLINTBEGIN(bugprone-macro-parentheses): the message follows
#ifndef LOG
#define LOG(severity)                                                                    \
  ::opwright::aten::internal::Log<::opwright::aten::internal::Severity::k##severity>() & \
      std::ostringstream()
#endif
#ifndef CHECK
#define CHECK(condition) \
  while (!(condition)) LOG(FATAL) << "expected " #condition " "
#endif
// NOLINTEND(bugprone-macro-parentheses)
