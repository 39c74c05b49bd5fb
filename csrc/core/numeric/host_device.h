// Marks a function that both CPU code and CUDA kernels may call.
#pragma once

#ifdef __CUDACC__
#define OPWRIGHT_HOST_DEVICE __host__ __device__
#else
#define OPWRIGHT_HOST_DEVICE
#endif
