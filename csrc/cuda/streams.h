// Our streams, and when each was last used. None is ever destroyed, so an allocator may keep a
// handle for as long as it likes; one that is given back is handed out again.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <vector>

#include "opwright/cuda/driver.h"

namespace opwright::cuda::detail {

inline cudaStream_t native(Stream stream) { return static_cast<cudaStream_t>(stream.handle); }

// A stream on the current device that does not wait for the default one.
cudaStream_t new_stream();

// Whether work queued on `stream` is being recorded in a graph rather than run. That counts for the
// default stream while a stream that waits for it is captured, since any use would spoil the graph.
bool is_capturing(Stream stream);

// The streams of one device.
class Streams {
 public:
  explicit Streams(Device device);

  Stream acquire();
  void give_back(Stream stream);

  // Asking counts as using it.
  Stream current();
  void set_current(Stream stream);

  // A moment later than every use so far.
  uint64_t now() { return ++clock_; }

  // The streams other than `except` that were used at or after `moment`.
  std::vector<Stream> used_since(uint64_t moment, Stream except);

 private:
  struct Entry {
    Stream stream;
    std::atomic<uint64_t> last_used{0};
  };

  Entry*& current_entry();

  Device device_;
  std::atomic<uint64_t> clock_{0};
  Entry* default_;
  std::mutex mutex_;
  std::deque<Entry> entries_;
  std::vector<Stream> spare_;
};

}  // namespace opwright::cuda::detail
