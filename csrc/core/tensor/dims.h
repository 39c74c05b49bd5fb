// Short lists of sizes and strides.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

namespace opwright {

inline constexpr size_t kMaxDims = 64;

// A borrowed list of integers. Unlike a plain span it can be written `{2, 3}` in a call.
struct IntSpan : std::span<const int64_t> {
  using span::span;
  constexpr IntSpan() = default;
  constexpr IntSpan(span values) : span(values) {}
  constexpr IntSpan(std::initializer_list<int64_t> values) : span(values.begin(), values.size()) {}
};

inline bool operator==(IntSpan a, IntSpan b) {
  if (a.size() != b.size()) return false;
  for (size_t i = 0; i < a.size(); ++i) {
    if (a[i] != b[i]) return false;
  }
  return true;
}

// As Python prints a tuple: "(2, 3)", "(4,)".
std::string to_string(IntSpan values);

// An owned list of integers that leaves the heap alone for the ranks people use.
class Dims {
 public:
  static constexpr size_t kInlineCapacity = 6;

  Dims() = default;
  explicit Dims(size_t count, int64_t value = 0) { resize(count, value); }
  explicit Dims(IntSpan values) { assign(values); }
  Dims(std::initializer_list<int64_t> values) { assign(values); }
  Dims(const Dims& other) { assign(other); }
  Dims& operator=(const Dims& other) {
    if (this != &other) assign(other);
    return *this;
  }
  ~Dims() {
    if (capacity_ != kInlineCapacity) release();
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  int64_t* data() { return data_; }
  const int64_t* data() const { return data_; }
  int64_t* begin() { return data_; }
  const int64_t* begin() const { return data_; }
  int64_t* end() { return data_ + size_; }
  const int64_t* end() const { return data_ + size_; }
  int64_t& operator[](size_t i) { return data_[i]; }
  int64_t operator[](size_t i) const { return data_[i]; }
  int64_t& back() { return data_[size_ - 1]; }
  int64_t back() const { return data_[size_ - 1]; }

  void push_back(int64_t value) {
    reserve(size_ + size_t{1});
    data_[size_++] = value;
  }
  void resize(size_t count, int64_t value = 0) {
    reserve(count);
    for (size_t i = size_; i < count; ++i) data_[i] = value;
    size_ = static_cast<uint32_t>(count);
  }
  void assign(IntSpan values) {
    int64_t* const items = overwrite(values.size());
    for (size_t i = 0; i < values.size(); ++i) items[i] = values[i];
  }
  // Takes that length, and leaves any new values for the caller to write.
  int64_t* overwrite(size_t count) {
    reserve(count);
    size_ = static_cast<uint32_t>(count);
    return data_;
  }

 private:
  void reserve(size_t count) {
    if (count > kInlineCapacity) grow(count);
  }
  [[gnu::cold, gnu::noinline]] void grow(size_t count);
  [[gnu::cold, gnu::noinline]] void release() noexcept;

  int64_t inline_[kInlineCapacity];
  int64_t* data_ = inline_;
  // Narrower than an item, so that a compiler knows that writing one leaves them alone.
  uint32_t size_ = 0;
  uint32_t capacity_ = kInlineCapacity;
};

}  // namespace opwright
