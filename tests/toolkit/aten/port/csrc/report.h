// Writes down what expressions give or raise, in words that both implementations can agree on.
#pragma once

#include <ATen/ATen.h>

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
  template <class T>
  void write(const T& value) {
    if constexpr (requires { c10::CppTypeToScalarType<T>::value; }) {
      text_ << c10::CppTypeToScalarType<T>::value << ' ';
      const at::Scalar number(value);
      if constexpr (requires { value.imag(); }) {
        text_ << value.real() << ' ' << value.imag();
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
    for (int64_t i = 0; i < values.numel(); ++i) text_ << ' ' << values.data_ptr<double>()[i];
  }

  std::ostringstream text_;
};
