// The two calls that every row of a table shares.
#include "opwright/hosts/row.h"

#include <algorithm>

#include "opwright/core/call/rehearsal.h"
#include "opwright/hosts/frame.h"
#include "opwright/hosts/runtime.h"

namespace opwright::hosts {
namespace {

const Row& row_for(const OpwrightOperator* self, size_t count) {
  const Row& row = row_of(*self);
  if (count != row.argument_count) {
    fail(ErrorKind::Type, self->name, "() takes ", row.argument_count, " arguments, not ", count);
  }
  return row;
}

void describe_results(const Row& row, const std::vector<Outline>& outlines, Frame& frame) {
  auto outline = outlines.begin();
  for (int32_t index = 0; std::cmp_less(index, row.results.size()); ++index) {
    const Made made = row.results.begin()[index];
    if (made != Made::ByEntry && made != Made::ToPlan) continue;
    const Outline& result = *outline++;
    if (!result.is_present) {
      frame.answer(index, 0, {});
      continue;
    }
    const bool is_known = std::ranges::count(result.sizes, Outline::kUnknown) == 0;
    const Dims strides = is_known ? result.strides_for(result.sizes) : Dims();
    frame.describe(index, result.sizes, is_known ? strides : IntSpan(), result.dtype,
                   result.on_host);
  }
}

}  // namespace

OpwrightStatus infer(const OpwrightOperator* self, const OpwrightValue* arguments, size_t count,
                     OpwrightHost* host) {
  try {
    const Row& row = row_for(self, count);
    const Rehearsal rehearsal;
    Frame frame(row, arguments, *host, /*has_data=*/false);
    try {
      row.call(frame);
    } catch (const Error&) {
      const auto& outlines = rehearsal.results();
      if (!outlines) throw;
      describe_results(row, *outlines, frame);
    }
    return OPWRIGHT_OK;
  } catch (...) {
    return report_exception(*host);
  }
}

OpwrightStatus run(const OpwrightOperator* self, const OpwrightValue* arguments, size_t count,
                   OpwrightHost* host) {
  try {
    const Row& row = row_for(self, count);
    const HostScope scope(*host);
    Frame frame(row, arguments, *host, /*has_data=*/true);
    row.call(frame);
    return OPWRIGHT_OK;
  } catch (...) {
    return report_exception(*host);
  }
}

}  // namespace opwright::hosts
