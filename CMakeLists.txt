# Builds opwright._C: the reference operators, made as any project's are, and opwright.cuda.

cmake_minimum_required(VERSION 3.24...4.0)
project(opwright LANGUAGES CXX)

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>")
find_package(Opwright CONFIG REQUIRED PATHS cmake NO_DEFAULT_PATH)
set(OPWRIGHT_GENERATED_DIR "${PROJECT_SOURCE_DIR}/generated")

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     csrc/ops/*.cpp csrc/ops/*.cu)
opwright_add_extension(opwright SOURCES ${kernels})

# pybind11 needs the full C API, so this extension, unlike a project's, is tied to one Python.
execute_process(COMMAND "${Python_EXECUTABLE}" -c "import pybind11; print(pybind11.get_include())"
                OUTPUT_VARIABLE pybind11_headers OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
file(GLOB cuda_bindings CONFIGURE_DEPENDS csrc/python/cuda/*.cpp)
add_library(opwright_cuda_bindings OBJECT ${cuda_bindings})
_opwright_configure(opwright_cuda_bindings)
target_include_directories(opwright_cuda_bindings SYSTEM PRIVATE "${pybind11_headers}")
target_compile_options(opwright_cuda_bindings PRIVATE -Os)
target_link_libraries(opwright_cuda_bindings PRIVATE Python::Module)
target_link_libraries(opwright_module PRIVATE opwright_cuda_bindings)
set_target_properties(opwright_module PROPERTIES SUFFIX ".${Python_SOABI}.so")
