// One call from PyTorch's dispatcher.
#include <stdexcept>
#include <string>
#include <vector>

#include "opwright/hosts/library/libtorch/host.h"
#include "opwright/hosts/library/libtorch/stack.h"
#include "opwright/hosts/library/memo.h"
#include "opwright/hosts/views.h"

namespace opwright::library::libtorch {
namespace {

// Standard exceptions, which a C++ caller can catch without our headers.
[[noreturn]] void raise_standard(ErrorKind kind, const std::string& message) {
  if (kind == ErrorKind::Value || kind == ErrorKind::Type) throw std::invalid_argument(message);
  if (kind == ErrorKind::Index) throw std::out_of_range(message);
  if (kind == ErrorKind::Overflow) throw std::overflow_error(message);
  throw std::runtime_error(message);
}

class Dispatcher : public OpwrightHost {
 public:
  Dispatcher() : OpwrightHost{place_result, take_none, keep_failure, find_stream, lend_scratch} {}
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;
  // PyTorch orders a block's next use after the work that its stream has now.
  ~Dispatcher() {
    for (const Made* each = first_; each != nullptr; each = each->next) {
      if (each->tensor != nullptr) shim.aoti_torch_delete_tensor_object(each->tensor);
    }
  }

  void run(const Export& callee, const OpwrightValue* arguments, Word* stack) {
    if (const OpwrightStatus status = run_operator(callee, arguments, *this);
        status != OPWRIGHT_OK) {
      raise_standard(static_cast<ErrorKind>(status - OPWRIGHT_RUNTIME_ERROR), message_);
    }
    for (int32_t index = 0; std::cmp_less(index, callee.results.size()); ++index) {
      if (callee.is_new(index)) *stack++ = release(index, callee.results.begin()[index]);
    }
  }

 private:
  static constexpr int32_t kScratch = -1;

  // A tensor of the result at `index`, or null for an absent one.
  struct Made {
    int32_t index;
    TensorHandle tensor;
    Made* next;
  };

  static Dispatcher& self(OpwrightHost* host) { return *static_cast<Dispatcher*>(host); }

  Made& add(int32_t index) {
    Made* made = *last_ = new (arena_.take<Made>()) Made{index, nullptr, nullptr};
    last_ = &made->next;
    return *made;
  }

  Word release(int32_t index, Type type) {
    ListHandle list = nullptr;
    if (type.is_list()) shim.torch_new_list_reserve_size(0, &list);
    for (Made* each = first_; each != nullptr; each = each->next) {
      if (each->index != index) continue;
      TensorHandle tensor = std::exchange(each->tensor, nullptr);
      if (type.is_optional()) {
        return tensor != nullptr ? std::bit_cast<Word>(new Word(std::bit_cast<Word>(tensor))) : 0;
      }
      if (tensor == nullptr) shim.aoti_torch_new_uninitialized_tensor(&tensor);
      if (!type.is_list()) return std::bit_cast<Word>(tensor);
      shim.torch_list_push_back(list, std::bit_cast<Word>(tensor));
    }
    return std::bit_cast<Word>(list);
  }

  static const char* place_result(OpwrightHost* host, int32_t index, int32_t /*item*/,
                                  OpwrightTensor* wanted) {
    Made& made = self(host).add(index);
    made.tensor = allocate(*wanted);
    return nullptr;
  }

  static void take_none(OpwrightHost* host, int32_t index, int32_t /*item*/,
                        const OpwrightValue* /*value*/) {
    self(host).add(index);
  }

  static void keep_failure(OpwrightHost* host, OpwrightStatus /*status*/, const char* message) {
    self(host).message_ = message;
  }

  static void* find_stream(OpwrightHost* /*host*/, OpwrightDevice device) {
    void* stream = nullptr;
    if (cuda_shim().aoti_torch_get_current_cuda_stream(device.index, &stream) != 0) {
      opwright::fail(ErrorKind::Runtime, "PyTorch has no stream for cuda:", device.index);
    }
    return stream;
  }

  static void* lend_scratch(OpwrightHost* host, OpwrightDevice device, size_t nbytes) {
    const auto size = static_cast<int64_t>(nbytes);
    const int64_t stride = 1;
    OpwrightTensor bytes{nullptr, device, 1, hosts::to_table(kUInt8), &size, &stride, 0};
    place_result(host, kScratch, 0, &bytes);
    return bytes.data;
  }

  Made* first_ = nullptr;
  Made** last_ = &first_;
  std::string message_;
  Arena arena_;
};

}  // namespace

void call(const Export& callee, Word* stack) {
  try {
    Arguments arguments(callee);
    const OpwrightValue* values = arguments.take(stack);
    arguments.prepare_writes();
    std::optional<detail::DefaultSeeds> seeds;
    if (callee.is_random) seeds.emplace(arguments);
    Dispatcher().run(callee, values, stack);
  } catch (const Error& error) {
    raise_standard(error.kind(), error.what());
  }
}

}  // namespace opwright::library::libtorch
