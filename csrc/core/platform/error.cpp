#include "opwright/core/platform/error.h"

#include <atomic>
#include <cstdio>
#include <utility>

#include "opwright/core/platform/float_text.h"

namespace opwright {
namespace {

void print_warning(const std::string& message) {
  std::fprintf(stderr, "warning: %s\n", message.c_str());
}

std::atomic<WarningHandler> warning_handler = print_warning;

}  // namespace

Error::Error(ErrorKind kind, std::string message) : kind_(kind), message_(std::move(message)) {}

const char* Error::what() const noexcept { return message_.c_str(); }

void set_warning_handler(WarningHandler handler) { warning_handler = handler; }

void warn(const std::string& message) { warning_handler.load()(message); }

namespace detail {

void MessagePart::append_literal(std::string& text, const void* value) {
  text += static_cast<const char*>(value);
}

void MessagePart::append_number(std::string& text, long long value) {
  text += std::to_string(value);
}

void MessagePart::append_number(std::string& text, unsigned long long value) {
  text += std::to_string(value);
}

void MessagePart::append_number(std::string& text, double value) { text += shortest_text(value); }

std::string join(std::initializer_list<MessagePart> parts) {
  std::string text;
  for (const MessagePart& part : parts) part.append_to(text);
  return text;
}

void raise(ErrorKind kind, std::initializer_list<MessagePart> parts) {
  throw Error(kind, join(parts));
}

}  // namespace detail
}  // namespace opwright
