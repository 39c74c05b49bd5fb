#include "opwright/hosts/library/c/call.h"

#include <algorithm>
#include <memory>

#include "opwright/core/backend.h"
#include "opwright/hosts/library/c/buffers.h"
#include "opwright/hosts/library/c/owned.h"
#include "opwright/hosts/library/memo.h"
#include "opwright/hosts/runtime.h"

namespace opwright::library::c {
namespace {

static_assert(OPWRIGHT_MAX_DIMS == kMaxDims);

thread_local std::string latest_message;

void keep_message(OpwrightHost* /*host*/, OpwrightStatus /*status*/, const char* message) noexcept {
  try {
    latest_message = message;
  } catch (const std::bad_alloc&) {
    latest_message.clear();
  }
}

class Caller : public OpwrightHost {
 public:
  Caller(const Export& callee, const OpwrightValue* arguments, const Place* places)
      : OpwrightHost{place_result, take_answer, keep_message, nullptr, nullptr},
        callee_(callee),
        arguments_(arguments),
        places_(places) {}

  OpwrightStatus call(Memo* memo) {
    bool owns_results = false;
    for (size_t index = 0; index < callee_.results.size(); ++index) {
      if (!std::holds_alternative<const DLTensor*>(places_[index])) owns_results |= prepare(index);
    }
    const OpwrightStatus status =
        memo != nullptr ? memo->run(callee_, arguments_, *this) : callee_.run(arguments_, *this);
    if (owns_results && status == OPWRIGHT_OK) hand_out();
    return status;
  }

 private:
  static Caller& self(OpwrightHost* host) { return *static_cast<Caller*>(host); }

  // Whether the result is one for the library to allocate. A failed call leaves null for it.
  bool prepare(size_t index) {
    const auto start = [&]<class T>(T target) {
      if constexpr (std::is_pointer_v<T>) {
        OPWRIGHT_CHECK(target != nullptr, callee_.row.head.name, "(): result ", index,
                       " is null, and needs a place");
      }
      if constexpr (std::is_pointer_v<std::remove_pointer_t<T>>) {
        *target = nullptr;
        owned_.resize(callee_.results.size());
        owned_[index] = std::make_unique<Owned>(callee_.results.begin()[index].is_list());
      }
      return std::is_pointer_v<std::remove_pointer_t<T>>;
    };
    return std::visit(start, places_[index]);
  }

  void hand_out() {
    for (size_t index = 0; index < owned_.size(); ++index) {
      if (auto* const* value = std::get_if<OpwrightValue**>(&places_[index])) {
        **value = owned_[index].release()->as_value();
      } else if (auto* const* tensor = std::get_if<DLTensor**>(&places_[index])) {
        if (owned_[index]->as_tensor() == nullptr) continue;
        **tensor = reinterpret_cast<DLTensor*>(owned_[index].release()->as_tensor());
      }
    }
  }

  static const char* place_result(OpwrightHost* host, int32_t index, int32_t /*item*/,
                                  OpwrightTensor* wanted) {
    if (const auto* buffer = std::get_if<const DLTensor*>(&self(host).places_[index])) {
      self(host).use_buffer(index, reinterpret_cast<const OpwrightTensor*>(*buffer), *wanted);
    } else {
      self(host).owned_[index]->add_tensor(*wanted);
    }
    return nullptr;
  }

  void use_buffer(int32_t index, const OpwrightTensor* buffer, OpwrightTensor& wanted) {
    const char* name = callee_.row.head.name;
    check_buffer(name, index, buffer, wanted);
    for (size_t i = 0; i < callee_.parameters.size(); ++i) {
      OPWRIGHT_CHECK(!shares_elements(*buffer, arguments_[i]), name, "(): result ", index,
                     " shares memory with ", callee_.parameters.begin()[i].name);
    }
    for (const Used* each = used_; each != nullptr; each = each->earlier) {
      OPWRIGHT_CHECK(!shares_elements(*buffer, each->buffer), name, "(): result ", index,
                     " shares memory with another result");
    }
    if (callee_.results.size() > 1) {
      if (!arena_) arena_.emplace();
      used_ = new (arena_->take<Used>()) Used{{OPWRIGHT_TENSOR, 0, {.tensor = buffer}}, used_};
    }
    wanted = *buffer;
  }

  static void take_answer(OpwrightHost* host, int32_t index, int32_t /*item*/,
                          const OpwrightValue* value) {
    const Place& place = self(host).places_[index];
    if (auto* const* flag = std::get_if<bool*>(&place)) **flag = value->as.integer != 0;
    if (auto* const* integer = std::get_if<int64_t*>(&place)) **integer = value->as.integer;
    if (auto* const* real = std::get_if<double*>(&place)) **real = value->as.real[0];
    if (std::holds_alternative<OpwrightValue**>(place)) self(host).owned_[index]->add(*value);
  }

  struct Used {
    OpwrightValue buffer;
    const Used* earlier;
  };

  const Export& callee_;
  const OpwrightValue* arguments_;
  const Place* places_;
  const Used* used_ = nullptr;
  std::vector<std::unique_ptr<Owned>> owned_;
  std::optional<Arena> arena_;
};

[[gnu::noinline]] OpwrightStatus run_in_full(const Export& callee, const OpwrightValue* arguments,
                                             const Place* places, Memo* memo) {
  return Caller(callee, arguments, places).call(memo);
}

struct Outliner : OpwrightHost {
  explicit Outliner(OpwrightOutline* const* given)
      : OpwrightHost{outline, mark_absent, keep_message, nullptr, nullptr}, outlines(given) {}

  static const char* outline(OpwrightHost* host, int32_t index, int32_t /*item*/,
                             OpwrightTensor* result) {
    OpwrightOutline* to = static_cast<Outliner*>(host)->outlines[index];
    if (to == nullptr) return nullptr;
    to->device = std::bit_cast<DLDevice>(result->device);
    to->ndim = result->ndim;
    to->dtype = std::bit_cast<DLDataType>(result->dtype);
    for (int32_t d = 0; d < result->ndim; ++d) {
      to->shape[d] = result->shape[d];
      to->strides[d] = result->strides != nullptr ? result->strides[d] : -1;
    }
    return nullptr;
  }

  static void mark_absent(OpwrightHost* host, int32_t index, int32_t /*item*/,
                          const OpwrightValue* /*value*/) {
    if (OpwrightOutline* to = static_cast<Outliner*>(host)->outlines[index]) to->ndim = -1;
  }

  OpwrightOutline* const* outlines;
};

}  // namespace

OpwrightStatus run(const Export& callee, std::initializer_list<OpwrightValue> arguments,
                   std::initializer_list<Place> places) {
  Memo* memo = callee.row.is_repeatable ? &Memo::of(callee, arguments.begin()) : nullptr;
  bool is_repeat = memo != nullptr && memo->take_arguments(callee, arguments.begin());
  for (size_t i = 0; is_repeat && i < places.size(); ++i) {
    const DLTensor* buffer = *std::get_if<const DLTensor*>(places.begin() + i);
    is_repeat = memo->take_result(i, reinterpret_cast<const OpwrightTensor*>(buffer));
  }
  if (!is_repeat) return run_in_full(callee, arguments.begin(), places.begin(), memo);
  memo->launch();
  return OPWRIGHT_OK;
}

OpwrightStatus infer(const Export& callee, std::initializer_list<OpwrightValue> arguments,
                     std::initializer_list<OpwrightOutline*> outlines) {
  Outliner host(outlines.begin());
  return callee.row.head.infer(&callee.row.head, arguments.begin(), arguments.size(), &host);
}

OpwrightStatus use_stream(DLDevice device, void* stream) noexcept {
  try {
    const Device ours = resolve_device(hosts::from_table(std::bit_cast<OpwrightDevice>(device)));
    backend(ours.type()).set_current_stream({ours, stream});
    return OPWRIGHT_OK;
  } catch (const Error& error) {
    keep_message(nullptr, {}, concat("use_stream(): the stream ", error.what()).c_str());
    return OPWRIGHT_VALUE_ERROR;
  }
}

void free_result(void* result) noexcept {
  if (result != nullptr) delete Owned::owner_of(result);
}

OpwrightStatus report() noexcept {
  OpwrightHost host{nullptr, nullptr, keep_message, nullptr, nullptr};
  return hosts::report_exception(host);
}

const char* last_error() noexcept { return latest_message.c_str(); }

}  // namespace opwright::library::c
