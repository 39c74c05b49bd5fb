// Gives a kernel copies of the inputs that it could not use as they are.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "opwright/core/contract/check.h"
#include "opwright/core/contract/writes.h"

namespace opwright::contract {

// Each method returns the argument itself if it can, and otherwise one of the same type in which
// the unfit tensors are replaced. That lasts as long as this does.
class Inputs {
 public:
  Inputs() = default;
  Inputs(const Inputs&) = delete;
  Inputs& operator=(const Inputs&) = delete;
  ~Inputs() {
    while (kept_ != nullptr) delete std::exchange(kept_, kept_->earlier);
  }

  // For `accepts: copy`. Refuses only what no copy could meet, such as a stride of zero.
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

  // The same shapes on Meta. Arguments of other types pass through.
  template <class Argument>
  const Argument& without_data(const Argument& argument) {
    if constexpr (holds_tensors<Argument>()) {
      return with_copies("", argument, [](const Operand&) { return true; }, on_meta);
    } else {
      return argument;
    }
  }

 private:
  struct Kept {
    virtual ~Kept() = default;
    Kept* earlier = nullptr;
  };
  template <class T>
  struct KeptValue : Kept {
    T value;
  };
  struct Replacement {
    const TensorBase* original;
    TensorBase copy;
  };

  // In a rehearsal these copy nothing, and return an undefined tensor.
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
      TensorBase copy = is_unfit(each) ? copy_of(each) : TensorBase();
      if (copy.defined()) replacements.push_back({each.tensor, std::move(copy)});
    });
    std::span<const Replacement> remaining = replacements;
    return keep(rebuilt(argument, remaining));
  }

  template <class Argument>
  Argument rebuilt(const Argument& argument, std::span<const Replacement>& remaining) {
    if constexpr (std::is_base_of_v<TensorBase, Argument>) {
      if (remaining.empty() || remaining.front().original != &argument) return argument;
      return std::exchange(remaining, remaining.subspan(1)).front().copy;
    } else if constexpr (requires { argument.has_value(); }) {
      return argument ? Argument(rebuilt(*argument, remaining)) : argument;
    } else {
      std::vector<typename Argument::value_type> elements;
      for (const auto& each : argument) elements.push_back(rebuilt(each, remaining));
      return keep(std::move(elements));
    }
  }

  template <class T>
  const T& keep(T value) {
    auto* kept = new KeptValue<T>;
    kept->earlier = std::exchange(kept_, kept);
    return kept->value = std::move(value);
  }

  Kept* kept_ = nullptr;
};

// Calls a shape function. In a rehearsal it gets Meta tensors, as there is no data for it to read.
template <class Function, class... Arguments>
auto shapes_from(const Function& function, const Arguments&... arguments) {
  if (!Rehearsal::is_active()) return function(arguments...);
  Inputs inputs;
  const Rehearsal::Pause pause;
  return function(inputs.without_data(arguments)...);
}

}  // namespace opwright::contract
