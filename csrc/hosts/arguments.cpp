// Reads the table's tagged values as the C++ types of an entry point's parameters.
#include "opwright/core/tensor/dlpack_dtypes.h"
#include "opwright/hosts/codes.h"
#include "opwright/hosts/frame.h"
#include "opwright/toolkit/random.h"

namespace opwright::hosts {
namespace {

// JAX has no default generator, and XLA may merge or repeat calls that have the same operands.
class NoSeeds final : detail::SeedSource {
  uint64_t next() override {
    fail(ErrorKind::Value, "the kernel draws random numbers, so its generator must be a JAX key");
  }

  detail::DefaultSeeds scope_{this};
};

}  // namespace

void Frame::read(const OpwrightValue& given, bool& flag) {
  const OpwrightValue& value = resolved(given);
  expect(value.tag == OPWRIGHT_BOOL, "a bool");
  flag = value.as.integer != 0;
}

int64_t Frame::integer_in(const OpwrightValue& given) {
  const OpwrightValue& value = resolved(given);
  expect(value.tag == OPWRIGHT_INT, "an int");
  return value.as.integer;
}

double Frame::real_in(const OpwrightValue& given) {
  const OpwrightValue& value = resolved(given);
  expect(value.tag == OPWRIGHT_FLOAT || value.tag == OPWRIGHT_INT, "a float");
  return value.tag == OPWRIGHT_INT ? static_cast<double>(value.as.integer) : value.as.real[0];
}

void Frame::read(const OpwrightValue& value, Complex<double>& number) {
  Scalar scalar;
  read(value, scalar);
  number = {scalar.real(), scalar.imag()};
}

void Frame::read(const OpwrightValue& given, Scalar& number) {
  const OpwrightValue& value = resolved(given);
  expect(value.tag >= OPWRIGHT_BOOL && value.tag <= OPWRIGHT_COMPLEX, "a number");
  if (value.tag == OPWRIGHT_BOOL) number = value.as.integer != 0;
  if (value.tag == OPWRIGHT_INT) number = value.as.integer;
  if (value.tag == OPWRIGHT_UINT) number = static_cast<uint64_t>(value.as.integer);
  if (value.tag == OPWRIGHT_FLOAT) number = value.as.real[0];
  if (value.tag == OPWRIGHT_COMPLEX) number = Scalar::complex(value.as.real[0], value.as.real[1]);
}

void Frame::read(const OpwrightValue& value, ScalarType& dtype) const {
  std::optional<ScalarType> found;
  if (value.tag == OPWRIGHT_DTYPE) {
    const ScalarType* known = dlpack::detail::find_dtype(value.as.dtype);
    expect(known != nullptr, "a supported dtype");
    found = *known;
  }
  if (value.tag == OPWRIGHT_STRING) found = parse_scalar_type({value.as.text, value.size});
  expect(found.has_value(), "a dtype");
  dtype = found.value_or(dtype);
}

void Frame::read(const OpwrightValue& given, Layout& layout) {
  const OpwrightValue& value = resolved(given);
  expect(value.tag == OPWRIGHT_INT && static_cast<size_t>(value.as.integer) < kLayoutCount,
         "the number of a layout");
  layout = static_cast<Layout>(value.as.integer);
}

void Frame::read(const OpwrightValue& given, MemoryFormat& format) {
  const OpwrightValue& value = resolved(given);
  expect(value.tag == OPWRIGHT_INT && static_cast<size_t>(value.as.integer) < kMemoryFormatCount,
         "the number of a memory format");
  format = static_cast<MemoryFormat>(value.as.integer);
}

void Frame::read(const OpwrightValue& value, Device& device) const {
  expect(value.tag == OPWRIGHT_DEVICE || value.tag == OPWRIGHT_STRING, "a device");
  if (value.tag == OPWRIGHT_STRING) {
    device = Device(std::string_view(value.as.text, value.size));
    return;
  }
  // PyTorch has -1 for a device with no index, which is the current one.
  const auto [type, index] = value.as.device;
  device = from_table(OpwrightDevice{type, index == -1 ? 0 : index});
  if (index == -1) device = device.type();
}

void Frame::read(const OpwrightValue& given, Generator& generator) {
  const OpwrightValue& value = resolved(given);
  expect(value.tag == OPWRIGHT_UINT || value.tag == OPWRIGHT_INT, "a seed");
  generator = arena_.make<toolkit::FixedSeeds>(static_cast<uint64_t>(value.as.integer));
}

void Frame::read(const OpwrightValue& value, std::optional<Generator>& generator) {
  if (value.tag == kNoSeed) {
    arena_.make<NoSeeds>();
  } else if (value.tag != OPWRIGHT_NONE) {
    read(value, generator.emplace());
  }
}

}  // namespace opwright::hosts
