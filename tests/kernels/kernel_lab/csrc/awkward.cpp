// Functions whose meaning rests on the rest of their file.
#include <array>
#include <complex>

#include "ops/set_gain.h"
#include "ops/times_registered.h"

// NOLINTBEGIN
float max(float a, float b) { return a > b ? a : b; }
// clang-format off
using  namespace std;
// clang-format on

#include "gain.inl"

int& registrations();
static const bool registered = ++registrations() > 0;

static const std::array<float, 256> kSquares = [] {
  std::array<float, 256> squares;
  for (int i = 0; i < 256; ++i) squares[i] = float(i) * float(i);
  return squares;
}();

namespace {
namespace hidden {
double erf(double x) { return -x; }
}  // namespace hidden
}  // namespace

template <class T>
OPWRIGHT_HOST_DEVICE T rectified(T x) {
  return x;
}
#if 0
float rectified(float x) { never closed
#endif

namespace kernel_lab::kernels {

template <class T>
T rectified(T x) {
  return max(x, T(0));
}

#ifdef NEVER
float magnitude(float x) {
#else
double magnitude(double x) {
#endif
  return abs(-x);
}

double gained(double x) { return gain * x; }
void set_gain(double to) { gain = to; }
int64_t times_registered() { return registrations(); }
double looked_up(double x) { return kSquares[int(x)]; }

template <class T>
T overloaded(T x, T by) {
  return x * by;
}
double overloaded(double x, double by) { return x + by; }

template <class Count, class Value>
Value per_pair(Count count, Value x) {
  return count / 2 * x;
}

template <class Count, class Value>
Value per_three(Count count, Value x) {
  return count / 3 * x;
}
double per_three(double count, double x) { return count / 3 * x; }

double narrowed(double x) { return x; }

double remembered(double x) {
  static double last = 0;
  return std::exchange(last, x);
}

constexpr auto closure = [](auto x) { return 3 * x; };

}  // namespace kernel_lab::kernels

#define T int
#define x y
#define count 0
// NOLINTEND
