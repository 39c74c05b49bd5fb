#include "opwright/hosts/xla/sites.h"

#include "opwright/hosts/xla/request.h"

namespace opwright::xla {
namespace {

constexpr int kSiteBits = 10;

template <class Visit>
bool all_buffers(const CallFrame& frame, const Visit& visit) {
  for (const Buffers* buffers : {&frame.operands, &frame.results}) {
    for (int64_t i = 0; i < buffers->size; ++i) {
      if (!visit(*buffers->items[i])) return false;
    }
  }
  return true;
}

// Shows `visit` all that a call's checks read, as runs of words that each follow their length.
template <class Visit>
bool all_words(const CallFrame& frame, const Visit& visit) {
  const auto all_of = [&]<class Word>(const Word* words, size_t count) {
    bool agrees = visit(static_cast<int64_t>(count));
    for (size_t i = 0; agrees && i < count; ++i) agrees = visit(words[i]);
    return agrees;
  };
  const Array& request = arguments_of(frame);
  const Text& name = operator_of(frame);
  return visit(frame.operands.size) && visit(frame.results.size) &&
         all_of(static_cast<const int64_t*>(request.data), request.size) &&
         all_of(name.data, name.size) && all_buffers(frame, [&](const Buffer& buffer) {
           return visit(buffer.element_type) && all_of(buffer.dims, buffer.rank);
         });
}

}  // namespace

// XLA keeps each site's attributes apart, so their address spreads the sites over the records.
Site& Site::of(const CallFrame& frame) {
  thread_local std::vector<Site> sites(size_t{1} << kSiteBits);
  const auto address = reinterpret_cast<uint64_t>(arguments_of(frame).data);
  return sites[address * 0x9E3779B97F4A7C15 >> (64 - kSiteBits)];
}

[[gnu::flatten]] bool Site::repeat(const CallFrame& frame) {
  // The lengths come first, so a call that has agreed so far has no more words than were kept.
  const int64_t* word = words_.data();
  if (!launch_ || !all_words(frame, [&](int64_t each) { return each == *word++; })) return false;
  misses_ = 1;
  auto tensor = tensors_.begin();
  all_buffers(frame, [&](const Buffer& buffer) {
    detail::TensorImpl& impl = **tensor++;
    impl.storage.memory().data = impl.data = static_cast<char*>(buffer.data);
    return true;
  });
  launch_->run();
  return true;
}

void Site::Recorder::keep(detail::Launch* launch,
                          std::initializer_list<const TensorBase*> arguments) {
  std::unique_ptr<detail::Launch> owned(launch);
  std::vector<detail::TensorImpl*> tensors;
  for (const TensorBase* each : arguments) {
    if (each != nullptr) tensors.push_back(each->impl());
  }
  // The kernel must work on XLA's own buffers, in their order, and not on a copy of any.
  size_t count = 0;
  const bool is_direct = all_buffers(frame_, [&](const Buffer& buffer) {
    if (count == tensors.size()) return false;
    return tensors[count++]->data == buffer.data;
  });
  if (!is_direct || count != tensors.size()) return;

  site_.launch_.reset();
  site_.words_.clear();
  all_words(frame_, [&](int64_t each) {
    site_.words_.push_back(each);
    return true;
  });
  site_.tensors_ = std::move(tensors);
  site_.launch_ = std::move(owned);
}

}  // namespace opwright::xla
