#include "opwright/hosts/xla/handler.h"

#include <vector>

#include "opwright/core/copy/float_mode.h"
#include "opwright/hosts/row.h"
#include "opwright/hosts/runtime.h"
#include "opwright/hosts/views.h"
#include "opwright/hosts/xla/request.h"
#include "opwright/hosts/xla/sites.h"

namespace opwright::xla {
namespace {

constexpr size_t kScratchAlignment = 256;

template <class Struct>
constexpr Header kHeaderOf{sizeof(Struct), nullptr};

int code_for(OpwrightStatus status) {
  if (status == OPWRIGHT_NOT_IMPLEMENTED) return kUnimplemented;
  if (status == OPWRIGHT_OUT_OF_MEMORY) return kResourceExhausted;
  return status == OPWRIGHT_RUNTIME_ERROR ? kInternal : kInvalidArgument;
}

// XLA as the host of one call.
class Host : public OpwrightHost {
 public:
  Host(const CallFrame& frame, Platform platform)
      : OpwrightHost{place_result, nullptr, record_failure, nullptr, nullptr}, frame_(frame) {
    if (platform == Platform::Cpu) return;
    stream = find_stream;
    scratch = allocate_scratch;
  }
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  // XLA orders a block's next use after the work that its stream has now.
  ~Host() {
    for (Free& block : blocks_) dismiss(frame_.api->free(&block));
  }

  void run(Request& request) {
    request_ = &request;
    const auto arguments = request.read_arguments();
    request.callee().run(&request.callee(), arguments.data(), arguments.size(), this);
  }

  Failure* failure() const { return failure_; }

 private:
  static Host& self(OpwrightHost* host) { return *static_cast<Host*>(host); }

  static const char* place_result(OpwrightHost* host, int32_t index, int32_t item,
                                  OpwrightTensor* tensor) {
    return item == 0 ? self(host).request_->place(index, *tensor) : "it is a list";
  }

  static void record_failure(OpwrightHost* host, OpwrightStatus status, const char* message) {
    CreateFailure arguments{kHeaderOf<CreateFailure>, message, code_for(status)};
    self(host).failure_ = self(host).frame_.api->create_failure(&arguments);
  }

  static void* find_stream(OpwrightHost* host, OpwrightDevice /*device*/) {
    const CallFrame& frame = self(host).frame_;
    GetStream arguments{kHeaderOf<GetStream>, frame.context, nullptr};
    if (self(host).dismiss(frame.api->get_stream(&arguments))) {
      opwright::fail(ErrorKind::Runtime, "XLA has no stream for this call");
    }
    return arguments.stream;
  }

  static void* allocate_scratch(OpwrightHost* host, OpwrightDevice /*device*/, size_t nbytes) {
    const CallFrame& frame = self(host).frame_;
    std::vector<Free>& blocks = self(host).blocks_;
    blocks.reserve(blocks.size() + 1);
    Allocate arguments{kHeaderOf<Allocate>, frame.context, nbytes, kScratchAlignment, nullptr};
    if (self(host).dismiss(frame.api->allocate(&arguments))) return nullptr;
    blocks.push_back({kHeaderOf<Free>, frame.context, nbytes, arguments.data});
    return arguments.data;
  }

  // Whether one of XLA's functions failed.
  bool dismiss(Failure* failure) const {
    DestroyFailure arguments{kHeaderOf<DestroyFailure>, failure};
    if (failure != nullptr) frame_.api->destroy_failure(&arguments);
    return failure != nullptr;
  }

  const CallFrame& frame_;
  Request* request_ = nullptr;
  Failure* failure_ = nullptr;
  std::vector<Free> blocks_;
};

void describe_handler(Metadata& metadata, Platform platform) {
  metadata.version = {kHeaderOf<Version>, kMajorVersion, kMinorVersion};
  metadata.traits = platform == Platform::CapturedCuda ? kCanBeCaptured : 0;
}

}  // namespace

Failure* handle(const OpwrightTable& table, Platform platform, const CallFrame& frame) noexcept {
  if (Extension* extension = frame.header.extension;
      extension != nullptr && extension->type == kMetadataExtension) {
    describe_handler(*reinterpret_cast<MetadataExtension*>(extension)->metadata, platform);
    return nullptr;
  }
  // XLA's threads flush subnormals, and a kernel must compute what it does on any other route.
  const cpu::DefaultFloatMode mode;
  Host host(frame, platform);
  try {
    check_attributes(frame);
    Site* site = platform == Platform::Cpu ? &Site::of(frame) : nullptr;
    if (site != nullptr && site->repeat(frame)) return nullptr;
    // Reading the arguments may copy, which belongs on XLA's stream too.
    const hosts::HostScope scope(host);
    // XLA has made the call's device current.
    const OpwrightDevice device = platform == Platform::Cpu
                                      ? OpwrightDevice{dlpack::kCpu, 0}
                                      : hosts::to_table(resolve_device(kCUDA));
    Request request(table, frame, device);
    std::optional<Site::Recorder> recorder;
    if (site != nullptr && hosts::row_of(request.callee()).is_repeatable && site->is_due()) {
      recorder.emplace(*site, frame);
    }
    host.run(request);
  } catch (...) {
    hosts::report_exception(host);
  }
  return host.failure();
}

}  // namespace opwright::xla
