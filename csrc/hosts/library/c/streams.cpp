// Runs a thread's work on streams that the C program has made, and may destroy when it likes.
#include <algorithm>
#include <vector>

#include "opwright/core/platform/per_thread.h"
#include "opwright/core/stream.h"
#include "opwright/hosts/codes.h"
#include "opwright/hosts/library/c/call.h"

namespace opwright::library::c {
namespace {

class ProgramStreams final : public ForeignRuntime {
 public:
  ~ProgramStreams() { detail::call_context.runtime = nullptr; }

  void use(Stream stream) {
    std::erase_if(streams_, [&](Stream each) { return each.device == stream.device; });
    streams_.push_back(stream);
    detail::call_context.runtime = this;
  }

 private:
  StreamHandle current_stream(Device device) override {
    const auto found = std::ranges::find(streams_, device, &Stream::device);
    return found != streams_.end() ? found->handle : nullptr;
  }

  // Our own memory, as it would be handed to another framework.
  Storage allocate(Device device, size_t nbytes) override {
    const ForeignScope own(nullptr);
    const Stream theirs{device, current_stream(device)};
    Backend& owner = backend(device.type());
    Storage storage = owner.allocate(device, nbytes);
    owner.wait_stream(theirs, owner.current_stream(device));
    owner.lend(storage.memory(), theirs);
    return storage;
  }

  std::vector<Stream> streams_;
};

}  // namespace

void use_stream(DLDevice device, void* stream) {
  try {
    const Device ours = resolve_device(hosts::from_table(std::bit_cast<OpwrightDevice>(device)));
    detail::PerThread<ProgramStreams>::get().use({ours, stream});
  } catch (const Error& error) {
    fail(ErrorKind::Value, "use_stream(): the stream ", error.what());
  }
}

}  // namespace opwright::library::c
