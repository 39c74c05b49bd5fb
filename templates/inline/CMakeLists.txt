cmake_minimum_required(VERSION 3.24...4.0)
project(inline LANGUAGES CXX)
find_package(Opwright CONFIG REQUIRED)
opwright_add_extension(inline)
