// Borrows a host's memory for the length of one call.
#include "opwright/hosts/frame.h"

#include "opwright/core/platform/per_thread.h"
#include "opwright/core/tensor/descriptor_pool.h"
#include "opwright/core/tensor/dlpack_dtypes.h"
#include "opwright/hosts/codes.h"
#include "opwright/hosts/lent_memory.h"

namespace opwright::hosts {
namespace {

struct ThreadsDescriptors : detail::DescriptorPool {
  ~ThreadsDescriptors() { clear(); }
};

TensorBase placeholder_for(const OpwrightTensor& view) {
  const auto rank = static_cast<size_t>(view.ndim);
  OPWRIGHT_CHECK(rank <= kMaxDims && (rank == 0 || view.shape != nullptr), "has no valid shape");
  const IntSpan sizes(view.shape, rank);
  const Dims strides = view.strides ? Dims(IntSpan(view.strides, rank)) : dense_strides(sizes);
  const int64_t offset = checked_numel(sizes) == 0 ? 0 : -byte_extent(sizes, strides, 1).begin;
  return make_view(placeholder_storage(from_table(view.device)), sizes, strides, offset,
                   from_table(view.dtype));
}

}  // namespace

[[gnu::flatten]] void Frame::run(const OpwrightValue* arguments) {
  arguments_ = arguments;
  descriptors_ = &detail::PerThread<ThreadsDescriptors>::get();
  try {
    row_.call(*this);
  } catch (...) {
    end_loans();
    throw;
  }
  end_loans();
}

// Null for a tensor that has to be checked rule by rule.
inline const TensorBase* Frame::borrow_ordinary(void* data, IntSpan sizes, const int64_t* strides,
                                                ScalarType dtype, Device device) {
  const auto address = reinterpret_cast<uintptr_t>(data);
  if (address == 0 || (address & (element_size(dtype) - 1)) != 0) return nullptr;
  TensorBase tensor = descriptors_->borrow(data, sizes, strides, dtype, device);
  return tensor.defined() ? &add_loan(std::move(tensor)) : nullptr;
}

[[gnu::flatten]] const TensorBase& Frame::borrow(void* data, IntSpan sizes, const int64_t* strides,
                                                 ScalarType dtype, Device device) {
  const TensorBase* tensor = borrow_ordinary(data, sizes, strides, dtype, device);
  return tensor != nullptr ? *tensor : borrow_with_checks(data, sizes, strides, dtype, device);
}

[[gnu::noinline]] const TensorBase& Frame::borrow_with_checks(void* data, IntSpan sizes,
                                                              const int64_t* strides,
                                                              ScalarType dtype, Device device) {
  return borrow_with_checks({data, to_table(device), static_cast<int32_t>(sizes.size()),
                             to_table(dtype), sizes.data(), strides, 0});
}

[[gnu::flatten]] const TensorBase& Frame::borrow(const OpwrightTensor& view) {
  const ScalarType* dtype = dlpack::detail::find_dtype(view.dtype);
  if (view.device.type != dlpack::kCpu || dtype == nullptr || view.data == nullptr ||
      view.shape == nullptr || outline_receiver_ != nullptr) [[unlikely]] {
    return borrow_with_checks(view);
  }
  const TensorBase* tensor =
      borrow_ordinary(static_cast<char*>(view.data) + view.byte_offset,
                      {view.shape, static_cast<size_t>(view.ndim)}, view.strides, *dtype, kCPU);
  return tensor != nullptr ? *tensor : borrow_with_checks(view);
}

[[gnu::noinline]] const TensorBase& Frame::borrow_with_checks(const OpwrightTensor& view) {
  try {
    if (outline_receiver_ != nullptr) return arena_.make<TensorBase>(placeholder_for(view));
    return add_loan(dlpack::from_view(std::bit_cast<dlpack::View>(view), {}));
  } catch (const Error& error) {
    refuse(error.kind(), error.what());
  }
}

const TensorBase& Frame::add_loan(TensorBase tensor) {
  loans_ = new (arena_.take<Loan>()) Loan{std::move(tensor), subject_, loans_};
  return loans_->tensor;
}

void Frame::end_loans() noexcept {
  detail::DescriptorPool& descriptors = *descriptors_;
  for (Loan* each = loans_; each != nullptr; each = each->next) {
    detail::TensorImpl* const impl = each->tensor.impl();
    if (impl->references.load(std::memory_order_acquire) == 1) [[likely]] {
      descriptors.recycle(impl);
    } else {
      end_kept_loan(*each);
    }
  }
}

[[gnu::noinline]] void Frame::end_kept_loan(Loan& loan) noexcept {
  keep(loan.tensor);
  loan.tensor = {};
}

void Frame::keep(const TensorBase& tensor) noexcept { move_to_own_memory(tensor); }

std::string Frame::subject_text() const {
  return subject_.is_result()
             ? concat(row_.name, "(): result ", subject_.index(), " ")
             : concat(row_.name, "(): argument ", argument_name(subject_.index()), " ");
}

}  // namespace opwright::hosts
