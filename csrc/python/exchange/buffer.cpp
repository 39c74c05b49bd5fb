#include "opwright/python/exchange/buffer.h"

#include "opwright/python/interpreter/errors.h"
#include "opwright/python/types/tensor_object.h"

namespace opwright::python {
namespace {

// As the struct module spells them.
constexpr std::pair<ScalarType, const char*> kBufferFormats[] = {
    {kBool, "?"},    {kUInt8, "B"},   {kUInt16, "H"},     {kUInt32, "I"},      {kUInt64, "L"},
    {kInt8, "b"},    {kInt16, "h"},   {kInt32, "i"},      {kInt64, "l"},       {kFloat16, "e"},
    {kFloat32, "f"}, {kFloat64, "d"}, {kComplex64, "Zf"}, {kComplex128, "Zd"},
};

const char* buffer_format(ScalarType dtype) {
  for (const auto& [known, format] : kBufferFormats) {
    if (known == dtype) return format;
  }
  fail(ErrorKind::Buffer, "the buffer protocol has no format for ", dtype);
}

bool asks_for(int flags, int request) { return (flags & request) == request; }

// The order that a consumer needs, as PyBuffer_IsContiguous spells it, or 0 if any strides will do.
char required_order(int flags) {
  if (asks_for(flags, PyBUF_F_CONTIGUOUS)) return 'F';
  if (asks_for(flags, PyBUF_ANY_CONTIGUOUS)) return 'A';
  return asks_for(flags, PyBUF_C_CONTIGUOUS) || !asks_for(flags, PyBUF_STRIDES) ? 'C' : 0;
}

void fill_buffer(PyObject* self, Py_buffer& view, int flags) {
  const TensorBase& tensor = unwrap(self);
  expose(tensor, "the buffer protocol");
  if (!tensor.is_cpu() || tensor.is_sparse()) {
    fail(ErrorKind::Buffer, "a ", tensor.layout(), " tensor on ", tensor.device(),
         " has no buffer");
  }
  // `torch.asarray` asks in this way, and then takes the bytes for float32.
  if (!asks_for(flags, PyBUF_FORMAT)) {
    fail(ErrorKind::Buffer, "a tensor gives no buffer to a reader that ignores its dtype: pass ",
         "memoryview(tensor) for its bytes, or use the other library's from_dlpack");
  }
  if (tensor.is_read_only() && asks_for(flags, PyBUF_WRITABLE)) {
    fail(ErrorKind::Buffer, "the tensor is read-only");
  }
  Dims strides(tensor.strides());
  for (int64_t& stride : strides) stride *= tensor.element_size();
  view.buf = tensor.data_ptr();
  view.len = tensor.nbytes();
  view.itemsize = tensor.element_size();
  view.readonly = tensor.is_read_only() ? 1 : 0;
  view.ndim = static_cast<int>(tensor.dim());
  view.format = const_cast<char*>(buffer_format(tensor.dtype()));
  view.shape = const_cast<Py_ssize_t*>(tensor.sizes().data());
  view.strides = strides.data();
  view.suboffsets = nullptr;
  if (const char order = required_order(flags);
      order != 0 && !PyBuffer_IsContiguous(&view, order)) {
    fail(ErrorKind::Buffer, "the tensor is not contiguous");
  }

  auto* kept = new Dims(strides);
  view.internal = kept;
  view.strides = asks_for(flags, PyBUF_STRIDES) && view.ndim > 0 ? kept->data() : nullptr;
  if (!asks_for(flags, PyBUF_ND) || view.ndim == 0) view.shape = nullptr;
  if (!asks_for(flags, PyBUF_ND)) view.ndim = 1;
  view.obj = share(self).release();
}

}  // namespace

int get_buffer(PyObject* self, Py_buffer* view, int flags) noexcept {
  view->obj = nullptr;
  return guarded_status([&] { return fill_buffer(self, *view, flags), 0; });
}

void release_buffer(PyObject* /*self*/, Py_buffer* view) noexcept {
  delete static_cast<Dims*>(view->internal);
}

}  // namespace opwright::python
