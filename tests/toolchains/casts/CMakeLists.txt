# The reference operators' conversion kernels, in a program that needs no Python.

cmake_minimum_required(VERSION 3.24...4.0)
project(casts LANGUAGES CXX)
find_package(Opwright CONFIG REQUIRED)
opwright_add_extension(casts)
_opwright_link_runtime_part(casts toolkit/tuned)

add_executable(program program.cpp)
target_link_libraries(program PRIVATE casts)
target_link_options(program PRIVATE -static)
