// A result that the library allocates, and the caller frees.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "opwright/core/tensor/factory.h"
#include "opwright/hosts/codes.h"
#include "opwright/hosts/frame.h"

namespace opwright::library::c {

class Owned {
 public:
  explicit Owned(bool is_list) : is_list_(is_list) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;

  const TensorBase& add_tensor(const hosts::Wanted& wanted) {
    const auto& [sizes, strides, dtype, device] = wanted;
    const TensorBase& tensor = tensors_.emplace_back(
        strides != nullptr ? allocate_strided(sizes, {strides, sizes.size()}, dtype, device)
                           : allocate_tensor(sizes, dtype, device));
    views_.push_back(std::bit_cast<OpwrightTensor>(dlpack::view_of(tensor)));
    items_.push_back({OPWRIGHT_TENSOR, 0, {.tensor = &views_.back()}});
    return tensor;
  }

  void add(OpwrightValue value) {
    if (value.tag == OPWRIGHT_STRING) {
      value.as.text = texts_.emplace_back(value.as.text, value.size).c_str();
    }
    items_.push_back(value);
  }

  // What the caller is given, and hands back to `owner_of`. The tensor is null if it is absent.
  OpwrightTensor* as_tensor() {
    if (views_.empty()) return nullptr;
    head_.tensor = views_.front();
    return &head_.tensor;
  }
  OpwrightValue* as_value() {
    const OpwrightValue list{OPWRIGHT_LIST, items_.size(), {.items = items_.data()}};
    head_.value = is_list_ ? list : items_.front();
    return &head_.value;
  }
  static Owned* owner_of(void* given) { return static_cast<Head*>(given)->owner; }

 private:
  struct Head {
    union {
      OpwrightTensor tensor;
      OpwrightValue value;
    };
    Owned* owner;
  };

  Head head_{.value = {}, .owner = this};
  bool is_list_;
  std::vector<TensorBase> tensors_;
  std::deque<OpwrightTensor> views_;
  std::deque<std::string> texts_;
  std::vector<OpwrightValue> items_;
};

}  // namespace opwright::library::c
