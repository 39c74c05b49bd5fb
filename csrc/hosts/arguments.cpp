// Reads the table's tagged values as the C++ types of an entry point's parameters.
#include "opwright/core/call/rehearsal.h"
#include "opwright/hosts/frame.h"
#include "opwright/hosts/views.h"
#include "opwright/toolkit/random.h"

namespace opwright::hosts {
namespace {

[[gnu::cold, gnu::noinline]] TensorBase placeholder_for(const OpwrightTensor& view) {
  const auto rank = static_cast<size_t>(view.ndim);
  OPWRIGHT_CHECK(rank <= kMaxDims && (rank == 0 || view.shape != nullptr), "has no valid shape");
  const IntSpan sizes(view.shape, rank);
  const Dims strides = view.strides ? Dims(IntSpan(view.strides, rank)) : dense_strides(sizes);
  const int64_t offset = checked_numel(sizes) == 0 ? 0 : -byte_extent(sizes, strides, 1).begin;
  return make_view(placeholder_storage(from_table(view.device)), sizes, strides, offset,
                   from_table(view.dtype));
}

}  // namespace

struct Frame::KeptSeeds : Kept {
  explicit KeptSeeds(uint64_t seed) : seeds(seed) {}
  toolkit::FixedSeeds seeds;
};

Frame::~Frame() {
  while (kept_ != nullptr) delete std::exchange(kept_, kept_->earlier);
}

void Frame::expect(bool holds, const char* what) const {
  if (!holds) fail(ErrorKind::Type, row_.head.name, "(): argument ", reading_, " must be ", what);
}

void Frame::read(const OpwrightValue& value, TensorBase& tensor) {
  expect(value.tag == OPWRIGHT_TENSOR && value.as.tensor != nullptr, "a tensor");
  try {
    tensor = has_data_ ? borrow_(*value.as.tensor) : placeholder_for(*value.as.tensor);
  } catch (const Error& error) {
    fail(error.kind(), row_.head.name, "(): argument ", reading_, " ", error.what());
  }
  if (!tensor.is_cpu()) device_ = tensor.device();
}

void Frame::read(const OpwrightValue& value, bool& flag) const {
  expect(value.tag == OPWRIGHT_BOOL, "a bool");
  flag = value.as.integer != 0;
}

void Frame::read(const OpwrightValue& value, int64_t& number) const {
  expect(value.tag == OPWRIGHT_INT, "an int");
  number = value.as.integer;
}

void Frame::read(const OpwrightValue& value, double& number) const {
  expect(value.tag == OPWRIGHT_FLOAT || value.tag == OPWRIGHT_INT, "a float");
  number = value.tag == OPWRIGHT_INT ? static_cast<double>(value.as.integer) : value.as.real[0];
}

void Frame::read(const OpwrightValue& value, Complex<double>& number) const {
  Scalar scalar;
  read(value, scalar);
  number = {scalar.real(), scalar.imag()};
}

void Frame::read(const OpwrightValue& value, Scalar& number) const {
  expect(value.tag >= OPWRIGHT_BOOL && value.tag <= OPWRIGHT_COMPLEX, "a number");
  if (value.tag == OPWRIGHT_BOOL) number = value.as.integer != 0;
  if (value.tag == OPWRIGHT_INT) number = value.as.integer;
  if (value.tag == OPWRIGHT_UINT) number = static_cast<uint64_t>(value.as.integer);
  if (value.tag == OPWRIGHT_FLOAT) number = value.as.real[0];
  if (value.tag == OPWRIGHT_COMPLEX) number = Scalar::complex(value.as.real[0], value.as.real[1]);
}

void Frame::read(const OpwrightValue& value, std::string_view& text) const {
  expect(value.tag == OPWRIGHT_STRING, "a string");
  text = {value.as.text, value.size};
}

void Frame::read(const OpwrightValue& value, ScalarType& dtype) const {
  std::optional<ScalarType> found;
  if (value.tag == OPWRIGHT_DTYPE) found = from_table(value.as.dtype);
  if (value.tag == OPWRIGHT_STRING) found = parse_scalar_type({value.as.text, value.size});
  expect(found.has_value(), "a dtype");
  dtype = found.value_or(dtype);
}

void Frame::read(const OpwrightValue& value, Layout& layout) const {
  expect(value.tag == OPWRIGHT_INT && static_cast<size_t>(value.as.integer) < kLayoutCount,
         "the number of a layout");
  layout = static_cast<Layout>(value.as.integer);
}

void Frame::read(const OpwrightValue& value, MemoryFormat& format) const {
  expect(value.tag == OPWRIGHT_INT && static_cast<size_t>(value.as.integer) < kMemoryFormatCount,
         "the number of a memory format");
  format = static_cast<MemoryFormat>(value.as.integer);
}

void Frame::read(const OpwrightValue& value, Device& device) {
  expect(value.tag == OPWRIGHT_DEVICE || value.tag == OPWRIGHT_STRING, "a device");
  device = value.tag == OPWRIGHT_DEVICE ? from_table(value.as.device)
                                        : Device(std::string_view(value.as.text, value.size));
  if (device_.is_cpu()) device_ = device;
}

void Frame::read(const OpwrightValue& value, Generator& generator) {
  expect(value.tag == OPWRIGHT_UINT || value.tag == OPWRIGHT_INT, "a seed");
  generator = keep(new KeptSeeds(static_cast<uint64_t>(value.as.integer))).seeds;
}

}  // namespace opwright::hosts
