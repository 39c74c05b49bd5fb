// One source for Opwright's ATen headers and for libtorch. The two reports must be the same.
#include <ATen/AccumulateType.h>
#include <ATen/Dispatch_v2.h>
#include <ATen/OpMathType.h>
#include <ATen/Parallel.h>
#include <ATen/TensorUtils.h>

#include <atomic>
#include <limits>

#include "report.h"

#define SHOW(...) report.add(#__VA_ARGS__, [&] { return __VA_ARGS__; })

// clang-format off
namespace {

constexpr at::ScalarType kTypes[] = {at::kBool, at::kByte, at::kChar,     at::kInt,   at::kLong,
                                     at::kHalf, at::kBFloat16, at::kFloat, at::kDouble};

template <class T>
at::ScalarType type_of() {
  return c10::CppTypeToScalarType<T>::value;
}

void numbers(Report& report) {
  const at::Half h = 0.1F;
  const at::BFloat16 b = 3.3F;
  const c10::complex<float> z(1, 2);
  SHOW(h + h); SHOW(h * 3); SHOW(2049 - h); SHOW(h / 0.3F); SHOW(0.3 + h); SHOW(-b); SHOW(b * b);
  SHOW(h < b); SHOW(h == 0.1F); SHOW(b >= 3); SHOW(h.x);
  SHOW([&] { at::Half sum = 1; return sum += 0.0004F; }());
  SHOW([&] { float sum = 1; return sum *= b; }());
  SHOW(at::Half(0x3c00, at::Half::from_bits()));
  SHOW(std::numeric_limits<at::Half>::lowest()); SHOW(std::numeric_limits<at::BFloat16>::epsilon());
  SHOW(z * z - 1.0F); SHOW(z / c10::complex<float>(0, 2)); SHOW(c10::complex<double>(z) * 2.0);
  SHOW(type_of<at::acc_type<float, false>>()); SHOW(type_of<at::acc_type<float, true>>());
  SHOW(type_of<at::acc_type<at::Half, false>>()); SHOW(type_of<at::acc_type<uint8_t, true>>());
  SHOW(type_of<at::acc_type<bool, true>>());
  SHOW(type_of<at::acc_type<c10::complex<float>, false>>());
  SHOW(type_of<at::opmath_type<at::BFloat16>>()); SHOW(type_of<at::opmath_type<int8_t>>());
  SHOW(at::Scalar(2.7).toInt()); SHOW(at::Scalar(300).to<int8_t>());
  SHOW(at::Scalar(h).isFloatingPoint());
  SHOW(at::Scalar(true).isIntegral(false)); SHOW(at::Scalar(-1).to<uint8_t>());
  SHOW(at::Scalar(z).toDouble());
  SHOW(at::Scalar(1e300).toFloat()); SHOW(at::Scalar(1e6).to<at::Half>());
}

template <class T>
void complex_numbers(Report& report) {
  constexpr T kInfinity = std::numeric_limits<T>::infinity();
  const c10::complex<T> values[] = {{1, 0}, {0.3F, -7}, {0, 0}, {kInfinity, 0}, {2, -kInfinity},
                                    {3e38F, 1e38F}};
  SHOW(static_cast<int>(alignof(c10::complex<T>)));
  for (const c10::complex<T> a : values) {
    SHOW(T{2} / a); SHOW(a / T{3}); SHOW(T{2} * a); SHOW(T{1} - a); SHOW(a + T{1}); SHOW(-a);
    SHOW(std::abs(a));
    for (const c10::complex<T> b : values) { SHOW(a / b); SHOW(a * b); SHOW(a - b); SHOW(a == b); }
  }
}

template <class T>
void small_floats(Report& report) {
  const T a = 1.1F, b = 19;
  SHOW(a + b); SHOW(a * b); SHOW(b / 7); SHOW(a * 0.3); SHOW(a - 0.3F); SHOW(-a); SHOW(a < b);
  SHOW(a.x); SHOW(T(1.0004883 + 1e-9)); SHOW(std::numeric_limits<T>::max());
}

void undefined_and_empty(Report& report, const at::Tensor& x) {
  const at::Tensor none;
  SHOW(none.sizes()); SHOW(none.dim()); SHOW(none.size(0)); SHOW(none.strides());
  SHOW(none.scalar_type()); SHOW(none.is_contiguous()); SHOW(none.storage_offset());
  SHOW(none.device()); SHOW(none.is_cpu()); SHOW(none.is_meta()); SHOW(none.is_floating_point());
  SHOW(none.is_same(at::Tensor())); SHOW(none.data_ptr() == nullptr); SHOW(none.element_size());
  SHOW(none.contiguous().defined()); SHOW(none.clone().defined()); SHOW(none.view({0}).defined());
  SHOW(none.is_sparse()); SHOW(x.clone().copy_(none));
  SHOW(x.new_empty({0}).data_ptr() == nullptr); SHOW(x.slice(0, 1, 1).data_ptr<float>() == nullptr);
  SHOW(Whole{x.slice(2, 3, 3).select(0, 1).cpu().new_empty({2, 0, 3})});
}

void argument_checks(Report& report, const at::Tensor& x) {
  const at::Tensor none, turned = x.transpose(0, 1), integers = x.to(at::kInt);
  const at::TensorArg a{x, "a", 1}, b{turned, "b", 2}, c{integers, "c", 3}, absent{none, "d", 4};
  SHOW((at::checkAllSameType("f", {absent, a, b}), 0)); SHOW((at::checkAllSameType("f", {a, b, c}), 0));
  SHOW((at::checkAllSameGPU("f", {a, absent}), 0)); SHOW((at::checkContiguous("f", b), 0));
  SHOW((at::checkScalarType("f", c, at::kInt), 0)); SHOW((at::checkDim("f", a, 2), 0));
  SHOW(at::zeros_like(turned, at::MemoryFormat::Contiguous)); SHOW(c10::str(at::kCUDA));
  SHOW(at::ones({1}, at::dtype<int>())); SHOW(x.type().scalarType());
  SHOW(x.type() == integers.type()); SHOW([] { int n = 0; for (auto i : c10::irange(2, 5)) n += i; return n; }());
}

void defaults(Report& report) {
  SHOW(at::full({1}, 1.0 / 3)); SHOW(at::zeros({1})); SHOW(at::ones({1}, at::kCPU));
  SHOW(at::TensorOptions().dtype().toScalarType());
  SHOW(at::full({1}, 16777217) > 16777216.0); SHOW(at::full({1}, c10::complex<double>(1, 0)).dtype().toScalarType());
}

void helpers(Report& report) {
  const std::vector<int64_t> list = {4, 5, 6};
  SHOW(at::IntArrayRef(list).slice(1)); SHOW(at::IntArrayRef(list).at(3));
  SHOW(at::IntArrayRef(list) == list);
  SHOW(at::Device("cuda:1").index()); SHOW(at::Device(at::kCUDA).index());
  SHOW(at::Device(at::kCUDA, 2));
  SHOW(at::Device("gpu")); SHOW(at::maybe_wrap_dim(-1, 3)); SHOW(at::maybe_wrap_dim(3, 3));
  SHOW(at::Tensor().defined()); SHOW(at::Tensor().numel()); SHOW(at::Tensor().is_cuda());
  SHOW(at::Tensor().data_ptr<float>() != nullptr);
  SHOW([] {
    std::atomic<int64_t> covered = 0;
    at::parallel_for(3, 1000, 0, [&](int64_t first, int64_t last) { covered += last - first; });
    return covered.load();
  }());
  SHOW([] {
    double data[] = {1, 2, 3, 4};
    int deleted = 0;
    at::from_blob(data, {2}, {2}, [&](void*) { ++deleted; }, at::kDouble).view({2}).fill_(9);
    return data[0] + data[1] + data[2] + 100 * deleted;
  }());
  for (const at::ScalarType type : kTypes) {
    SHOW(type); SHOW(static_cast<int>(type)); SHOW(at::elementSize(type));
    SHOW(at::isIntegralType(type, false)); SHOW(at::isReducedFloatingType(type));
    SHOW(AT_DISPATCH_V2(type, "f", AT_WRAP([] { return type_of<std::conditional_t<true, scalar_t, int>>(); }),
                        AT_EXPAND(AT_INTEGRAL_TYPES_V2), at::kHalf, AT_EXPAND(AT_COMPLEX_TYPES)));
    SHOW(AT_DISPATCH_FLOATING_TYPES_AND_HALF(type, "f", [] { return type_of<scalar_t>(); }));
    SHOW(AT_DISPATCH_INTEGRAL_TYPES_AND(at::kBool, type, "f", [] { return type_of<scalar_t>(); }));
    SHOW(AT_DISPATCH_ALL_TYPES_AND_COMPLEX(type, "f", [] { return type_of<scalar_t>(); }));
    SHOW(AT_DISPATCH_REDUCED_FLOATING_TYPES(type, "f", [] { return type_of<scalar_t>(); }));
    SHOW(AT_DISPATCH_INDEX_TYPES(type, "f", [] { return type_of<index_t>(); }));
  }
}

void factories(Report& report, const at::Tensor& x) {
  const at::Tensor image = x.view({1, 2, 3, 4}).contiguous(at::MemoryFormat::ChannelsLast);
  const auto here = at::TensorOptions().device(x.device());
  SHOW(image); SHOW(image.suggest_memory_format() == at::MemoryFormat::ChannelsLast);
  SHOW(at::zeros({2, 1}, here)); SHOW(at::ones(3, here.dtype(at::kShort)));
  SHOW(at::zeros({}, here));
  SHOW(at::full({2}, 3, here)); SHOW(at::full({2}, true, here));
  SHOW(at::full({2}, 2.5, here.dtype(at::kInt)));
  SHOW(at::full({1}, 300, here.dtype(at::kChar))); SHOW(at::empty({-1}, here));
  SHOW(at::zeros_like(image));
  SHOW(at::ones_like(x.permute({2, 0, 1}).slice(0, 0, 4, 2), at::kLong));
  SHOW(at::full_like(image, 2, {}, at::MemoryFormat::Contiguous));
  SHOW(at::empty_strided({2, 3}, {1, 2}, here).zero_());
  SHOW(x.new_zeros({2})); SHOW(x.new_full({1}, 7, at::kByte));
  SHOW(x.new_ones({1}).device() == x.device());
  SHOW(image.clone()); SHOW(image.contiguous()); SHOW(x.contiguous().is_same(x));
  SHOW(x.to(at::kFloat).is_same(x));
  SHOW(x.to(at::kFloat, false, true).is_same(x)); SHOW(image.to(at::kHalf));
  SHOW(x.to(at::kCPU, at::kInt));
  SHOW(x.type_as(at::zeros({}, here.dtype(at::kBool)))); SHOW(x.dtype() == at::kFloat);
  SHOW(x.nbytes()); SHOW(x.cpu().toString()); SHOW(x.cpu().type()); SHOW(x.is_mps()); SHOW(c10::multiply_integers(x.sizes()));
  SHOW(x.to(x.device(), caffe2::TypeMeta::Make<int>())); SHOW(at::get_default_dtype() == at::kFloat);
  SHOW([]() -> int { C10_THROW_ERROR(IndexError, "no"); }());
  SHOW(x.clone().copy_(x[1][2].to(at::kLong))); SHOW(x.clone().copy_(x[0].t()));
  SHOW(x[0][0].clone().expand({2, 4}).copy_(x[0][1]));
  SHOW([&] { at::Tensor y = x[0].clone(); y[0] = 5; y[1] = y[2]; return y; }());
  SHOW([&] { at::Tensor y = x[0][0].to(at::kHalf); y[0] = -1e9; return y; }());
  SHOW(x[0][0].to(at::kHalf).fill_(0.5).mul_(at::full({}, 65536.0, here.dtype(at::kFloat))));
  SHOW(image.expand({2, 2, 3, 4}).to(at::TensorOptions(), false, false, at::MemoryFormat::ChannelsLast));
  SHOW(x[1][2][3].item<int64_t>()); SHOW(x[0][0][0].item().toDouble()); SHOW(x.item<float>());
  SHOW(x.data_ptr<double>() != nullptr); SHOW(x.const_data_ptr<float>() == x.mutable_data_ptr());
  const at::Tensor host = x.cpu().transpose(0, 2);
  SHOW(host.accessor<float, 3>()[3][1][1]); SHOW(host.packed_accessor32<float, 3>()[2].stride(1));
  SHOW(host.accessor<float, 2>().size(0)); SHOW(host.packed_accessor64<int, 3>().size(0));
}

void views(Report& report, const at::Tensor& x) {
  SHOW(x.view({-1, 6})); SHOW(x.view({5})); SHOW(x.transpose(0, 1).view({-1}));
  SHOW(x.transpose(0, 1).reshape({-1}));
  SHOW(x[0][0].view(at::kInt)); SHOW(x[0][0].slice(0, 1, 2).view({})); SHOW(x.permute({1, 1, 0}));
  SHOW(x.t()); SHOW(x[0].t());
  SHOW(x[0][0].expand({2, -1})); SHOW(x.expand({4, 3, 4})); SHOW(x.as_strided({2, 2}, {5, 1}, 3));
  SHOW(x.as_strided({99}, {1}));
  SHOW(x.slice(1, 0, 1).squeeze()); SHOW(x[0][0][0].flatten()); SHOW(x[0][0][0][0]);
  for (int64_t i = -5; i <= 5; ++i) {
    SHOW(i); SHOW(x.size(i)); SHOW(x[i]); SHOW(x.unsqueeze(i).sizes().vec().back());
    SHOW(x.flatten(1, i)); SHOW(x.select(i, 1));
    SHOW(x.narrow(2, i, 2)); SHOW(x.narrow(1, 1, i)); SHOW(x.slice(-1, i));
    SHOW(x.slice(2, 1, i, 2)); SHOW(x.slice(2, {}, {}, i));
  }
}

void arithmetic(Report& report, const at::Tensor& x) {
  const at::Tensor odd = x[0].clone().mul_(0).add_(x[0]).div_(x[0]);
  const at::Tensor many = x.view({24, 1}).expand({24, 500});
  SHOW(odd.max() != odd.max()); SHOW(x.slice(0, 0, 0).min()); SHOW(x.slice(0, 0, 0).sum(at::IntArrayRef{0, 1}));
  SHOW(x.sum({1, 1}));
  SHOW(many.sum()); SHOW(many.contiguous().max()); SHOW(x[0][0][0].sum(0));
  SHOW(x[0].t() > x[0][0].view({4, 1}));
  SHOW(x == x[0].t()); SHOW(x.clone().div_(2, "round")); SHOW(x.clone().masked_fill_(x, 1));
  SHOW(x[0].clone().add_(x));
  SHOW(x.cpu().to(at::kLong).div_(0, "floor"));
  for (const at::ScalarType type : kTypes) {
    // Through Long, since the cast of a negative float to an unsigned type is not defined.
    const at::Tensor a = x[0].to(at::kLong).to(type);
    SHOW(a.max()); SHOW(a.min()); SHOW(a.sum()); SHOW(a.sum(-1, true)); SHOW(a == 1); SHOW(a < 0.5);
    SHOW(a >= -1);
    SHOW(a.clone().masked_fill_(a[0] != 0, 1)); SHOW(a.clone().add_(100));
    SHOW(a.clone().mul_(0.1));
    SHOW(a.clone().div_(3)); SHOW(a.clone().div_(-2, "floor")); SHOW(a.clone().div_(2, "trunc"));
    SHOW(a.clone().div_(0.3)); SHOW(a.clone().add_(0.3)); SHOW(a.clone().fill_(-1));
    SHOW(a.clone().fill_(70000)); SHOW(a < 1e300);
    for (const at::ScalarType other : kTypes) {
      const at::Tensor b = x[1][2].to(other);
      SHOW(a <= b); SHOW(a.clone().add_(b)); SHOW(a.clone().mul_(b[1]));
      SHOW(a.clone().true_divide_(b));
      if (type != at::kBool && other != at::kBool) SHOW(a.clone().sub_(b).div_(b, "floor"));
    }
  }
}

}  // namespace
// clang-format on

std::string probe(at::Device device) {
  const at::Tensor host = at::empty({2, 3, 4}, at::kFloat);
  for (int i = 0; i < 24; ++i) host.data_ptr<float>()[i] = static_cast<float>(i - 5) * 0.75F;
  const at::Tensor x = host.to(device);
  Report report;
  numbers(report);
  complex_numbers<float>(report);
  complex_numbers<double>(report);
  small_floats<at::Half>(report);
  small_floats<at::BFloat16>(report);
  small_floats<at::Float8_e4m3fn>(report);
  small_floats<at::Float8_e5m2>(report);
  undefined_and_empty(report, x);
  argument_checks(report, x);
  defaults(report);
  helpers(report);
  factories(report, x);
  views(report, x);
  arithmetic(report, x);
  return report.text();
}
