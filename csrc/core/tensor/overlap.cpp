// Two indices meet in memory where a sum of strides, each times a bounded count, hits a target.
#include "opwright/core/tensor/overlap.h"

#include <cstdlib>
#include <numeric>

namespace opwright {
namespace {

// Any of 0, `step`, ... `most * step`.
struct Multiples {
  uint64_t step;
  uint64_t most;
};

class BoundedSum {
 public:
  // Keeps the terms in rising order of step.
  void add(Multiples term) {
    if (term.step == 0 || term.most == 0) return;
    size_t at = count_++;
    for (; at > 0 && terms_[at - 1].step > term.step; --at) terms_[at] = terms_[at - 1];
    terms_[at] = term;
  }

  void add_axes(const TensorBase& tensor, int64_t unit) {
    for (int64_t d = 0; d < tensor.dim(); ++d) {
      add({static_cast<uint64_t>(std::abs(tensor.stride(d)) * unit),
           static_cast<uint64_t>(tensor.size(d) - 1)});
    }
  }

  std::span<const Multiples> terms() const { return {terms_, count_}; }

  bool can_be(uint64_t target) {
    merge();
    reach_[0] = 0;
    for (size_t i = 0; i < count_; ++i) reach_[i + 1] = reach_[i] + terms_[i].step * terms_[i].most;
    return search(count_, target);
  }

 private:
  static constexpr size_t kMostTerms = 2 * kMaxDims + 1;

  // A term that continues the one below without a gap only extends it.
  void merge() {
    size_t kept = 0;
    for (const Multiples term : terms()) {
      Multiples* below = kept > 0 ? &terms_[kept - 1] : nullptr;
      const bool is_multiple = below != nullptr && term.step % below->step == 0;
      if (is_multiple && term.step / below->step <= below->most + 1) {
        below->most += term.step / below->step * term.most;
      } else {
        terms_[kept++] = term;
      }
    }
    count_ = kept;
  }

  // Whether the first `count` terms can make `target`.
  bool search(size_t count, uint64_t target) {
    if (target == 0 || --budget_ < 0) return true;
    if (target > reach_[count]) return false;
    // The larger terms leave a remainder that only the smaller ones can make up.
    uint64_t divisor = 0;
    for (size_t i = count; i-- > 0;) {
      divisor = std::gcd(divisor, terms_[i].step);
      if (target % divisor > reach_[i]) return false;
    }
    const auto [step, most] = terms_[count - 1];
    const uint64_t below = reach_[count - 1];
    const uint64_t fewest = target > below ? (target - below - 1) / step + 1 : 0;
    for (uint64_t times = fewest; times <= most && times <= target / step; ++times) {
      if (search(count - 1, target - times * step)) return true;
    }
    return false;
  }

  Multiples terms_[kMostTerms];
  uint64_t reach_[kMostTerms + 1];  // the greatest sum of the terms before each
  size_t count_ = 0;
  int64_t budget_ = 1'000'000;
};

}  // namespace

// Counts up from the lowest byte of one, and down from the highest byte of the other.
bool share_elements(const TensorBase& a, const TensorBase& b) {
  if (!may_overlap(a, b)) return false;
  BoundedSum sum;
  sum.add({1, static_cast<uint64_t>(a.element_size() + b.element_size() - 2)});
  sum.add_axes(a, a.element_size());
  sum.add_axes(b, b.element_size());
  return sum.can_be(addresses_of(b).end - 1 - addresses_of(a).begin);
}

// Some steps along one axis would have to be undone by the axes that have smaller strides.
bool overlaps_itself(const TensorBase& tensor) {
  if (tensor.is_contiguous() || !has_addresses(tensor)) return false;
  if (repeats_elements(tensor)) return true;
  BoundedSum axes;
  axes.add_axes(tensor, 1);
  uint64_t reach = 0;
  for (size_t i = 0; const auto [step, most] : axes.terms()) {
    if (step <= reach) {
      BoundedSum sum;
      sum.add({step, most - 1});
      for (const Multiples inner : axes.terms().first(i)) sum.add({inner.step, 2 * inner.most});
      if (sum.can_be(reach - step)) return true;
    }
    reach += step * most;
    ++i;
  }
  return false;
}

bool are_same_elements(const TensorBase& a, const TensorBase& b) {
  if (address_of(a) != address_of(b) || a.element_size() != b.element_size()) return false;
  if (a.sizes() != b.sizes()) return false;
  for (int64_t d = 0; d < a.dim(); ++d) {
    if (a.size(d) > 1 && a.stride(d) != b.stride(d)) return false;
  }
  return true;
}

}  // namespace opwright
