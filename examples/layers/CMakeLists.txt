cmake_minimum_required(VERSION 3.24...4.0)
project(layers LANGUAGES CXX)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
if(NOT Opwright_DIR)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m opwright --cmake-dir
                  OUTPUT_VARIABLE Opwright_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(Opwright CONFIG REQUIRED)

# An ordinary target, made of the schemas and every C++ and CUDA file under csrc/. Give it flags
# and dependencies with target_compile_options, target_link_libraries and so on.
opwright_add_extension(layers)
