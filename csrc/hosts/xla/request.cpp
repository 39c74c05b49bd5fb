#include "opwright/hosts/xla/request.h"

#include <cstring>

#include "opwright/core/platform/error.h"
#include "opwright/hosts/operands.h"

namespace opwright::xla {
namespace {

constexpr int kDeepestList = 32;

[[gnu::cold, gnu::noinline]] const hosts::Row& find_row(const OpwrightTable& table,
                                                        std::string_view name) {
  for (const OpwrightOperator* each : std::span(table.operators, table.count)) {
    if (each->name == name) return hosts::row_of(*each);
  }
  fail(ErrorKind::NotImplemented, "this build of ", table.package, " has no operator ", name);
}

}  // namespace

void check_intact(bool holds) {
  if (!holds) fail(ErrorKind::Value, "the custom call's arguments are corrupt");
}

Request::Request(const OpwrightTable& table, const Attributes& attributes) {
  check_intact(attributes.size == 2 && attributes.types[0] == kArrayAttribute &&
               attributes.types[1] == kStringAttribute);
  const auto& array = *static_cast<const Array*>(attributes.items[0]);
  const auto& text = *static_cast<const Text*>(attributes.items[1]);
  check_intact(array.element_type == kS64);
  words_ = {static_cast<const int64_t*>(array.data), array.size};
  const std::span<const int64_t> head = next_words(4);
  if (head[0] != kFormat) {
    fail(ErrorKind::NotImplemented, "this call was made for a newer build of ", table.package);
  }
  const std::string_view name(text.data, text.size);
  if (static_cast<size_t>(head[1]) < table.count) row_ = &hosts::row_of(*table.operators[head[1]]);
  if (row_ == nullptr || row_->name != name) row_ = &find_row(table, name);
  check_intact(static_cast<uint64_t>(head[2]) <= INT32_MAX);
  places_ = next_words(2 * head[2]);
  if (const int64_t count = head[3]; std::cmp_not_equal(count, row_->argument_count)) {
    fail(ErrorKind::Type, row_->head.name, "() takes ", row_->argument_count, " arguments, not ",
         count);
  }
}

std::span<const int64_t> Request::next_words(size_t count) {
  check_intact(count <= words_.size());
  return std::exchange(words_, words_.subspan(count)).first(count);
}

const OpwrightValue* Request::read_arguments(detail::Arena& arena) {
  auto* const values = arena.take<OpwrightValue>(row_->argument_count);
  for (OpwrightValue& each : std::span(values, row_->argument_count)) read(each, arena, 0);
  return values;
}

void Request::read(OpwrightValue& value, detail::Arena& arena, int depth) {
  const int64_t tag = next_word();
  value.tag = static_cast<int32_t>(tag);
  if (tag == OPWRIGHT_TENSOR) {
    value.tag = hosts::kRead;
    value.as.integer = next_word();
  } else if ((tag >= OPWRIGHT_BOOL && tag <= OPWRIGHT_FLOAT) ||
             (tag >= hosts::kOnHost && tag <= hosts::kSize)) {
    std::memcpy(&value.as, next_words(1).data(), sizeof(int64_t));
  } else if (tag == hosts::kWritten) {
    value.as.integer = next_word();
    value.size = next_word();
  } else if (tag == hosts::kBytes) {
    value.size = next_word();
    check_intact(value.size >= OPWRIGHT_BOOL && value.size <= OPWRIGHT_COMPLEX);
    value.as.integer = next_word();
  } else if (tag == OPWRIGHT_COMPLEX) {
    std::memcpy(value.as.real, next_words(2).data(), sizeof(value.as.real));
  } else if (tag == OPWRIGHT_STRING) {
    value.size = next_word();
    check_intact(value.size <= words_.size_bytes());
    value.as.text = reinterpret_cast<const char*>(next_words((value.size + 7) / 8).data());
  } else if (tag == OPWRIGHT_LIST) {
    read_list(value, arena, depth);
  } else {
    check_intact(tag == OPWRIGHT_NONE || tag == hosts::kNoSeed);
  }
}

[[gnu::noinline]] void Request::read_list(OpwrightValue& list, detail::Arena& arena, int depth) {
  list.size = next_word();
  check_intact(depth < kDeepestList && list.size <= words_.size());
  auto* const items = arena.take<OpwrightValue>(list.size);
  for (size_t i = 0; i < list.size; ++i) read(items[i], arena, depth + 1);
  list.as.items = items;
}

}  // namespace opwright::xla
