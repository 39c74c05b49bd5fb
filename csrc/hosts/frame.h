// One call through the table, as an operator's generated row drives it:
//
//   frame.finish(entry::gain(frame.get<Tensor>(0), frame.get<double>(1)));
#pragma once

#include "opwright/core/call/kernel.h"
#include "opwright/core/call/result_source.h"
#include "opwright/hosts/row.h"
#include "opwright/hosts/views.h"

namespace opwright::hosts {

class Frame final : detail::ResultSource {
 public:
  Frame(const Row& row, const OpwrightValue* arguments, OpwrightHost& host, bool has_data)
      : row_(row), arguments_(arguments), host_(host), has_data_(has_data) {}
  ~Frame();

  template <class T>
  T get(size_t index) {
    T value{};
    reading_ = index;
    read(arguments_[index], value);
    return value;
  }

  template <class... Results>
  void finish(const std::tuple<Results...>& results) {
    int32_t index = 0;
    std::apply([&](const auto&... each) { (give(index++, 0, each), ...); }, results);
  }
  template <class Result>
  void finish(const Result& result) {
    give(0, 0, result);
  }

  // Shows the host a result that has no memory, for `infer`.
  void describe(int32_t index, IntSpan sizes, IntSpan strides, ScalarType dtype, bool on_host);
  void answer(int32_t index, int32_t item, const OpwrightValue& value) const;

 private:
  // Something that an argument points into. Every project compiles this header, and <memory> would
  // make that a quarter longer.
  struct Kept {
    virtual ~Kept() = default;
    Kept* earlier = nullptr;
  };
  template <class T>
  struct KeptArray : Kept {
    ~KeptArray() override { delete[] items; }
    T* items = nullptr;
  };
  struct KeptSeeds;

  // In arguments.cpp.
  void read(const OpwrightValue& value, TensorBase& tensor);
  void read(const OpwrightValue& value, bool& flag) const;
  void read(const OpwrightValue& value, int64_t& number) const;
  void read(const OpwrightValue& value, double& number) const;
  void read(const OpwrightValue& value, Complex<double>& number) const;
  void read(const OpwrightValue& value, Scalar& number) const;
  void read(const OpwrightValue& value, std::string_view& text) const;
  void read(const OpwrightValue& value, ScalarType& dtype) const;
  void read(const OpwrightValue& value, Layout& layout) const;
  void read(const OpwrightValue& value, MemoryFormat& format) const;
  void read(const OpwrightValue& value, Device& device);
  void read(const OpwrightValue& value, Generator& generator);
  void expect(bool holds, const char* what) const;

  template <class T>
  void read(const OpwrightValue& value, std::optional<T>& maybe) {
    if (value.tag != OPWRIGHT_NONE) read(value, maybe.emplace());
  }
  template <class T>
  void read(const OpwrightValue& value, std::span<const T>& list) {
    expect(value.tag == OPWRIGHT_LIST, "a list");
    auto& kept = keep(new KeptArray<T>);
    kept.items = new T[value.size]();
    for (size_t i = 0; i < value.size; ++i) read(value.as.items[i], kept.items[i]);
    list = {kept.items, value.size};
  }
  template <class T>
  T& keep(T* object) {
    object->earlier = std::exchange(kept_, object);
    return *object;
  }

  // In results.cpp.
  TensorBase take(IntSpan sizes, IntSpan strides, ScalarType dtype, Device device) override;
  TensorBase place(int32_t index, int32_t item, IntSpan sizes, IntSpan strides, ScalarType dtype,
                   Device device);
  void give(int32_t index, int32_t item, const TensorBase& tensor);
  void give(int32_t index, int32_t item, const Scalar& number) const;
  void give(int32_t index, int32_t item, Complex<double> number) const;
  void give(int32_t index, int32_t item, const std::string& text) const;
  void give(int32_t index, int32_t item, ScalarType dtype) const;
  void give(int32_t index, int32_t item, Device device) const;
  void give(int32_t index, int32_t item, Layout layout) const;
  void give(int32_t index, int32_t item, MemoryFormat format) const;

  template <class T>
  void give(int32_t index, int32_t item, const std::optional<T>& maybe) {
    maybe ? give(index, item, *maybe) : answer(index, item, {});
  }
  template <class T>
  void give(int32_t index, int32_t item, const std::vector<T>& list) {
    for (const T& each : list) give(index, item++, each);
  }

  const Row& row_;
  const OpwrightValue* arguments_;
  OpwrightHost& host_;
  Borrower borrow_;
  bool has_data_;
  size_t reading_ = 0;
  size_t offered_ = 0;  // the results before this one have had their turn in `take`
  Device device_;
  Kept* kept_ = nullptr;
  // The host's tensors that `take` could not hand on, by result.
  std::vector<TensorBase> awaiting_copies_;
};

}  // namespace opwright::hosts
