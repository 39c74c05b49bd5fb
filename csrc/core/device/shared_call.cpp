#include "opwright/core/device/shared_call.h"

#include <algorithm>

#include "opwright/core/tensor/tensor_parts.h"

namespace opwright {
namespace {

using Protection = DeviceArgument::Protection;

Stream stream_in(ForeignRuntime* runtime, Device device) {
  const ForeignScope scope(runtime);
  return backend(device.type()).current_stream(device);
}

void hold_parts(Backend& owner, const TensorBase& tensor, Stream stream) {
  if (tensor.is_sparse()) {
    owner.keep_alive(tensor.sparse_parts().indices, stream);
    return owner.keep_alive(tensor.sparse_parts().values, stream);
  }
  if (tensor.is_quantized() && tensor.quantizer().per_channel()) {
    owner.keep_alive(tensor.quantizer().scales, stream);
    owner.keep_alive(tensor.quantizer().zero_points, stream);
  }
  owner.keep_alive(tensor, stream);
}

void give_back(const DeviceArgument& argument) {
  const Stream stream = argument.calls_stream;
  Backend& owner = backend(stream.device.type());
  // A framework reuses memory in the order of its stream, so that is all the protection it needs.
  owner.wait_stream(argument.owners_stream, stream);
  if (argument.runtime != nullptr) return;
  if (owner.is_capturing(stream)) {
    // Whoever replays a graph keeps its tensors alive, but cannot reach an array's export.
    if (argument.protection != Protection::OurStream) owner.keep_alive(*argument.tensor, stream);
  } else if (argument.protection == Protection::Wait) {
    owner.synchronize(stream);
  } else {
    hold_parts(owner, *argument.tensor, stream);
  }
}

}  // namespace

ForeignRuntime* capturing_runtime(std::span<ForeignRuntime* const> runtimes, Device device) {
  for (ForeignRuntime* each : runtimes) {
    const Stream stream = stream_in(each, device);
    if (stream.handle != nullptr && backend(device.type()).is_capturing(stream)) return each;
  }
  return nullptr;
}

ForeignRuntime* choose_host(std::span<const DeviceArgument> arguments, ForeignRuntime* preferred,
                            std::span<ForeignRuntime* const> present, Device device) {
  ForeignRuntime* host = preferred;
  for (const DeviceArgument& each : arguments) {
    if (host == nullptr) host = each.runtime;
  }
  if (present.size() == 1 && present[0] == host) return host;
  ForeignRuntime* capturing = capturing_runtime(present, device);
  return capturing != nullptr ? capturing : host;
}

SharedCall::SharedCall(ForeignRuntime* host, std::span<DeviceArgument> arguments)
    : host_(host), arguments_(arguments), scope_(host != nullptr ? this : nullptr) {
  for (DeviceArgument& each : arguments_) {
    const Device device = each.tensor->device();
    Backend& owner = backend(device.type());
    each.calls_stream = owner.current_stream(device);
    each.owners_stream = each.runtime == host ? each.calls_stream : stream_in(each.runtime, device);
    owner.wait_stream(each.calls_stream, each.owners_stream);
  }
}

void SharedCall::finish() {
  for (const DeviceArgument& each : std::exchange(arguments_, {})) give_back(each);
}

bool SharedCall::may_block() const {
  return std::ranges::any_of(arguments_, [](const DeviceArgument& each) {
    return each.runtime == nullptr && each.protection == Protection::Wait;
  });
}

StreamHandle SharedCall::current_stream(Device device) {
  if (!known_stream_ || known_stream_->device != device) {
    known_stream_ = Stream{device, host_->current_stream(device)};
  }
  return known_stream_->handle;
}

}  // namespace opwright
