cmake_minimum_required(VERSION 3.24...4.0)
project(client LANGUAGES CXX)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m opwright --cmake-dir
                OUTPUT_VARIABLE Opwright_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(Opwright CONFIG REQUIRED)

opwright_add_extension(client
  SCHEMAS schemas/plain.yaml schemas/contracts.yaml
  SOURCES csrc/kernels.cpp csrc/backend.cpp csrc/rows.isa.cpp csrc/kernels.cu)
target_compile_definitions(client PRIVATE STEP=10)
target_compile_options(client PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
target_link_options(client_module PRIVATE LINKER:-z,now)

add_executable(program extra/program.cpp)
target_compile_options(program PRIVATE -O0)
target_link_libraries(program PRIVATE client)

execute_process(COMMAND "${Python_EXECUTABLE}" -c "import pybind11; print(pybind11.get_include())"
                OUTPUT_VARIABLE pybind11_headers OUTPUT_STRIP_TRAILING_WHITESPACE)
add_library(extras MODULE extra/extras.cpp)
target_include_directories(extras SYSTEM PRIVATE "${pybind11_headers}")
target_compile_options(extras PRIVATE -O0)
target_link_libraries(extras PRIVATE client Python::Module)
set_target_properties(extras PROPERTIES
  PREFIX "" CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY "${PROJECT_SOURCE_DIR}/client")
