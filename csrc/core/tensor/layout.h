// How a tensor's elements are stored, and in which order.
#pragma once

#include <cstddef>
#include <cstdint>

namespace opwright {

enum class Layout : uint8_t { Strided, Sparse };
enum class MemoryFormat : uint8_t { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };

inline constexpr size_t kLayoutCount = 2;
inline constexpr size_t kMemoryFormatCount = 4;

inline constexpr Layout kStrided = Layout::Strided;
inline constexpr Layout kSparse = Layout::Sparse;

constexpr int64_t channels_last_rank(MemoryFormat format) {
  return format == MemoryFormat::ChannelsLast ? 4 : 5;
}

constexpr const char* to_string(Layout layout) {
  return layout == kStrided ? "strided" : "sparse_coo";
}

constexpr const char* to_string(MemoryFormat format) {
  constexpr const char* kNames[kMemoryFormatCount] = {"contiguous_format", "preserve_format",
                                                      "channels_last", "channels_last_3d"};
  return kNames[static_cast<size_t>(format)];
}

}  // namespace opwright
