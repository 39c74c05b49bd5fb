# The runtime's parts, as object libraries: they register themselves from static initialisers,
# which a linker would drop from an archive.

# Gives a target the settings that all the code in an extension shares.
function(_opwright_configure target)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    CXX_SCAN_FOR_MODULES OFF
    CXX_VISIBILITY_PRESET hidden
    CUDA_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    CUDA_RUNTIME_LIBRARY Static)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC "${CMAKE_BINARY_DIR}/include")
  # A project that chose no build type would otherwise get unoptimised loops.
  target_compile_options(${target} BEFORE PRIVATE
    "$<$<CONFIG:>:-O2>"
    "$<$<COMPILE_LANGUAGE:CXX>:-ffunction-sections;-fdata-sections;-fno-plt>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--extended-lambda>")
  if(OPWRIGHT_HAS_CUDA AND CMAKE_VERSION VERSION_LESS 3.25.2)  # It knows no flag for this.
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>")
  elseif(OPWRIGHT_HAS_CUDA)
    target_compile_features(${target} PRIVATE cuda_std_20)
  endif()
endfunction()

# Keeps a target to CPython's limited API, so that one wheel serves every version from 3.11.
function(_opwright_use_limited_api target)
  target_compile_definitions(${target} PRIVATE ${_opwright_python_definitions})
  target_link_libraries(${target} PRIVATE Python::Module)
endfunction()

# Compiles a target through the cache that all projects share, and then any launcher of the project's.
function(_opwright_use_cache target)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH root)
  foreach(language CXX CUDA)
    set_property(TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER
      "${Python_EXECUTABLE}" -S "${root}/cmake/run_step.py" building.cached_compile
      "${CMAKE_BINARY_DIR}" ${CMAKE_${language}_COMPILER_LAUNCHER} --)
  endforeach()
  # The objects outlive this build folder, so a debugger is told where the sources really are.
  set(map "-fdebug-prefix-map=${CMAKE_BINARY_DIR}/include/opwright=${root}/csrc")
  target_compile_options(${target} PRIVATE
    "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Debug,RelWithDebInfo>>:${map}>")
endfunction()

# Adds sources, each compiled as its name asks: .cu only with CUDA, .isa.cpp once for each
# instruction set.
function(_opwright_add_sources target)
  set(plain ${ARGN})
  set(vectorised ${ARGN})
  list(FILTER plain EXCLUDE REGEX "\\.isa\\.cpp$")
  list(FILTER vectorised INCLUDE REGEX "\\.isa\\.cpp$")
  if(NOT OPWRIGHT_HAS_CUDA)
    list(FILTER plain EXCLUDE REGEX "\\.cu$")
  endif()
  target_sources(${target} PRIVATE ${plain})
  if(vectorised)
    _opwright_add_isa_sources(${target} ${vectorised})
    # An object library does not pass on objects that were compiled elsewhere.
    get_target_property(objects ${target} SOURCES)
    list(FILTER objects INCLUDE REGEX "^\\$<TARGET_OBJECTS:|\\.o$")
    target_link_libraries(${target} INTERFACE ${objects})
  endif()
endfunction()

# Sets `result` to the C++ and CUDA files under a folder. A new file there is noticed by the next
# build.
function(_opwright_find_sources result folder)
  string(REGEX REPLACE "([][*?])" "[\\1]" pattern "${folder}")
  file(GLOB_RECURSE files FOLLOW_SYMLINKS CONFIGURE_DEPENDS
       "${pattern}/*.cpp" "${pattern}/*.cc" "${pattern}/*.cxx" "${pattern}/*.cu")
  list(FILTER files EXCLUDE REGEX "/\\.[^/]*$")  # Editors' lock and backup files.
  # Links may lead to one file by several paths, and it must be compiled once.
  set(distinct "")
  set(seen "")
  foreach(file IN LISTS files)
    file(REAL_PATH "${file}" real)
    if(NOT real IN_LIST seen)
      list(APPEND seen "${real}")
      list(APPEND distinct "${file}")
    endif()
  endforeach()
  set(${result} ${distinct} PARENT_SCOPE)
endfunction()

# Adds a part of the runtime as one translation unit, and one more for each of the part's folders
# that is named after it. The files are small, and most of the time to compile one goes on the
# headers that they share.
function(_opwright_add_runtime_part folder)
  cmake_path(GET folder FILENAME part)
  # Named through the link, these files have the same relative path in every project, so a compiler
  # cache serves them all.
  set(include "${CMAKE_BINARY_DIR}/include")
  _opwright_find_sources(files "${include}/opwright/${folder}")
  if(part STREQUAL "toolkit")
    list(FILTER files EXCLUDE REGEX "/toolkit/aten/[^/]*$")  # A part of its own, made on request.
  endif()
  list(FILTER files EXCLUDE REGEX "/python/cuda/[^/]*$")  # Only `opwright` has this module.
  set(sources "")
  set(units "")
  foreach(file IN LISTS files)
    if(file MATCHES "\\.(cu|isa\\.cpp)$")
      list(APPEND sources "${file}")
      continue()
    endif()
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${include}")
    set(unit ${part})
    if(file MATCHES "^opwright/${part}/([^/]+)/" AND CMAKE_MATCH_1 IN_LIST ARGN)
      set(unit ${part}_${CMAKE_MATCH_1})
    endif()
    list(APPEND units ${unit})
    string(APPEND text_${unit} "#include \"${file}\"\n")
  endforeach()
  list(REMOVE_DUPLICATES units)
  foreach(unit IN LISTS units)
    file(CONFIGURE OUTPUT "${CMAKE_BINARY_DIR}/runtime/${unit}.cpp" CONTENT "${text_${unit}}")
    list(APPEND sources "${CMAKE_BINARY_DIR}/runtime/${unit}.cpp")
  endforeach()
  add_library(opwright_${part} OBJECT EXCLUDE_FROM_ALL)
  _opwright_configure(opwright_${part})
  _opwright_use_cache(opwright_${part})
  _opwright_add_sources(opwright_${part} ${sources})
  target_compile_options(opwright_${part} PRIVATE
    "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-O2>" ${_opwright_runtime_options})
  # Only a direct dependent gets an object library's objects, and only the Python part has one.
  if(NOT part STREQUAL "python")
    target_link_libraries(opwright_${part} INTERFACE $<TARGET_OBJECTS:opwright_${part}>)
  endif()
endfunction()

# Defines opwright_core, _toolkit, _hosts, _python and _cuda, once for all the extensions of a build.
function(_opwright_add_runtime)
  if(TARGET opwright_core)
    return()
  endif()
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH root)
  file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/include")
  file(CREATE_LINK "${root}/csrc" "${CMAKE_BINARY_DIR}/include/opwright" SYMBOLIC)

  _opwright_add_runtime_part(core)
  _opwright_add_runtime_part(toolkit)
  _opwright_add_runtime_part(hosts)
  target_link_libraries(opwright_core PUBLIC Threads::Threads ${CMAKE_DL_LIBS}
                        INTERFACE opwright_toolkit opwright_hosts)
  _opwright_add_runtime_part(python binding frameworks types)
  _opwright_use_limited_api(opwright_python)
  if(OPWRIGHT_HAS_CUDA)
    _opwright_add_runtime_part(cuda)
    target_link_libraries(opwright_cuda PUBLIC CUDA::cudart_static)
  endif()
endfunction()
