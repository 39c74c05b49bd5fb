# A project that had a library and flags of its own before it had operators.

cmake_minimum_required(VERSION 3.24)
project(existing LANGUAGES CXX)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_library(helper STATIC src/helper.cpp)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m opwright --cmake-dir
                OUTPUT_VARIABLE Opwright_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(Opwright CONFIG REQUIRED)

opwright_add_extension(existing SCHEMAS native_functions.yaml SOURCES src/kernels.cpp)
target_link_libraries(existing PRIVATE helper)
target_compile_definitions(existing PRIVATE STEP=2*HALF_STEP)
set_source_files_properties(src/kernels.cpp PROPERTIES COMPILE_DEFINITIONS HALF_STEP=5)

add_executable(program src/program.cpp)
target_link_libraries(program PRIVATE existing)
