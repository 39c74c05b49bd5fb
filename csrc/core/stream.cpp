#include "opwright/core/stream.h"

namespace opwright {
namespace {

Stream own_stream(Device device) {
  const ForeignScope none(nullptr);
  return {device, current_stream(device)};
}

}  // namespace

void Backend::wait_stream(Stream waiter, Stream awaited) {
  if (waiter != awaited) Event(awaited).block(waiter);
}

void hand_over(const TensorBase& tensor, StreamHandle consumer) {
  const Device device = tensor.device();
  Backend& owner = backend(device.type());
  owner.wait_stream({device, consumer}, own_stream(device));
  owner.lend(tensor.memory(), {device, consumer});
}

void take_back(const TensorBase& tensor, StreamHandle consumer) {
  const Device device = tensor.device();
  backend(device.type()).wait_stream(own_stream(device), {device, consumer});
}

}  // namespace opwright
