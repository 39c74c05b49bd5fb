// A backend written against the public interface alone, and registered as HIP and as XLA. Its two
// devices store bytes scrambled, each in its own way, so only `copy` can make sense of them.
#include <cstdint>
#include <optional>
#include <string>

#include "opwright/core/backend.h"
#include "opwright/core/call/dispatch_key.h"
#include "opwright/core/device_guard.h"

namespace {

using namespace opwright;

class ScramblingBackend final : public Backend {
 public:
  ScramblingBackend(DeviceType type, bool strided) : type_(type), strided_(strided) {
    register_backend(type, *this);
  }

  int device_count() override { return 2; }
  int current_device() override { return current_; }
  void set_device(int index) override { current_ = index; }
  bool supports_strides() const override { return strided_; }

  Storage allocate(Device device, size_t nbytes) override {
    const auto release = [](const Memory& block) { delete[] static_cast<uint8_t*>(block.data); };
    return Storage(
        {.data = new uint8_t[nbytes], .nbytes = nbytes, .device = device, .release = release});
  }

  void copy(const TensorBase& dst, const TensorBase& src, bool /*non_blocking*/) override {
    const int key = key_of(dst.device()) ^ key_of(src.device());
    const auto* from = static_cast<const uint8_t*>(src.data_ptr());
    auto* to = static_cast<uint8_t*>(dst.data_ptr());
    for (int64_t i = 0; i < src.nbytes(); ++i) to[i] = from[i] ^ key;
  }

 private:
  int key_of(Device device) const {
    if (device.is_cpu()) return 0;
    OPWRIGHT_CHECK(device.type() == type_, "asked to copy another backend's memory");
    return 16 * static_cast<int>(type_) + device.index();
  }

  DeviceType type_;
  bool strided_;
  int current_ = 1;
};

Backend* const hip = new ScramblingBackend(kHIP, true);
[[maybe_unused]] Backend* const xla = new ScramblingBackend(kXLA, false);

}  // namespace

// The current HIP device inside a guard for `index`, or for no device if that is negative.
extern "C" [[gnu::visibility("default")]] int hip_device_under_guard(int index) {
  const OptionalDeviceGuard guard(index < 0 ? std::nullopt : std::optional(Device(kHIP, index)));
  return hip->current_device();
}

// The name of the dispatch key, or the error that stands in its place.
extern "C" [[gnu::visibility("default")]] const char* key_or_error(const char* device, bool sparse,
                                                                   bool quantized) {
  static std::string answer;
  try {
    answer = to_string(compute_dispatch_key(quantized ? kQInt8 : kFloat32,
                                            sparse ? kSparse : kStrided, Device(device).type()));
  } catch (const Error& error) {
    answer = error.what();
  }
  return answer.c_str();
}
