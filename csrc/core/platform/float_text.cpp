#include "opwright/core/platform/float_text.h"

#include <clocale>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace opwright::detail {
namespace {

// The process's own locale may write a decimal comma.
class PlainLocale {
 public:
  PlainLocale() {
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);  // NOLINT(misc-*)
    previous_ = uselocale(plain);
  }
  PlainLocale(const PlainLocale&) = delete;
  PlainLocale& operator=(const PlainLocale&) = delete;
  ~PlainLocale() { uselocale(previous_); }

 private:
  locale_t previous_;
};

std::string printed_float(const char* format, int decimals, double value) {
  const PlainLocale plain;
  std::string text(std::snprintf(nullptr, 0, format, decimals, value), '\0');
  std::snprintf(text.data(), text.size() + 1, format, decimals, value);
  return text;
}

}  // namespace

std::string fixed_text(double value, int decimals) {
  return printed_float("%.*f", decimals, value);
}

std::string scientific_text(double value, int decimals) {
  return printed_float("%.*e", decimals, value);
}

std::string shortest_text(double value) {
  if (!std::isfinite(value)) return fixed_text(value, 0);
  constexpr int kAlwaysEnough = 16;
  const PlainLocale plain;
  int decimals = 0;
  std::string scientific = scientific_text(value, decimals);
  while (decimals < kAlwaysEnough && std::strtod(scientific.c_str(), nullptr) != value) {
    scientific = scientific_text(value, ++decimals);
  }
  const int exponent = std::stoi(scientific.substr(scientific.find('e') + 1));
  std::string fixed = fixed_text(value, decimals > exponent ? decimals - exponent : 0);
  return fixed.size() <= scientific.size() ? fixed : scientific;
}

}  // namespace opwright::detail
