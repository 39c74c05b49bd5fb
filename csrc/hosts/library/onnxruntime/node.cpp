#include "opwright/hosts/library/onnxruntime/node.h"

#include <algorithm>
#include <cstring>
#include <memory>

#include "opwright/core/copy/float_mode.h"
#include "opwright/hosts/library/memo.h"
#include "opwright/hosts/runtime.h"
#include "opwright/hosts/views.h"

namespace opwright::library::onnxruntime {
namespace {

// Takes over `type`.
OpwrightDtype dtype_in(const Api& api, OrtTypeInfo* type, const Export& callee) {
  const Shape* tensor = nullptr;
  Enum number = kAnyElement;
  Failure* failure = api.CastTypeInfoToTensorInfo(type, &tensor);
  if (failure == nullptr && tensor != nullptr) failure = api.GetTensorElementType(tensor, &number);
  api.ReleaseTypeInfo(type);
  check(api, failure);
  const auto* found = std::ranges::find(kElementTypes, number, &ElementType::number);
  if (found == std::end(kElementTypes)) {
    fail(ErrorKind::Type, callee.row.head.name, "(): ONNX's element type ", number,
         " is not supported");
  }
  return hosts::to_table(found->dtype);
}

struct Reporter : OpwrightHost {
  explicit Reporter(const Api& functions)
      : OpwrightHost{nullptr, nullptr, record, nullptr, nullptr}, api(functions) {}

  static void record(OpwrightHost* host, OpwrightStatus status, const char* message) {
    Enum code = status == OPWRIGHT_NOT_IMPLEMENTED ? kNotImplemented : kInvalidArgument;
    if (status == OPWRIGHT_RUNTIME_ERROR || status == OPWRIGHT_OUT_OF_MEMORY) code = kFail;
    auto& self = *static_cast<Reporter*>(host);
    self.failure = self.api.CreateStatus(code, message);
  }

  const Api& api;
  Failure* failure = nullptr;
};

// ONNX Runtime as the host of one call.
class Run : public Reporter {
 public:
  Run(const Node& node, OrtKernelContext* context)
      : Reporter(node.api), node_(node), context_(context) {
    place = place_result;
    answer = skip_result;
  }

  void call() {
    const Export& callee = node_.callee;
    auto* values = arena_.take<OpwrightValue>(node_.arguments.size());
    for (size_t i = 0; i < node_.arguments.size(); ++i) {
      values[i] = evaluate(node_.arguments[i], callee.parameters.begin()[i]);
    }
    OPWRIGHT_CHECK(inputs_taken_ == node_.inputs.size(), name(), "(): the node has ",
                   node_.inputs.size(), " inputs, expected ", inputs_taken_);
    first_result_ = outputs_made_;
    if (run_operator(callee, values, *this) != OPWRIGHT_OK) return;
    OPWRIGHT_CHECK(outputs_made_ == node_.outputs.size(), name(), "(): the node has ",
                   node_.outputs.size(), " outputs, expected ", outputs_made_);
  }

 private:
  const char* name() const { return node_.callee.row.head.name; }

  OpwrightValue evaluate(const Term& term, const Parameter& parameter) {
    if (term.is_input) {
      if (inputs_taken_ == node_.inputs.size()) return {};
      OpwrightTensor& view = next_input();
      if (parameter.type.kind != Kind::Tensor) return only_element(view, parameter);
      if (parameter.is_written) copy_to_output(view);
      return {OPWRIGHT_TENSOR, 0, {.tensor = &view}};
    }
    if (term.value.tag == OPWRIGHT_STRING) {
      return {OPWRIGHT_STRING, term.text.size(), {.text = term.text.data()}};
    }
    if (term.value.tag != OPWRIGHT_LIST) return term.value;
    auto* items = arena_.take<OpwrightValue>(term.items.size());
    for (size_t i = 0; i < term.items.size(); ++i) items[i] = evaluate(term.items[i], parameter);
    return {OPWRIGHT_LIST, term.items.size(), {.items = items}};
  }

  OpwrightTensor& next_input() {
    const size_t index = inputs_taken_++;
    auto& view = *arena_.take<OpwrightTensor>();
    view = {nullptr, {dlpack::kCpu, 0}, 0, node_.inputs[index], nullptr, nullptr, 0};
    const OrtValue* input = nullptr;
    check(api, api.KernelContext_GetInput(context_, index, &input));
    OPWRIGHT_CHECK(input != nullptr, name(), "(): input ", index, " has no value");
    check(api, api.GetTensorMutableData(const_cast<OrtValue*>(input), &view.data));
    size_t rank = 0;
    if (Enum number = 0; node_.lends_shapes) {
      check(api, api.GetTensorElementTypeAndShapeDataReference(input, &number, &view.shape, &rank));
    } else {
      view.shape = copy_shape(input, rank);
    }
    view.ndim = static_cast<int32_t>(rank);
    return view;
  }

  const int64_t* copy_shape(const OrtValue* input, size_t& rank) {
    Shape* shape = nullptr;
    check(api, api.GetTensorTypeAndShape(input, &shape));
    const auto release = [&](Shape* each) { api.ReleaseTensorTypeAndShapeInfo(each); };
    const std::unique_ptr<Shape, decltype(release)> owner(shape, release);
    check(api, api.GetDimensionsCount(shape, &rank));
    auto* sizes = arena_.take<int64_t>(rank);
    check(api, api.GetDimensions(shape, sizes, rank));
    return sizes;
  }

  // A number that the graph computes, such as the size of a dynamic axis.
  OpwrightValue only_element(const OpwrightTensor& view, const Parameter& parameter) const {
    const TensorBase tensor = hosts::borrow(view);
    const auto integer = [](OpwrightTag tag, int64_t number) {
      return OpwrightValue{tag, 0, {.integer = number}};
    };
    const auto real = [](double number) {
      return OpwrightValue{OPWRIGHT_FLOAT, 0, {.real = {number, 0}}};
    };
    if (tensor.numel() == 1) {
      if (tensor.dtype() == kInt64) return integer(OPWRIGHT_INT, *tensor.data<int64_t>());
      if (tensor.dtype() == kBool) return integer(OPWRIGHT_BOOL, *static_cast<uint8_t*>(view.data));
      if (tensor.dtype() == kFloat32) return real(*tensor.data<float>());
      if (tensor.dtype() == kFloat64) return real(*tensor.data<double>());
    }
    opwright::fail(ErrorKind::Type, name(), "(): the input for '", parameter.name,
                   "' must be one int64, bool, float32 or float64");
  }

  // Other nodes may still read the input, so the operator writes to a copy.
  void copy_to_output(OpwrightTensor& view) {
    const void* before = view.data;
    const int64_t bytes = checked_numel(IntSpan(view.shape, view.ndim)) * (view.dtype.bits / 8);
    make_output(outputs_made_, view);
    if (bytes != 0) std::memcpy(view.data, before, bytes);
  }

  // The model, and not the call, decides how wide an output's elements are.
  void make_output(size_t index, OpwrightTensor& view) {
    OPWRIGHT_CHECK(index < node_.outputs.size(), name(), "(): the node has too few outputs");
    if (std::bit_cast<uint32_t>(node_.outputs[index]) != std::bit_cast<uint32_t>(view.dtype)) {
      opwright::fail(ErrorKind::Type, name(), "(): output ", index, " has dtype ",
                     hosts::from_table(node_.outputs[index]), " in the model, expected ",
                     hosts::from_table(view.dtype));
    }
    OrtValue* output = nullptr;
    check(api, api.KernelContext_GetOutput(context_, index, view.shape, view.ndim, &output));
    check(api, api.GetTensorMutableData(output, &view.data));
    view.device = {dlpack::kCpu, 0};
    view.strides = nullptr;
    ++outputs_made_;
  }

  // Results are placed out of order only where none can be absent.
  static const char* place_result(OpwrightHost* host, int32_t index, int32_t /*item*/,
                                  OpwrightTensor* wanted) {
    Run& self = *static_cast<Run*>(host);
    size_t position = self.first_result_ - self.absent_;
    for (int32_t earlier = 0; earlier < index; ++earlier) {
      position += self.node_.callee.is_new(earlier) ? 1 : 0;
    }
    self.make_output(position, *wanted);
    return nullptr;
  }

  static void skip_result(OpwrightHost* host, int32_t /*index*/, int32_t /*item*/,
                          const OpwrightValue* /*value*/) {
    ++static_cast<Run*>(host)->absent_;
  }

  const Node& node_;
  OrtKernelContext* context_;
  size_t inputs_taken_ = 0;
  size_t outputs_made_ = 0;
  size_t first_result_ = 0;
  size_t absent_ = 0;
  Arena arena_;
};

[[noreturn, gnu::cold]] void raise_failure(const Api& api, Failure* failure) {
  const std::string message = api.GetErrorMessage(failure);
  api.ReleaseStatus(failure);
  fail(ErrorKind::Runtime, message);
}

}  // namespace

void check(const Api& api, Failure* failure) {
  if (failure != nullptr) raise_failure(api, failure);
}

Failure* current_failure(const Api& api) noexcept {
  Reporter reporter(api);
  hosts::report_exception(reporter);
  return reporter.failure;
}

Node::Node(const Api& functions, bool is_newer, const Export& exported, const OrtKernelInfo* info)
    : api(functions), lends_shapes(is_newer), callee(exported) {
  for (const Parameter& each : callee.parameters) {
    try {
      arguments.push_back(read_argument(api, info, each));
    } catch (const Error& error) {
      fail(error.kind(), callee.row.head.name, "(): attribute '", each.name, "' ", error.what());
    }
  }
  size_t count = 0;
  OrtTypeInfo* type = nullptr;
  check(api, api.KernelInfo_GetInputCount(info, &count));
  for (size_t i = 0; i < count; ++i) {
    check(api, api.KernelInfo_GetInputTypeInfo(info, i, &type));
    inputs.push_back(dtype_in(api, type, callee));
  }
  check(api, api.KernelInfo_GetOutputCount(info, &count));
  for (size_t i = 0; i < count; ++i) {
    check(api, api.KernelInfo_GetOutputTypeInfo(info, i, &type));
    outputs.push_back(dtype_in(api, type, callee));
  }
}

Failure* Node::compute(OrtKernelContext* context) const noexcept {
  try {
    // A session may flush subnormals, and a kernel must compute what it does on any other route.
    const cpu::DefaultFloatMode mode;
    Run run(*this, context);
    run.call();
    return run.failure;
  } catch (...) {
    return current_failure(api);
  }
}

}  // namespace opwright::library::onnxruntime
