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
  # A short loop that happens to straddle a cache line can take a fifth longer.
  target_compile_options(${target} BEFORE PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-falign-loops=32>")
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
  # Links may lead to one file by several paths, and it must be compiled once.
  set(distinct "")
  set(seen "")
  foreach(file IN LISTS files)
    file(REAL_PATH "${file}" real)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${folder}" OUTPUT_VARIABLE name)
    # Hidden files and folders are editors' locks and backups.
    if(NOT real IN_LIST seen AND NOT "/${name}" MATCHES "/\\.")
      list(APPEND seen "${real}")
      list(APPEND distinct "${file}")
    endif()
  endforeach()
  set(${result} ${distinct} PARENT_SCOPE)
endfunction()

# Adds opwright_<folder's name>, from that folder of csrc/ and any others that follow. It is one
# translation unit: the files are small, and most of the time to compile one goes on the headers
# that they share.
function(_opwright_add_runtime_part folder)
  cmake_path(GET folder FILENAME part)
  # Named through the link, these files have the same relative path in every project, so a compiler
  # cache serves them all.
  set(include "${CMAKE_BINARY_DIR}/include")
  # Few projects need these, so they are left out of the part that they lie in.
  set(left_out core/loops/openmp core/loops/patches toolkit/tuned hosts/library toolkit/aten
               python/cuda)
  list(REMOVE_ITEM left_out ${ARGV})
  list(JOIN left_out "|" left_out)
  set(sources "${CMAKE_BINARY_DIR}/runtime/${part}.cpp")
  set(text "")
  foreach(each IN LISTS ARGV)
    _opwright_find_sources(files "${include}/opwright/${each}")
    foreach(file IN LISTS files)
      cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${include}" OUTPUT_VARIABLE name)
      if(name MATCHES "^opwright/(${left_out})/")
        continue()
      elseif(name MATCHES "\\.(cu|isa\\.cpp)$")
        list(APPEND sources "${file}")
      else()
        string(APPEND text "#include \"${name}\"\n")
      endif()
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT "${CMAKE_BINARY_DIR}/runtime/${part}.cpp" CONTENT "${text}")
  add_library(opwright_${part} OBJECT EXCLUDE_FROM_ALL)
  _opwright_configure(opwright_${part})
  _opwright_use_cache(opwright_${part})
  _opwright_add_sources(opwright_${part} ${sources})
  # -O2 would take half as long again to compile, and save a call under a tenth of its instructions.
  target_compile_options(opwright_${part} PRIVATE
    "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-O1>" ${_opwright_unity_options})
  # A call from a host has no interpreter to hide behind, and there it saves a fifth.
  if(folder MATCHES "^hosts")
    target_compile_options(opwright_${part} PRIVATE "$<$<CONFIG:Release>:-O2>")
  endif()
  # Only a direct dependent gets an object library's objects, and only the Python part has one.
  if(NOT part STREQUAL "python")
    target_link_libraries(opwright_${part} INTERFACE $<TARGET_OBJECTS:opwright_${part}>)
  endif()
endfunction()

# Links one of the parts that few projects need.
function(_opwright_link_runtime_part target folder)
  cmake_path(GET folder FILENAME part)
  if(NOT TARGET opwright_${part})
    _opwright_add_runtime_part(${folder})
  endif()
  target_link_libraries(${target} PUBLIC opwright_${part})
endfunction()

# Defines opwright_core, _python and _cuda, once for all the extensions of a build.
function(_opwright_add_runtime)
  if(TARGET opwright_core)
    return()
  endif()
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH root)
  file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/include")
  file(CREATE_LINK "${root}/csrc" "${CMAKE_BINARY_DIR}/include/opwright" SYMBOLIC)

  _opwright_add_runtime_part(core toolkit)
  _opwright_add_runtime_part(hosts bodies)
  target_link_libraries(opwright_core INTERFACE opwright_hosts)
  target_link_libraries(opwright_core PUBLIC pthread ${CMAKE_DL_LIBS})
  _opwright_add_runtime_part(python)
  _opwright_use_limited_api(opwright_python)
  if(OPWRIGHT_HAS_CUDA)
    _opwright_add_runtime_part(cuda)
    target_link_libraries(opwright_cuda PUBLIC CUDA::cudart_static)
  endif()
endfunction()
