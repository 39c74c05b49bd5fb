#include "opwright/hosts/library/memo.h"

#include <algorithm>

#include "opwright/hosts/runtime.h"
#include "opwright/hosts/views.h"

namespace opwright::library {

// Stands between one call and its host, to see where the results are put.
class Memo::Recorder final : public OpwrightHost, detail::LaunchRecorder {
 public:
  Recorder(Memo& memo, const Export& callee, const OpwrightValue* arguments, OpwrightHost& host)
      : OpwrightHost{place_result, nullptr, pass_failure, nullptr, nullptr},
        memo_(memo),
        callee_(callee),
        values_(arguments, arguments + callee.parameters.size()),
        host_(host) {
    for (const OpwrightValue& each : values_) {
      if (each.tag == OPWRIGHT_TENSOR) note(*each.as.tensor);
    }
  }

  static bool can_keep(const OpwrightValue& value) {
    if (value.tag != OPWRIGHT_TENSOR)
      return value.tag <= OPWRIGHT_FLOAT || value.tag == OPWRIGHT_DTYPE;
    return value.as.tensor != nullptr && value.as.tensor->device.type == dlpack::kCpu;
  }

 private:
  void note(const OpwrightTensor& view) {
    addresses_.push_back(reinterpret_cast<uintptr_t>(view.data) + view.byte_offset);
  }

  static const char* place_result(OpwrightHost* host, int32_t index, int32_t item,
                                  OpwrightTensor* wanted) {
    Recorder& self = *static_cast<Recorder*>(host);
    const char* refusal = self.host_.place(&self.host_, index, item, wanted);
    self.note(*wanted);
    return refusal;
  }

  static void pass_failure(OpwrightHost* host, OpwrightStatus status, const char* message) {
    OpwrightHost& real = static_cast<Recorder*>(host)->host_;
    real.fail(&real, status, message);
  }

  // The kernel must work on the host's own memory, and not on a copy of any.
  void keep(detail::Launch* launch, std::initializer_list<const TensorBase*> arguments) override {
    std::unique_ptr<detail::Launch> owned(launch);
    std::vector<Operand> operands;
    for (const TensorBase* each : arguments) {
      if (each == nullptr) continue;
      const auto address = reinterpret_cast<uintptr_t>(each->data_ptr());
      const bool is_hosts =
          operands.size() < addresses_.size() && addresses_[operands.size()] == address;
      if (!is_hosts || !is_simple(*each)) return;
      operands.push_back(operand_for(*each));
    }
    if (operands.size() != addresses_.size()) return;
    memo_.launch_ = std::move(owned);
    memo_.values_ = std::move(values_);
    memo_.first_result_ = operands.size() - callee_.results.size();
    memo_.operands_ = std::move(operands);
    memo_.callee_ = &callee_;
    memo_.place_ = host_.place;
  }

  static bool is_simple(const TensorBase& tensor) {
    return tensor.is_cpu() && tensor.numel() != 0 && tensor.dim() <= kMostDims &&
           std::ranges::all_of(tensor.strides(), [](int64_t stride) { return stride >= 0; });
  }

  static Operand operand_for(const TensorBase& tensor) {
    Operand operand{};
    operand.impl = tensor.impl();
    operand.bytes = byte_extent(tensor.sizes(), tensor.strides(), tensor.element_size()).end;
    operand.misalignment = element_alignment(tensor.dtype()) - 1;
    operand.dtype = hosts::to_table(tensor.dtype());
    operand.ndim = static_cast<int32_t>(tensor.dim());
    operand.is_dense = tensor.strides() == IntSpan(dense_strides(tensor.sizes()));
    std::ranges::copy(tensor.sizes(), operand.shape);
    std::ranges::copy(tensor.strides(), operand.strides);
    return operand;
  }

  Memo& memo_;
  const Export& callee_;
  std::vector<OpwrightValue> values_;
  OpwrightHost& host_;
  std::vector<uintptr_t> addresses_;
};

Memo* Memo::make_memos() {
  thread_local struct Owner {
    ~Owner() { memos_ = nullptr; }
    std::unique_ptr<Memo[]> memos;
  } owner;
  owner.memos = std::make_unique<Memo[]>(size_t{1} << kBits);
  return memos_ = owner.memos.get();
}

OpwrightStatus Memo::repeat(OpwrightHost& host) noexcept {
  try {
    for (size_t index = first_result_; index < operands_.size(); ++index) {
      Operand& result = operands_[index];
      OpwrightTensor view{
          nullptr, Operand::kCpu, result.ndim, result.dtype, result.shape, result.strides, 0};
      host.place(&host, static_cast<int32_t>(index - first_result_), 0, &view);
      if (!result.take(&view)) fail(ErrorKind::Runtime, "the host gave a result another layout");
    }
    launch();
    return OPWRIGHT_OK;
  } catch (...) {
    return hosts::report_exception(host);
  }
}

OpwrightStatus Memo::run(const Export& callee, const OpwrightValue* arguments, OpwrightHost& host) {
  // The host hears of an optional result only after the kernel, which a repeat would leave out.
  const auto is_placed_first = [](hosts::Made made) { return made == hosts::Made::ByEntry; };
  if (is_running_ || misses_++ % kPatience != 0 ||
      !std::ranges::all_of(callee.row.results, is_placed_first) ||
      !std::all_of(arguments, arguments + callee.parameters.size(), Recorder::can_keep)) {
    return callee.run(arguments, host);
  }
  const Running running(*this);
  Recorder recorder(*this, callee, arguments, host);
  return callee.run(arguments, recorder);
}

}  // namespace opwright::library
