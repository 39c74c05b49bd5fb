# How the author's sources are compiled, as codegen/building/source_plan.py has planned.

function(_opwright_compile_sources target)
  _opwright_keep_assertions(${target})
  if(plan_openmp)
    _opwright_use_openmp(${target})
  endif()
  if(plan_casts)
    _opwright_link_runtime_part(${target} toolkit/tuned)
  endif()
  if(plan_units_with_loops)
    _opwright_link_runtime_part(${target} core/loops/patches)
    set_property(SOURCE ${plan_units_with_loops} APPEND PROPERTY COMPILE_OPTIONS
                 ${_opwright_loop_options})
  endif()

  # See csrc/core/loops/clones.h.
  if(NOT DEFINED OPWRIGHT_CLONES OR OPWRIGHT_CLONES)
    target_compile_definitions(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:OPWRIGHT_CLONES>")
    set_property(SOURCE ${plan_uncloned_sources} APPEND PROPERTY COMPILE_OPTIONS -UOPWRIGHT_CLONES)
    set_property(SOURCE ${plan_counting_sources} APPEND PROPERTY COMPILE_DEFINITIONS
                 OPWRIGHT_COUNTS_BITS)
  endif()
  if(_opwright_wider_isas)
    target_compile_options(${target} BEFORE PRIVATE
      "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-trapping-math>")
  endif()

  # A new header may hide another, which neither Ninja nor ccache notices unless the command changes.
  foreach(source digest IN ZIP_LISTS plan_includers plan_header_digests)
    set_property(SOURCE "${source}" APPEND PROPERTY COMPILE_DEFINITIONS OPWRIGHT_HEADERS=${digest})
  endforeach()

  # The project may yet add these sources to the target, or give them settings of their own.
  foreach(source unit IN ZIP_LISTS plan_wrapped_sources plan_wrapping_units)
    cmake_language(EVAL CODE
      "cmake_language(DEFER CALL _opwright_replace_source ${target} [==[${source}]==] [==[${unit}]==])")
  endforeach()
endfunction()

# Takes `source` out of the target, and gives its settings to the generated unit that includes it.
function(_opwright_replace_source target source unit)
  file(REAL_PATH "${source}" real)
  set(name "${source}")
  set(kept "")
  get_target_property(members ${target} SOURCES)
  foreach(member IN LISTS members)
    cmake_path(ABSOLUTE_PATH member OUTPUT_VARIABLE path)
    if(EXISTS "${path}")
      file(REAL_PATH "${path}" path)
    endif()
    if(path STREQUAL real)
      set(name "${member}")
    else()
      list(APPEND kept "${member}")
    endif()
  endforeach()
  set_property(TARGET ${target} PROPERTY SOURCES ${kept})
  set_property(SOURCE "${unit}" APPEND PROPERTY COMPILE_OPTIONS ${_opwright_unity_options})
  foreach(property COMPILE_DEFINITIONS COMPILE_FLAGS COMPILE_OPTIONS INCLUDE_DIRECTORIES OBJECT_DEPENDS)
    get_property(value SOURCE "${name}" PROPERTY ${property})
    if(value)
      set_property(SOURCE "${unit}" APPEND PROPERTY ${property} "${value}")
    endif()
  endforeach()
endfunction()

# CMake defines NDEBUG in every optimised configuration, which would remove the author's checks. Only
# the toolkit's checks of indices go, unless the author has defined it.
function(_opwright_keep_assertions target)
  if("${CMAKE_CXX_FLAGS} ${CMAKE_CUDA_FLAGS}" MATCHES "NDEBUG")
    return()
  endif()
  set(optimised "$<CONFIG:Release,RelWithDebInfo,MinSizeRel>")
  set(defined "$<IN_LIST:NDEBUG,$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>>")
  target_compile_options(${target} BEFORE PRIVATE "$<$<AND:${optimised},$<NOT:${defined}>>:-UNDEBUG>")
  target_compile_definitions(${target} PRIVATE "$<${optimised}:OPWRIGHT_UNCHECKED_INDICES>")
endfunction()

function(_opwright_use_openmp target)
  find_package(OpenMP QUIET COMPONENTS CXX)
  if(NOT OpenMP_CXX_FOUND)
    message(WARNING "The sources use OpenMP, which this compiler lacks: they will run on one thread.")
    return()
  endif()
  target_link_libraries(${target} PUBLIC OpenMP::OpenMP_CXX)
  _opwright_link_runtime_part(${target} core/loops/openmp)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${OpenMP_CXX_FLAGS}>")
endfunction()
