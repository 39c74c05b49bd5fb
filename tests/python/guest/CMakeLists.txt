cmake_minimum_required(VERSION 3.24...4.0)
project(guest LANGUAGES CXX)
find_package(Opwright CONFIG REQUIRED)
opwright_add_extension(guest)

execute_process(COMMAND "${Python_EXECUTABLE}" -c "import pybind11; print(pybind11.get_include())"
                OUTPUT_VARIABLE pybind11_headers OUTPUT_STRIP_TRAILING_WHITESPACE)
add_library(mixed MODULE extra/mixed.cpp)
target_include_directories(mixed SYSTEM PRIVATE "${pybind11_headers}")
target_compile_options(mixed PRIVATE -O0)
target_link_libraries(mixed PRIVATE guest Python::Module)
set_target_properties(mixed PROPERTIES
  PREFIX "" CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY "${PROJECT_SOURCE_DIR}/guest")
