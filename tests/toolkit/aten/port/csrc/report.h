// Writes down what expressions give or raise, in words that both implementations can agree on.
#pragma once

#include <ATen/ATen.h>

#include <cmath>
#include <iomanip>
#include <sstream>
#include <string>

inline const char* current_error() {
  try {
    throw;
#ifdef OPWRIGHT_CHECK
  } catch (const c10::Error& error) {
    using enum opwright::ErrorKind;
    if (error.kind() == Index) return "IndexError";
    if (error.kind() == NotImplemented) return "NotImplementedError";
    return error.kind() == Runtime ? "RuntimeError" : "another error";
#else
  } catch (const c10::IndexError&) {
    return "IndexError";
  } catch (const c10::NotImplementedError&) {
    return "NotImplementedError";
  } catch (const c10::ValueError&) {
    return "another error";
  } catch (const c10::TypeError&) {
    return "another error";
#endif
  } catch (const std::exception&) {
    return "RuntimeError";
  }
}

// A tensor with all that a kernel can learn of its layout, and whether it is the one before it.
struct Whole {
  at::Tensor tensor;
  bool is_same = false;
};

class Report {
 public:
  template <class Expression>
  void add(const char* source, const Expression& expression) {
    text_ << std::setprecision(17) << source << " -> ";
    try {
      write(expression());
    } catch (...) {
      text_ << current_error();
    }
    text_ << '\n';
  }

  std::string text() const { return text_.str(); }

 private:
  // A NaN's sign depends on the instructions that a compiler chose.
  static double unsigned_nan(double value) { return std::isnan(value) ? NAN : value; }

  template <class T>
  void write(const T& value) {
    if constexpr (requires { c10::CppTypeToScalarType<T>::value; }) {
      text_ << c10::CppTypeToScalarType<T>::value << ' ';
      const at::Scalar number(value);
      if constexpr (requires { value.imag(); }) {
        text_ << unsigned_nan(value.real()) << ' ' << unsigned_nan(value.imag());
      } else {
        text_ << number.toDouble();
      }
    } else {
      text_ << value;
    }
  }

  // A stride that is never stepped along is left out.
  void write(const at::Tensor& tensor) {
    text_ << tensor.scalar_type() << tensor.sizes() << " strides";
    for (int64_t d = 0; d < tensor.dim(); ++d) {
      if (tensor.size(d) > 1 && tensor.numel() > 0) text_ << ' ' << tensor.stride(d);
    }
    text_ << ':';
    const at::Tensor values = tensor.cpu().to(at::kDouble).contiguous();
    for (int64_t i = 0; i < values.numel(); ++i)
      text_ << ' ' << unsigned_nan(values.data_ptr<double>()[i]);
  }

  void write(const Whole& whole) {
    const at::Tensor& tensor = whole.tensor;
    write(tensor);
    text_ << " | " << tensor.strides() << " from " << tensor.storage_offset() << " same "
          << whole.is_same << " null " << (tensor.data_ptr() == nullptr) << " contiguous "
          << tensor.is_contiguous() << tensor.is_contiguous(at::MemoryFormat::ChannelsLast)
          << " suggests " << (tensor.suggest_memory_format() == at::MemoryFormat::Contiguous);
  }

  std::ostringstream text_;
};
