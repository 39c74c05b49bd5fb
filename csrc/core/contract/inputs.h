// Gives a kernel copies of the inputs that it could not use as they are.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "opwright/core/call/arena.h"
#include "opwright/core/contract/check.h"
#include "opwright/core/contract/writes.h"
#include "opwright/core/tensor/factory.h"

namespace opwright::contract {

// Each method returns the argument itself if it can, and otherwise one of the same type in which
// the unfit tensors are replaced. That lasts as long as this does.
class Inputs {
 public:
  // For `accepts: copy`. Refuses only what no copy could meet, such as a stride of zero.
  static void require_conformable(const Check& check, const Operand& operand,
                                  const Demands& demands) {
    if (operand.tensor != nullptr && !check.meets(*operand.tensor, demands)) {
      strides_of_copy(check, operand, demands);
    }
  }

  template <class Argument>
  const Argument& conformed(const Check& check, const char* name, const Argument& argument,
                            Demands demands) {
    return replacing(
        name, argument, [&](const Operand& each) { return !check.meets(*each.tensor, demands); },
        [&](const Operand& each) { return copy_to_meet(check, each, demands); });
  }

  // So that the call goes as if every input were read before anything is written.
  template <class Argument>
  const Argument& apart(const Writes& writes, const char* name, const Argument& argument,
                        std::initializer_list<const char*> in_place = {}, int64_t alignment = 1) {
    return replacing(
        name, argument, [&](const Operand& each) { return writes.could_change(each, in_place); },
        [&](const Operand& each) { return copy_as_it_lies(*each.tensor, alignment); });
  }

  // Placeholders become the same shapes on Meta. Arguments of other types pass through.
  template <class Argument>
  const Argument& placeholders_on_meta(const Argument& argument) {
    if constexpr (holds_tensors<Argument>()) {
      return replacing(
          "", argument, [](const Operand& each) { return is_placeholder(*each.tensor); }, on_meta);
    } else {
      return argument;
    }
  }

 private:
  struct Replacement {
    const TensorBase* original;
    TensorBase copy;
  };

  static Dims strides_of_copy(const Check& check, Operand operand, const Demands& demands);
  static TensorBase copy_to_meet(const Check& check, Operand operand, const Demands& demands);
  static TensorBase copy_as_it_lies(const TensorBase& tensor, int64_t alignment);
  static TensorBase on_meta(const Operand& operand);

  template <class Argument, class Unfit, class Copy>
  const Argument& replacing(const char* name, const Argument& argument, const Unfit& is_unfit,
                            const Copy& copy_of) {
    bool any = false;
    for_each_operand(name, argument, [&](const Operand& each) { any = any || is_unfit(each); });
    return any ? with_copies(name, argument, is_unfit, copy_of) : argument;
  }

  template <class Argument, class Unfit, class Copy>
  [[gnu::noinline]] const Argument& with_copies(const char* name, const Argument& argument,
                                                const Unfit& is_unfit, const Copy& copy_of) {
    std::vector<Replacement> replacements;
    for_each_operand(name, argument, [&](const Operand& each) {
      if (is_unfit(each)) replacements.push_back({each.tensor, copy_of(each)});
    });
    std::span<const Replacement> remaining = replacements;
    return kept_.make<Argument>(rebuilt(argument, remaining));
  }

  template <class Argument>
  Argument rebuilt(const Argument& argument, std::span<const Replacement>& remaining) {
    if constexpr (std::is_base_of_v<TensorBase, Argument>) {
      if (remaining.empty() || remaining.front().original != &argument) return argument;
      return std::exchange(remaining, remaining.subspan(1)).front().copy;
    } else if constexpr (requires { argument.has_value(); }) {
      return argument ? Argument(rebuilt(*argument, remaining)) : argument;
    } else {
      const auto elements = kept_.make_array<typename Argument::value_type>(argument.size());
      for (size_t i = 0; i < elements.size(); ++i) elements[i] = rebuilt(argument[i], remaining);
      return elements;
    }
  }

  detail::Arena kept_;
};

// Calls a shape function. In a call that is only inferred it gets Meta tensors, as there is no data
// for it to read.
template <class Function, class... Arguments>
auto shapes_from(const Function& function, const Arguments&... arguments) {
  Inputs inputs;
  return function(inputs.placeholders_on_meta(arguments)...);
}

}  // namespace opwright::contract
