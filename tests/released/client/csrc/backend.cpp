// Overrides every function of the interface, so that a changed signature fails to compile.
#include "opwright/core/backend.h"

#include <cstring>

namespace {

using namespace opwright;

class Pretend final : public Backend {
 public:
  Storage allocate(Device device, size_t nbytes) override {
    return Storage(
        {.data = new char[nbytes],
         .nbytes = nbytes,
         .device = device,
         .release = [](const Memory& memory) { delete[] static_cast<char*>(memory.data); }});
  }
  void copy(const TensorBase& dst, const TensorBase& src, bool /*non_blocking*/) override {
    std::memcpy(dst.data_ptr(), src.data_ptr(), src.nbytes());
  }
  void zero(const TensorBase& tensor) override { Backend::zero(tensor); }

  int device_count() override { return 2; }
  int current_device() override { return current_; }
  void set_device(int index) override { current_ = index; }
  bool supports_strides() const override { return true; }

  Storage allocate_pinned(size_t nbytes) override { return Backend::allocate_pinned(nbytes); }
  bool is_pinned(const Memory&) override { return false; }
  size_t memory_allocated(Device) override { return 0; }
  void empty_cache() override {}
  void lend(const Memory&, Stream) override {}
  void keep_alive(const TensorBase&, Stream) override {}

  Stream current_stream(Device device) override { return {device}; }
  void set_current_stream(Stream) override {}
  Stream create_stream(Device device) override { return {device, this}; }
  void destroy_stream(Stream) noexcept override {}
  bool is_idle(Stream) override { return true; }
  void synchronize(Stream) override {}
  void synchronize_device(Device) override {}
  void wait_stream(Stream waiter, Stream awaited) override {
    Backend::wait_stream(waiter, awaited);
  }

  EventHandle record_event(Stream, bool) override { return this; }
  void wait_event(Stream, EventHandle) override {}
  bool is_reached(EventHandle event) override { return event == this; }
  void synchronize_event(EventHandle) override {}
  double elapsed_milliseconds(EventHandle, EventHandle) override { return 7; }
  void destroy_event(EventHandle) noexcept override {}

 private:
  int current_ = 0;
};

[[maybe_unused]] const bool registered = (register_backend(kHIP, *new Pretend), true);

}  // namespace
