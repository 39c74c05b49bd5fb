# All that differs between compilers, processors and interpreters. Its C++ counterpart is
# csrc/core/platform/target.h.

function(_opwright_refuse_unsupported_system)
  set(compiler "${CMAKE_CXX_COMPILER_ID}")
  set(version "${CMAKE_CXX_COMPILER_VERSION}")
  if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    set(reason "Linux, whose ELF linker keeps each extension's runtime apart, and this is "
               "${CMAKE_SYSTEM_NAME}")
  elseif(NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
    set(reason "a 64-bit target, since sizes and strides are 64-bit")
  elseif(CMAKE_CXX_BYTE_ORDER STREQUAL "BIG_ENDIAN")
    set(reason "a little-endian target, which its casts and pickles assume")
  elseif(NOT compiler MATCHES "GNU|Clang|IntelLLVM")
    set(reason "GCC or Clang, whose vector extensions it uses, and this is ${compiler}")
  elseif((compiler STREQUAL "GNU" AND version VERSION_LESS 11)
         OR (compiler STREQUAL "Clang" AND version VERSION_LESS 14))
    set(reason "the C++20 of GCC 11, Clang 14 or newer, and this is ${compiler} ${version}")
  endif()
  if(DEFINED reason)
    message(FATAL_ERROR "Opwright needs " ${reason} ".")
  endif()
endfunction()

if(NOT CMAKE_CXX_COMPILER_LOADED)
  enable_language(CXX)
endif()
_opwright_refuse_unsupported_system()

# CMake scans any C++20 target for modules, with a program that Clang may have come without.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND NOT CMAKE_CXX_COMPILER_CLANG_SCAN_DEPS)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
endif()

# GCC takes the local types of a source that is included for a header's.
set(_opwright_unity_options "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>")

# Without contraction into FMA every instruction set rounds alike. The last two let selects and square
# roots vectorise, and change no value.
set(_opwright_loop_options
  "$<$<NOT:$<CONFIG:Debug>>:-O3>" -ffp-contract=off -fno-trapping-math -fno-math-errno)

# The instruction sets beyond the baseline, and the flags of each.
set(_opwright_wider_isas "")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(_opwright_wider_isas avx2 avx512)
  set(_opwright_avx2_flags -mavx2 -mfma -mf16c)
  set(_opwright_avx512_flags ${_opwright_avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
set(_opwright_python_definitions Py_LIMITED_API=0x030B0000)
set(_opwright_module_suffix .abi3.so)
# Free-threaded Python has no limited API.
if(Python_SOABI MATCHES "^cpython-[0-9]+t")
  if(Python_VERSION VERSION_LESS 3.14)
    message(FATAL_ERROR "Opwright needs free-threaded Python to be 3.14 or newer, for its critical "
                        "sections, and this is ${Python_VERSION}.")
  endif()
  set(_opwright_python_definitions "")
  set(_opwright_module_suffix ".${Python_SOABI}.so")
endif()
