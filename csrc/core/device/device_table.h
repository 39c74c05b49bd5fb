// The device types and dispatch keys, in rising priority. C++ expands these rows, and the generator
// reads them, a row to a line.
#pragma once

// clang-format off

// The enumerator of a device type and of its strided tensors' key, the device's name, and the key's
// name in a schema.
#define OPWRIGHT_DEVICES(ROW)        \
  ROW(CPU,    "cpu",    "CPU")       \
  ROW(CUDA,   "cuda",   "CUDA")      \
  ROW(HIP,    "hip",    "HIP")       \
  ROW(XLA,    "xla",    "XLA")       \
  ROW(MSNPU,  "msnpu",  "MSNPU")     \
  ROW(MKLDNN, "mkldnn", "MkldnnCPU") \
  ROW(OpenGL, "opengl", "OpenGL")    \
  ROW(OpenCL, "opencl", "OpenCL")    \
  ROW(IDEEP,  "ideep",  "IDEEP")     \
  ROW(Meta,   "meta",   "Meta")

// The other keys. Each is named after a kind of tensor and a device type, as SparseCPU is.
#define OPWRIGHT_OTHER_KEYS(ROW) \
  ROW(Quantized, CPU)            \
  ROW(Quantized, CUDA)           \
  ROW(Sparse,    CPU)            \
  ROW(Sparse,    CUDA)           \
  ROW(Sparse,    HIP)

// clang-format on
