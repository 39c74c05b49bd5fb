// Marks a function that both CPU code and CUDA kernels may call.
#pragma once

#ifdef __CUDACC__
#define OPWRIGHT_HOST_DEVICE __host__ __device__
#else
#define OPWRIGHT_HOST_DEVICE
#endif

// A CUDA source is compiled once for the host, and once for each kind of device.
#if defined(__CUDACC__) && !defined(__CUDA_ARCH__) && !defined(OPWRIGHT_CUDA_IN_ONE_PASS)
#define OPWRIGHT_CUDA_HOST_PASS
#endif
