// Takes a kernel's arguments from libtorch's stack, and owns them until the call is over.
#pragma once

#include "opwright/core/call/generator.h"
#include "opwright/hosts/library/exports.h"
#include "opwright/hosts/library/libtorch/shim.h"

namespace opwright::library::libtorch {

// New, uninitialised, and from PyTorch's allocator. Sets `wanted.data`.
TensorHandle allocate(OpwrightTensor& wanted);

class Arguments final : public detail::SeedSource {
 public:
  explicit Arguments(const Export& callee) : callee_(callee) {}
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;
  ~Arguments();

  const OpwrightValue* take(const Word* stack);

  // Refuses a write that autograd would have to know of, and counts any other.
  void prepare_writes() const;

  // Draws as the extension does, so that `torch.manual_seed` gives the same numbers on both routes.
  uint64_t next() override;

 private:
  struct Held {
    TensorHandle handle;
    const Parameter* parameter;
    OpwrightTensor view;
    Held* earlier;
  };

  OpwrightValue adopt(Word word, Type type, const Parameter& parameter);
  OpwrightValue adopt_list(ListHandle list, Type element, const Parameter& parameter);
  OpwrightValue adopt_text(StringHandle text);
  void describe(Held& tensor) const;

  const Export& callee_;
  Held* tensors_ = nullptr;
  GeneratorHandle generator_ = nullptr;
  bool writes_ = false;
  Arena arena_;
};

}  // namespace opwright::library::libtorch
