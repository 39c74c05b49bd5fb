# `aten_headers = true`: PyTorch's header names lead to csrc/toolkit/aten, and stubs call
# PyTorch for the rest of ATen.

set(_opwright_aten_headers
  torch/all.h torch/extension.h torch/library.h torch/python.h torch/script.h torch/torch.h
  torch/types.h torch/version.h
  ATen/ATen.h ATen/AccumulateType.h ATen/Context.h ATen/DeviceGuard.h ATen/Dispatch.h
  ATen/Dispatch_v2.h
  ATen/Functions.h ATen/OpMathType.h ATen/Parallel.h ATen/Tensor.h ATen/TensorUtils.h
  ATen/ceil_div.h ATen/core/Tensor.h ATen/core/TensorAccessor.h
  c10/core/Device.h c10/core/DeviceGuard.h c10/core/Scalar.h c10/core/ScalarType.h
  c10/core/TensorOptions.h c10/macros/Macros.h c10/util/ArrayRef.h c10/util/BFloat16.h
  c10/util/Exception.h c10/util/Float8_e4m3fn.h c10/util/Float8_e5m2.h c10/util/Half.h
  c10/util/Optional.h c10/util/complex.h)
set(_opwright_aten_cuda_headers
  ATen/cuda/CUDAContext.h ATen/cuda/Exceptions.h ATen/cuda/detail/IndexUtils.cuh
  ATen/cuda/detail/TensorInfo.cuh c10/cuda/CUDAException.h c10/cuda/CUDAFunctions.h
  c10/cuda/CUDAGuard.h c10/cuda/CUDAStream.h)
set(_opwright_aten_atomic_headers ATen/cuda/Atomic.cuh THC/THCAtomics.cuh)

function(_opwright_forward_headers to)
  foreach(name IN LISTS ARGN)
    file(CONFIGURE OUTPUT "${CMAKE_BINARY_DIR}/include/aten/${name}"
         CONTENT "#include \"opwright/toolkit/aten/${to}\"\n")
  endforeach()
endfunction()

function(_opwright_use_aten_headers target)
  if(NOT TARGET opwright_aten)
    _opwright_forward_headers(aten.h ${_opwright_aten_headers})
    _opwright_forward_headers(cuda.h ${_opwright_aten_cuda_headers})
    _opwright_forward_headers(atomics.cuh ${_opwright_aten_atomic_headers})
    _opwright_add_runtime_part(toolkit/aten porting/settings)
    target_compile_options(opwright_aten PRIVATE "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-O3>")
    _opwright_add_runtime_part(porting/bridge)
    _opwright_use_limited_api(opwright_bridge)
  endif()
  # An edit of a source configures again, so the stubs follow the names that it uses.
  set(stubs "${CMAKE_CURRENT_BINARY_DIR}/include/stubs/${target}")
  execute_process(
    COMMAND "${Python_EXECUTABLE}" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run_step.py" porting.headers
            "${stubs}" "${plan_root}/csrc" ${listed_sources}
    COMMAND_ERROR_IS_FATAL ANY)
  target_include_directories(${target} PUBLIC "${CMAKE_BINARY_DIR}/include/aten" "${stubs}")
  # Only the Python extension, which is made next, can call PyTorch.
  cmake_language(EVAL CODE
    "cmake_language(DEFER CALL target_sources ${target}_module PRIVATE $<TARGET_OBJECTS:opwright_bridge>)")
  target_link_libraries(${target} PUBLIC opwright_aten)
  if(OPWRIGHT_HAS_CUDA AND plan_cuda_architectures)
    set_target_properties(opwright_aten PROPERTIES CUDA_ARCHITECTURES "${plan_cuda_architectures}")
  endif()
endfunction()
