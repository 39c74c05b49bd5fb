// The CUDA backend. Registering it makes no CUDA call.
#include "opwright/core/backend.h"

#include "opwright/core/device_guard.h"
#include "opwright/core/stream.h"
#include "opwright/cuda/contexts.h"
#include "opwright/cuda/copies.h"
#include "opwright/cuda/device_memory.h"
#include "opwright/cuda/in_flight.h"
#include "opwright/cuda/pinned_memory.h"
#include "opwright/cuda/streams.h"

namespace opwright::cuda::detail {
namespace {

cudaEvent_t native_event(EventHandle event) { return static_cast<cudaEvent_t>(event); }

// The null stream stands for the current device's, so whatever takes a stream has a guard.
class CudaBackend final : public Backend {
 public:
  int device_count() override { return detail::device_count(); }

  int current_device() override {
    ForeignRuntime* foreign = ForeignScope::active();
    if (foreign != nullptr && !DeviceGuard::is_active(*this)) {
      if (const std::optional<int> index = foreign->current_device()) return *index;
    }
    return detail::current_device();
  }

  void set_device(int index) override { detail::set_device(index); }

  SavedDevice save_device() override { return reinterpret_cast<SavedDevice>(current_context()); }
  void enter_device(int index) override { detail::set_device(index); }
  void restore_device(SavedDevice saved) override {
    set_current_context(reinterpret_cast<void*>(saved));
  }

  Storage allocate(Device device, size_t nbytes) override {
    if (ForeignRuntime* foreign = ForeignScope::active()) return foreign->allocate(device, nbytes);
    return state_of<DeviceMemory>(device).allocate(nbytes);
  }

  size_t memory_allocated(Device device) override {
    return state_of<DeviceMemory>(device).allocated();
  }

  void empty_cache() override {
    if (!is_active()) return;
    for (int i = 0; i < device_count(); ++i) state_of<DeviceMemory>({kCUDA, i}).empty_cache();
    release_finished();
    empty_pinned_cache();
  }

  void lend(const Memory& memory, Stream stream) override { DeviceMemory::lend(memory, stream); }

  void keep_alive(const TensorBase& tensor, Stream stream) override {
    if (DeviceMemory::owns(tensor.memory()) || tensor.numel() == 0) return;
    initialize();
    detail::keep_alive(tensor, stream);
    release_finished();
  }

  Storage allocate_pinned(size_t nbytes) override {
    initialize();
    release_finished();
    return detail::allocate_pinned(nbytes);
  }

  bool is_pinned(const Memory& memory) override { return detail::is_pinned(memory); }

  void copy(const TensorBase& dst, const TensorBase& src, bool non_blocking) override {
    copy_bytes(dst, src, non_blocking);
  }

  void zero(const TensorBase& tensor) override {
    if (tensor.numel() == 0) return;
    const DeviceGuard guard(tensor.device());
    OPWRIGHT_CUDA_CHECK(cudaMemsetAsync(tensor.data_ptr(), 0, tensor.nbytes(),
                                        cuda::current_stream(tensor.device())));
  }

  Stream current_stream(Device device) override {
    device = resolve_device(device);
    return {device, cuda::current_stream(device)};
  }

  void set_current_stream(Stream stream) override {
    state_of<Streams>(stream.device).set_current(stream);
  }

  Stream create_stream(Device device) override { return state_of<Streams>(device).acquire(); }

  void destroy_stream(Stream stream) noexcept override {
    clean_up([&] { state_of<Streams>(stream.device).give_back(stream); });
  }

  bool is_idle(Stream stream) override {
    const DeviceGuard guard(stream.device);
    return is_ready(cudaStreamQuery(native(stream)));
  }

  bool is_capturing(Stream stream) override { return detail::is_capturing(stream); }

  void synchronize(Stream stream) override {
    const DeviceGuard guard(stream.device);
    OPWRIGHT_CUDA_CHECK(cudaStreamSynchronize(native(stream)));
    release_finished();
  }

  void synchronize_device(Device device) override {
    state_of<DeviceMemory>(device).synchronize();
    release_finished();
  }

  // A graph can depend on nothing outside it; whoever replays it orders that.
  void wait_stream(Stream waiter, Stream awaited) override {
    initialize();
    if (waiter == awaited || is_capturing(waiter) || is_capturing(awaited)) return;
    Backend::wait_stream(waiter, awaited);
  }

  EventHandle record_event(Stream stream, bool timed) override {
    const DeviceGuard guard(stream.device);
    cudaEvent_t event = nullptr;
    OPWRIGHT_CUDA_CHECK(
        cudaEventCreateWithFlags(&event, timed ? cudaEventDefault : cudaEventDisableTiming));
    const cudaError_t error = cudaEventRecord(event, native(stream));
    if (error != cudaSuccess) destroy_event(event);
    check_call(error, "cudaEventRecord");
    return event;
  }

  // CUDA keeps an event for as long as queued work refers to it.
  void destroy_event(EventHandle event) noexcept override {
    clean_up([&] {
      const AnyContext context;
      OPWRIGHT_CUDA_CHECK(cudaEventDestroy(native_event(event)));
    });
  }

  void wait_event(Stream stream, EventHandle event) override {
    const DeviceGuard guard(stream.device);
    OPWRIGHT_CUDA_CHECK(cudaStreamWaitEvent(native(stream), native_event(event), 0));
  }

  bool is_reached(EventHandle event) override {
    const AnyContext context;
    return is_ready(cudaEventQuery(native_event(event)));
  }

  void synchronize_event(EventHandle event) override {
    const AnyContext context;
    OPWRIGHT_CUDA_CHECK(cudaEventSynchronize(native_event(event)));
    release_finished();
  }

  double elapsed_milliseconds(EventHandle start, EventHandle end) override {
    const AnyContext context;
    float elapsed = 0;
    OPWRIGHT_CUDA_CHECK(cudaEventElapsedTime(&elapsed, native_event(start), native_event(end)));
    return elapsed;
  }
};

[[maybe_unused]] const bool registered = (register_backend(kCUDA, *new CudaBackend), true);

}  // namespace
}  // namespace opwright::cuda::detail
