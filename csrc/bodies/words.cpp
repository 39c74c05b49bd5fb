#include "opwright/bodies/words.h"

#include <algorithm>
#include <cstdlib>

#include "opwright/toolkit/tensors.h"

namespace opwright::bodies {
namespace {

bool is_batched(const Slot& slot) { return slot.tensor != nullptr && slot.leading >= 0; }

[[gnu::always_inline]] inline void describe(const Slot& slot, const TensorBase& tensor,
                                            int64_t* words) {
  const int64_t* const sizes = tensor.sizes().data();
  const int64_t* const strides = tensor.strides().data();
  const int64_t skipped = tensor.dim() - slot.rank;
  const int parts = slot.parts();
  words[0] = detail::bit_cast<int64_t>(tensor.data_ptr());
  words += 1 + kLeadingAxes;
  for (int axis = 0; axis < slot.rank; ++axis) {
    const int64_t own = axis < slot.leading ? axis : axis + skipped;
    *words++ = sizes[own];
    *words++ = strides[own] * parts;
  }
  words[0] = 2;
  words[1] = 1;
}

}  // namespace

Positions::Positions(std::span<const Slot> slots, int64_t* words) : slots_(slots) {
  const auto model = std::ranges::find_if(slots, is_batched);
  if (model != slots.end() && model->tensor->dim() > model->rank) find_axes(*model);
  for (const Slot& slot : slots) {
    if (slot.tensor != nullptr) describe(slot, *slot.tensor, words);
    for (int back = 1; back <= std::min(axes_, kLeadingAxes) && is_batched(slot); ++back)
      words[1 + kLeadingAxes - back] = stride(slot, axes_ - back);
    words += slot.word_count();
  }
}

void Positions::find_axes(const Slot& model) {
  for (int axis = 0; axis < model.tensor->dim() - model.rank; ++axis) {
    const int64_t size = model.tensor->sizes()[model.leading + axis];
    count_ *= size;
    if (size == 1) continue;
    sizes_[axes_] = size;
    original_[axes_] = axis;
    if (axes_ > 0 && merges(axes_ - 1, axes_)) {
      sizes_[axes_ - 1] *= size;
      original_[axes_ - 1] = axis;
    } else {
      ++axes_;
    }
  }
  // A short last axis would leave lanes idle.
  if (axes_ > 1 && sizes_[axes_ - 1] < 16) {
    const auto longest = std::max_element(sizes_, sizes_ + axes_) - sizes_;
    std::swap(sizes_[longest], sizes_[axes_ - 1]);
    std::swap(original_[longest], original_[axes_ - 1]);
  }
}

int64_t Positions::stride(const Slot& slot, int axis) const {
  return slot.tensor->strides()[slot.leading + original_[axis]] * slot.parts();
}

bool Positions::merges(int outer, int inner) const {
  return std::ranges::all_of(slots_, [&](const Slot& slot) {
    return !is_batched(slot) || stride(slot, outer) == stride(slot, inner) * sizes_[inner];
  });
}

void Positions::move(int64_t* words, const int64_t* start, int64_t position) const {
  int offset = 0;
  for (const Slot& slot : slots_) {
    if (is_batched(slot)) {
      int64_t elements = 0;
      int64_t left = position;
      for (int axis = axes_ - 1; axis >= 0; left /= sizes_[axis--])
        elements += left % sizes_[axis] * stride(slot, axis);
      words[offset] = start[offset] + elements * (slot.tensor->element_size() / slot.parts());
    }
    offset += slot.word_count();
  }
}

Totals::Totals(std::span<const Slot> slots, int64_t* words) {
  int offset = 0;
  for (const Slot& slot : slots) {
    if (slot.is_total && slot.tensor != nullptr) {
      const TensorBase& result = *slot.tensor;
      const bool is_narrow = result.element_size() < 4;
      entries.push_back(
          {&result, is_narrow ? toolkit::empty_like(result, kFloat32) : result, offset});
      toolkit::fill(entries.back().sums, 0);
      describe(slot, entries.back().sums, words + offset);
    }
    offset += slot.word_count();
  }
}

void Totals::finish() const {
  for (const Entry& each : entries) {
    if (!each.sums.is_same(*each.result)) toolkit::copy(*each.result, each.sums);
  }
}

int presence(std::initializer_list<std::initializer_list<bool>> groups) {
  int bits = 0;
  for (const auto& group : groups) {
    const bool is_given = *group.begin();
    OPWRIGHT_CHECK(std::ranges::count(group, !is_given) == 0,
                   "an optional tensor and its derivatives must be given together");
    bits = 2 * bits + static_cast<int>(!is_given);
  }
  return bits;
}

}  // namespace opwright::bodies
