// Two scalar functions that share a helper, in a header that no source includes.
#ifndef KERNEL_LAB_UNMARKED_H
#define KERNEL_LAB_UNMARKED_H

namespace kernel_lab::kernels {

inline double square(double x) { return x * x; }
inline double cube(double x) { return x * square(x); }

}  // namespace kernel_lab::kernels

#endif
